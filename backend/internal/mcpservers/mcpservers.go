// Package mcpservers contains the code that the built-in MCP servers share.
package mcpservers

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"studio/internal/chat"
)

// maxConcurrentCalls is the worker count of a stdio server. One process serves
// every run of a studio, so a slow tool call must not block the others.
const maxConcurrentCalls = 64

// New returns a server that validates arguments against each tool's schema.
func New(name, version string, options ...server.ServerOption) *server.MCPServer {
	hooks := &server.Hooks{}
	// Some clients send null instead of empty arguments, which no schema allows.
	hooks.AddBeforeCallTool(func(_ context.Context, _ any, call *mcp.CallToolRequest) {
		if call.Params.Arguments == nil {
			call.Params.RawArguments = nil
		}
	})
	return server.NewMCPServer(name, version, append(options, server.WithHooks(hooks),
		server.WithToolCapabilities(false), server.WithInputSchemaValidation(), server.WithRecovery())...)
}

// NewReadOnlyTool returns a tool that is annotated as read-only and closed-world.
// The schema is JSON text, which preserves the order of its properties.
func NewReadOnlyTool(name, description, schema string) mcp.Tool {
	tool := mcp.NewToolWithRawSchema(name, description, json.RawMessage(schema))
	tool.Annotations = mcp.ToolAnnotation{ReadOnlyHint: new(true), DestructiveHint: new(false), OpenWorldHint: new(false)}
	return tool
}

type metaKey struct{}

// NewHandler returns a handler that decodes the arguments of a tool call into T. An error of handle becomes an
// error result, which the model reads, instead of a protocol error, which it does not.
func NewHandler[T any](handle func(context.Context, T) (*mcp.CallToolResult, error)) server.ToolHandlerFunc {
	return mcp.NewTypedToolHandler(func(ctx context.Context, request mcp.CallToolRequest, arguments T) (*mcp.CallToolResult, error) {
		result, err := handle(context.WithValue(ctx, metaKey{}, request.Params.Meta), arguments)
		if err != nil {
			return mcp.NewToolResultError(err.Error()), nil
		}
		return result, nil
	})
}

// GetMeta returns a field of the _meta object of the tool call that a NewHandler handler is serving, or nil.
func GetMeta(ctx context.Context, key string) any {
	meta, _ := ctx.Value(metaKey{}).(*mcp.Meta)
	if meta == nil {
		return nil
	}
	return meta.AdditionalFields[key]
}

// NewResultWithSources returns a text result whose structured content lists the passages that the text contains.
func NewResultWithSources(text string, sources []chat.Citation) *mcp.CallToolResult {
	return mcp.NewToolResultStructured(map[string][]chat.Citation{"sources": append([]chat.Citation{}, sources...)}, text)
}

// ServeStdio serves s on standard input and output until the input ends or ctx is cancelled.
func ServeStdio(ctx context.Context, s *server.MCPServer) error {
	return ServeTo(ctx, s, os.Stdout)
}

// ServeTo is ServeStdio with another output, which receives one message per write.
func ServeTo(ctx context.Context, s *server.MCPServer, output io.Writer) error {
	stdio := server.NewStdioServer(s)
	server.WithWorkerPoolSize(maxConcurrentCalls)(stdio)
	if err := stdio.Listen(ctx, os.Stdin, output); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}
