package ollama

import (
	"context"
	"fmt"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"studio/internal/mcpservers"
	"studio/internal/modelcatalog"
)

const emptySchema = `{"type":"object","properties":{}}`

type pingArguments struct {
	Message string `json:"message"`
}

func (s *Server) newListModelsTool() server.ServerTool {
	tool := mcpservers.NewReadOnlyTool("list_models", "List the installed models", emptySchema)
	return server.ServerTool{Tool: tool, Handler: mcpservers.NewHandler(func(ctx context.Context, _ struct{}) (*mcp.CallToolResult, error) {
		list, err := s.formatModelList(ctx, "\n", formatModel)
		return mcp.NewToolResultText(list), err
	})}
}

func formatModel(model modelcatalog.Entry) string {
	switch {
	case model.Cloud:
		return model.Name + " (cloud: prompts leave this machine)"
	case model.Size > 0:
		return fmt.Sprintf("%s (%d MB)", model.Name, model.Size>>20)
	}
	return model.Name
}

func (s *Server) newPingTool() server.ServerTool {
	tool := mcpservers.NewReadOnlyTool("ping", "Echo a message, or without one check that Ollama answers",
		`{"type":"object","properties":{"message":{"type":"string"}}}`)
	return server.ServerTool{Tool: tool, Handler: mcpservers.NewHandler(s.handlePing)}
}

func (s *Server) handlePing(ctx context.Context, arguments pingArguments) (*mcp.CallToolResult, error) {
	if arguments.Message != "" {
		return mcp.NewToolResultText(arguments.Message), nil
	}
	list, err := s.formatModelList(ctx, ", ", func(model modelcatalog.Entry) string { return model.Name })
	return mcp.NewToolResultText("Pong. Available models: " + list), err
}

func (s *Server) formatModelList(ctx context.Context, separator string, format func(modelcatalog.Entry) string) (string, error) {
	models, err := s.options.ModelCatalog.List(ctx)
	if len(models) == 0 {
		return "none yet; run `ollama pull " + s.selectModel(ctx, "") + "`", err
	}
	descriptions := make([]string, len(models))
	for index, model := range models {
		descriptions[index] = format(model)
	}
	return strings.Join(descriptions, separator), nil
}
