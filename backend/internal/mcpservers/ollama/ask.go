package ollama

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"studio/internal/apperr"
	"studio/internal/chat"
	"studio/internal/llm"
	"studio/internal/mcpservers"
)

const (
	askToolName  = "ask-ollama"
	providerName = "ollama"
)

type askArguments struct {
	Prompt string `json:"prompt"`
	Model  string `json:"model"`
	// SessionID is nil for a single question, and empty for a new session.
	SessionID *string `json:"sessionId"`
}

type askResult struct {
	Provider  string   `json:"provider"`
	Response  string   `json:"response"`
	Model     string   `json:"model"`
	SessionID string   `json:"sessionId,omitempty"`
	Usage     askUsage `json:"usage"`
}

type askUsage struct {
	Provider     string `json:"provider"`
	Model        string `json:"model"`
	InputTokens  int    `json:"inputTokens"`
	OutputTokens int    `json:"outputTokens"`
	CachedTokens int    `json:"cachedTokens,omitempty"`
	DurationMS   int64  `json:"durationMs"`
	// FellBack is always false: this tool uses no fallback model.
	FellBack bool `json:"fellBack"`
}

func (s *Server) newAskTool() server.ServerTool {
	tool := mcpservers.NewReadOnlyTool(askToolName,
		"Ask the local model for a review, an analysis or a second opinion, once or in a conversation",
		`{"type":"object","required":["prompt"],"properties":{
		"prompt":{"type":"string","minLength":1,"maxLength":100000},`+modelProperty+`,
		"sessionId":{"type":"string",
			"description":"Omit for a single question, \"\" to start a conversation, or the id from its last answer to go on"}}}`)
	tool.Annotations.ReadOnlyHint = new(false) // it stores sessions
	mcp.WithOutputSchema[askResult]()(&tool)
	return server.ServerTool{Tool: tool, Handler: mcpservers.NewHandler(s.handleAsk)}
}

func (s *Server) handleAsk(ctx context.Context, arguments askArguments) (*mcp.CallToolResult, error) {
	question := chat.Message{Role: chat.RoleUser, Content: arguments.Prompt}
	if arguments.SessionID == nil {
		result, err := s.completeWithTimeout(ctx, arguments.Model, []chat.Message{question})
		return newAskResult(result, ""), err
	}

	sessions, err := s.options.OpenSessions()
	if err != nil {
		return nil, err
	}
	var history []chat.Message
	if *arguments.SessionID != "" {
		history, err = sessions.GetSession(ctx, *arguments.SessionID)
		if err != nil {
			return nil, err
		}
	}
	result, err := s.completeWithTimeout(ctx, arguments.Model, append(history, question))
	if len(history) > 0 && apperr.Has(err, llm.CodeContextLengthExceeded) {
		return nil, fmt.Errorf(`%w That includes the session's %d earlier messages; sessionId "" starts a new session`, err, len(history))
	}
	if err != nil {
		return nil, err
	}
	sessionID, err := sessions.ExtendSession(ctx, *arguments.SessionID, question, chat.Message{Role: chat.RoleAssistant, Content: result.text})
	if err != nil {
		return nil, fmt.Errorf("this turn was not saved in the session. %w\n\nThe answer was:\n%s", err, result.formatText())
	}
	return newAskResult(result, sessionID), nil
}

func (s *Server) completeWithTimeout(ctx context.Context, model string, messages []chat.Message) (runResult, error) {
	timeout := time.Duration(s.options.Config.AskTimeoutMS) * time.Millisecond
	if timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	result, err := s.completeMessages(ctx, askToolName, model, messages)
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		err = fmt.Errorf("%s did not finish within %s; raise ASK_OLLAMA_TIMEOUT_MS, or use a smaller model", result.model, timeout)
	}
	return result, err
}

func newAskResult(result runResult, sessionID string) *mcp.CallToolResult {
	text := result.formatText()
	if sessionID != "" {
		text += "\n\n[Session ID: " + sessionID + "]"
	}
	return mcp.NewToolResultStructured(askResult{
		Provider: providerName, Response: result.formatText(), Model: result.model, SessionID: sessionID,
		Usage: askUsage{
			Provider: providerName, Model: result.model, DurationMS: result.duration.Milliseconds(),
			InputTokens: result.usage.PromptTokens, OutputTokens: result.usage.CompletionTokens, CachedTokens: result.usage.CachedTokens,
		},
	}, text)
}
