//go:build linux

package main

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"studio/test/localsite"
	"studio/test/modeltest"
)

const (
	// baseToolCount is the number of tools of Time and Fetch, which every system has.
	baseToolCount   = 3
	reportToolsPath = "/tools/report"
	reportLine      = "Quarterly figures rose in every region this year.\n"
)

var recordTypes = strings.Fields(`customer product employee ticket contract meeting expense order vendor project
	invoice document campaign warehouse vehicle lead payment survey refund`)

// getOfficeToolsPath returns the path of the MCP server that raises a system's tool count to totalToolCount.
func getOfficeToolsPath(totalToolCount int) string { return fmt.Sprint("/tools/", totalToolCount) }

// getFixtureServer returns systemConfig.httpServers for the MCP server at path, which may be empty.
func (b *bench) getFixtureServer(path string) map[string]string {
	if path == "" {
		return nil
	}
	return map[string]string{"office": b.fixturesURL + path}
}

func (b *bench) getFixturesHost() string { return strings.TrimPrefix(b.fixturesURL, "http://") }

// serveFixtures serves the scripted model, the local site and the generated tools.
func serveFixtures(address string) error {
	routes := newModelRoutes(decideTurn)
	routes.Handle("/", localsite.Site())
	routes.Handle(reportToolsPath, server.NewStreamableHTTPServer(newReportServer()))
	for _, toolCount := range []int{100, 1000} {
		routes.Handle(getOfficeToolsPath(toolCount), server.NewStreamableHTTPServer(newOfficeServer(toolCount-baseToolCount)))
	}
	return http.ListenAndServe(address, routes)
}

// newModelRoutes returns the routes of an Ollama server whose model responds with the turns of decide.
func newModelRoutes(decide decideFunc) *http.ServeMux {
	metadata := modeltest.New()
	metadata.SetModels(modeltest.Model{Name: modeltest.DefaultModel, Capabilities: []string{"completion", "tools", "vision"}, Window: 131072})
	routes := http.NewServeMux()
	routes.Handle("/api/", metadata)
	routes.Handle("/v1/", metadata)
	for path, format := range streamFormats {
		routes.Handle(path, format.newHandler(decide))
	}
	return routes
}

func newReadOnlyTool(name, description string, options ...mcp.ToolOption) mcp.Tool {
	return mcp.NewTool(name, append(options, mcp.WithDescription(description), mcp.WithReadOnlyHintAnnotation(true))...)
}

func newConstantHandler(result string) server.ToolHandlerFunc {
	return func(context.Context, mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return mcp.NewToolResultText(result), nil
	}
}

func newReportServer() *server.MCPServer {
	s := server.NewMCPServer("reports", "1")
	s.AddTool(newReadOnlyTool("read_report", "Read a report", mcp.WithInteger("bytes", mcp.Required())),
		func(_ context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return mcp.NewToolResultText(strings.Repeat(reportLine, request.GetInt("bytes", 0)/len(reportLine))), nil
		})
	return s
}

// newOfficeServer returns a server with toolCount tools, three for each record type.
func newOfficeServer(toolCount int) *server.MCPServer {
	s := server.NewMCPServer("office", "1")
	for i := range toolCount {
		record, branch := recordTypes[i/3%len(recordTypes)], i/3/len(recordTypes)
		if branch > 0 {
			record = fmt.Sprintf("branch%d_%s", branch, record)
		}
		id := mcp.WithString("id", mcp.Required(), mcp.Description("The number of the "+record))
		tool := []mcp.Tool{
			newReadOnlyTool("get_"+record, "Get the status and reference code of one "+record+".", id),
			newReadOnlyTool("search_"+record+"s", "Find "+record+"s by keyword.",
				mcp.WithString("query", mcp.Required(), mcp.Description("Words to look for")), mcp.WithInteger("limit")),
			newReadOnlyTool("list_"+record+"_changes", "List who changed one "+record+", and when.", id),
		}[i%3]
		s.AddTool(tool, newConstantHandler("Nothing found."))
	}
	return s
}
