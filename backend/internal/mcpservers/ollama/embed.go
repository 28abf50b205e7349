package ollama

import (
	"context"
	"errors"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"studio/internal/mcpservers"
	"studio/internal/protocol"
)

const previewLength = 16

type embedArguments struct {
	Model string   `json:"model"`
	Text  string   `json:"text"`
	Texts []string `json:"texts"`
}

type embedResult struct {
	Model      string `json:"model"`
	Dimensions int    `json:"dimensions"`
	// Preview is the start of Embedding, which is all that ollama-mcp-go returns.
	Preview    []float32   `json:"preview,omitempty"`
	Embedding  []float32   `json:"embedding,omitempty"`
	Embeddings [][]float32 `json:"embeddings,omitempty"`
	tokenCounts
}

func (s *Server) newEmbedTool() server.ServerTool {
	tool := mcpservers.NewReadOnlyTool("embed", "Get the embedding vector of a text, or of each of several texts",
		`{"type":"object","required":["model"],"properties":{
		"model":{"type":"string","minLength":1,"description":"An embedding model, such as nomic-embed-text"},
		"text":{"type":"string","minLength":1},
		"texts":{"type":"array","minItems":1,"maxItems":2048,"items":{"type":"string","minLength":1},"description":"In place of text"}}}`)
	mcp.WithOutputSchema[embedResult]()(&tool)
	return server.ServerTool{Tool: tool, Handler: mcpservers.NewHandler(s.handleEmbed)}
}

func (s *Server) handleEmbed(ctx context.Context, arguments embedArguments) (*mcp.CallToolResult, error) {
	if (arguments.Text == "") == (arguments.Texts == nil) {
		return nil, errors.New("pass either text or texts")
	}
	texts, startedAt := arguments.Texts, time.Now()
	if texts == nil {
		texts = []string{arguments.Text}
	}
	vectors, usage, err := protocol.EmbedUntruncated(ctx, s.options.Models, arguments.Model, texts, 0)
	if err != nil {
		return nil, err
	}
	s.usage.recordCall(ctx, arguments.Model, usage, time.Since(startedAt))
	first := vectors[0]
	result := embedResult{Model: arguments.Model, Dimensions: len(first), tokenCounts: toTokenCounts(usage)}
	if arguments.Texts == nil {
		result.Embedding, result.Preview = first, first[:min(previewLength, len(first))]
	} else {
		result.Embeddings = vectors
	}
	return mcp.NewToolResultStructuredOnly(result), nil
}
