// Package resolver completes each request before the agent runs it, on every interface:
// the default model, the assistant, the user's servers, memories and skills.
package resolver

import (
	"context"
	"slices"

	"studio/internal/agent"
	"studio/internal/assistant"
	"studio/internal/chat"
	"studio/internal/llm"
	"studio/internal/mcphost"
	"studio/internal/memory"
	"studio/internal/skill"
)

const (
	// maxQuestionCount limits the number of user messages that are used to select memories and skills.
	maxQuestionCount = 8
	// assumedContextLength is the context window, in tokens, that is used until the model's value is known.
	assumedContextLength = 4096
)

// Resolver implements agent.Options.ResolveRequest.
type Resolver struct {
	GetDefaultModel func(context.Context) string
	GetProfile      func(ctx context.Context, model string) llm.ModelProfile
	Skills          *skill.Library
	// AllowCloudModels has the meaning of the agent's option.
	AllowCloudModels bool
	// Assistants and Memories are nil in a process without a database.
	Assistants *assistant.Service
	Memories   *memory.Service
	// MCPHost is nil in a process that serves only the shared account.
	MCPHost *mcphost.Manager
}

// resolution is the state of one call of Resolve.
type resolution struct {
	*Resolver
	ctx     context.Context
	request agent.Request
	// questions contains the text of the latest user messages, newest first.
	questions []string
	// profile is nil until getProfile has queried the model server.
	profile *llm.ModelProfile
}

// Resolve returns the request to run for the user of ctx. It stores nothing itself.
func (r Resolver) Resolve(ctx context.Context, request agent.Request) (agent.Request, error) {
	request.Context = slices.Clip(request.Context)
	state := resolution{Resolver: &r, ctx: ctx, request: request}
	if request.Mode != agent.ModePreload {
		state.questions = listQuestions(request.Messages)
	}
	for _, step := range []func() error{state.checkNamedServers, state.applyModel, state.restrictServers, state.addSkill, state.addMemories} {
		if err := step(); err != nil {
			return request, err
		}
	}
	return state.request, nil
}

func listQuestions(messages []chat.Message) (questions []string) {
	for _, message := range slices.Backward(messages) {
		if message.Role == chat.RoleUser {
			questions = append(questions, message.Content)
		}
		if len(questions) == maxQuestionCount {
			break
		}
	}
	return questions
}

// acceptsContext is false for a preload, and for a completion, whose messages are sent unchanged.
func (r *resolution) acceptsContext() bool {
	return r.request.Mode == agent.ModeRun && len(r.questions) > 0
}

func (r *resolution) addContext(item agent.ContextItem) {
	r.request.Context = append(r.request.Context, item)
}

// getProfile returns the profile of the request's model, which must be final.
func (r *resolution) getProfile() llm.ModelProfile {
	if r.profile == nil {
		r.profile = new(r.GetProfile(r.ctx, r.request.Model))
	}
	return *r.profile
}

// getTokenBudget returns the model's context window divided by divisor, up to maxTokens.
func (r *resolution) getTokenBudget(divisor, maxTokens int) int {
	contextLength := r.getProfile().ContextLength
	if contextLength == 0 {
		contextLength = assumedContextLength
	}
	return min(contextLength/divisor, maxTokens)
}
