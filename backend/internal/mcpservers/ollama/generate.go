package ollama

import (
	"context"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"studio/internal/chat"
	"studio/internal/mcpservers"
)

const (
	generateToolName = "generate"
	chatToolName     = "chat"

	modelProperty = `"model":{"type":"string","description":"An installed model; omit for the default"}`
)

type generateArguments struct {
	Model  string `json:"model"`
	Prompt string `json:"prompt"`
	System string `json:"system"`
}

type chatArguments struct {
	Model    string `json:"model"`
	Messages []struct {
		Role    string `json:"role"`
		Content string `json:"content"`
	} `json:"messages"`
}

type completion struct {
	Response string `json:"response"`
	Model    string `json:"model"`
	// DoneReason is stop, or length for an incomplete answer.
	DoneReason string `json:"done_reason"`
	tokenCounts
}

func toCompletion(result runResult) completion {
	return completion{Response: result.text, Model: result.model, DoneReason: result.finishReason, tokenCounts: toTokenCounts(result.usage)}
}

func (s *Server) newGenerateTool() server.ServerTool {
	tool := mcpservers.NewReadOnlyTool(generateToolName, "Have the local model answer one prompt",
		`{"type":"object","required":["prompt"],"properties":{`+modelProperty+`,
		"prompt":{"type":"string","minLength":1},
		"system":{"type":"string","description":"System prompt"}}}`)
	mcp.WithOutputSchema[completion]()(&tool)
	return server.ServerTool{Tool: tool, Handler: mcpservers.NewHandler(s.handleGenerate)}
}

func (s *Server) handleGenerate(ctx context.Context, arguments generateArguments) (*mcp.CallToolResult, error) {
	var messages []chat.Message
	if arguments.System != "" {
		messages = append(messages, chat.Message{Role: chat.RoleSystem, Content: arguments.System})
	}
	messages = append(messages, chat.Message{Role: chat.RoleUser, Content: arguments.Prompt})
	result, err := s.completeMessages(ctx, generateToolName, arguments.Model, messages)
	return mcp.NewToolResultStructured(toCompletion(result), result.formatText()), err
}

func (s *Server) newChatTool() server.ServerTool {
	tool := mcpservers.NewReadOnlyTool(chatToolName, "Have the local model write the next message of a conversation; nothing is stored",
		`{"type":"object","required":["messages"],"properties":{`+modelProperty+`,
		"messages":{"type":"array","minItems":1,"items":{"type":"object","required":["role","content"],"properties":{
			"role":{"type":"string","enum":["system","user","assistant"]},
			"content":{"type":"string"}}}}}}`)
	mcp.WithOutputSchema[completion]()(&tool)
	return server.ServerTool{Tool: tool, Handler: mcpservers.NewHandler(s.handleChat)}
}

func (s *Server) handleChat(ctx context.Context, arguments chatArguments) (*mcp.CallToolResult, error) {
	messages := make([]chat.Message, len(arguments.Messages))
	for index, message := range arguments.Messages {
		messages[index] = chat.Message{Role: message.Role, Content: message.Content}
	}
	result, err := s.completeMessages(ctx, chatToolName, arguments.Model, messages)
	return mcp.NewToolResultStructured(toCompletion(result), result.formatText()), err
}
