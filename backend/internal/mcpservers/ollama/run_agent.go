package ollama

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"studio/internal/agent"
	"studio/internal/chat"
	"studio/internal/mcpservers"
)

const agentToolName = "run_agent"

// A studio marks the servers that it starts and the requests that it sends, so
// that one which lists itself in its catalog does not recurse.
const (
	nestedVariable = "STUDIO_NESTED"
	nestedHeader   = "X-Studio-Nested"
)

type nestedKey struct{}

func withNestingMarker(ctx context.Context, marker string) context.Context {
	return context.WithValue(ctx, nestedKey{}, marker != "")
}

// hideAgentWhenNested filters out the agent tool for a nested request. The filter applies to tools/call as well as tools/list.
func hideAgentWhenNested(ctx context.Context, tools []mcp.Tool) []mcp.Tool {
	if ctx.Value(nestedKey{}) != true {
		return tools
	}
	return slices.DeleteFunc(slices.Clone(tools), func(tool mcp.Tool) bool { return tool.Name == agentToolName })
}

type agentArguments struct {
	Prompt  string   `json:"prompt"`
	Model   string   `json:"model"`
	Servers []string `json:"mcp_servers"`
}

type agentResult struct {
	completion
	Trace []string `json:"trace"`
}

func (s *Server) newAgentTool() server.ServerTool {
	tool := mcpservers.NewReadOnlyTool(agentToolName,
		"Hand a task to the local model, which works on it with the studio's MCP tools and returns its answer and steps",
		`{"type":"object","required":["prompt"],"properties":{
		"prompt":{"type":"string","minLength":1},`+modelProperty+`,
		"mcp_servers":{"type":"array","items":{"type":"string"},
			"description":"Servers to use, such as fetch; omit for all tools that stay on this machine"}}}`)
	// The agent can cause the side effects of every tool that the owner has allowed.
	tool.Annotations = mcp.ToolAnnotation{ReadOnlyHint: new(false), DestructiveHint: new(true), OpenWorldHint: new(true)}
	mcp.WithOutputSchema[agentResult]()(&tool)
	return server.ServerTool{Tool: tool, Handler: mcpservers.NewHandler(s.handleRunAgent)}
}

func (s *Server) handleRunAgent(ctx context.Context, arguments agentArguments) (*mcp.CallToolResult, error) {
	toolAgent, err := s.options.OpenToolAgent()
	if err != nil {
		return nil, err
	}
	result, err := s.executeRun(ctx, agentToolName, toolAgent.Run, agent.Request{
		Model:     arguments.Model,
		Messages:  []chat.Message{{Role: chat.RoleUser, Content: arguments.Prompt}},
		Servers:   arguments.Servers,
		LocalOnly: arguments.Servers == nil, IsDelegated: true,
	})
	traceText := ""
	if len(result.traceLines) > 0 {
		traceText = "\n\nSteps:\n- " + strings.Join(result.traceLines, "\n- ")
	}
	if err != nil {
		// The error lists the tools that ran before it.
		return nil, errors.New(err.Error() + traceText)
	}
	structured := agentResult{completion: toCompletion(result), Trace: append([]string{}, result.traceLines...)}
	return mcp.NewToolResultStructured(structured, result.formatText()+traceText), nil
}
