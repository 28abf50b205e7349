package resolver

import (
	"context"
	"fmt"
	"log/slog"
	"strings"

	"studio/internal/agent"
	"studio/internal/chat"
	"studio/internal/memory"
	"studio/internal/record"
)

const (
	codeMemory                           = "memory"
	codeMemoryStored                     = "memory_stored"
	codeMemoryNotStored                  = "memory_not_stored"
	memoryWindowDivisor, maxMemoryTokens = 8, 1000
)

func (r *resolution) addMemories() error {
	if r.Memories == nil || !r.acceptsContext() {
		return nil
	}
	directive := memory.ParseDirective(r.getTypedText())
	memories, err := r.Memories.List(r.ctx)
	if err != nil && directive.Fact == "" {
		// A database error must not fail a request to the stateless APIs.
		slog.DebugContext(r.ctx, "cannot read memories", "error", err)
		return nil
	}
	if err != nil {
		return err
	}
	r.retrieveMemories(memories)
	if directive.Fact != "" {
		r.addContext(r.buildStoreContext(memories, directive))
	}
	return nil
}

// getTypedText returns the content of the last message if it may be typed user input. Attachments are excluded.
func (r *resolution) getTypedText() string {
	request := &r.request
	last := len(request.Messages) - 1
	if request.Messages[last].Role != chat.RoleUser || request.IsDelegated {
		return ""
	}
	// Some API clients put the output of their tools in a user message.
	mayBeToolOutput := !request.Interactive && last > 0 && request.Messages[last-1].Role == chat.RoleTool
	if mayBeToolOutput {
		return ""
	}
	return request.Messages[last].Content
}

func (r *resolution) retrieveMemories(memories []record.Memory) {
	if len(memories) == 0 {
		return
	}
	// This request cannot prompt for approval to send local data, so adding a memory would fail every request to a cloud model.
	if !r.request.Interactive && !r.AllowCloudModels && r.getProfile().IsCloud {
		return
	}
	selected := memory.Select(memories, r.questions, r.getTokenBudget(memoryWindowDivisor, maxMemoryTokens))
	if len(selected) == 0 {
		return
	}
	facts := make([]string, len(selected))
	for index, selectedMemory := range selected {
		facts[index] = strings.Join(strings.Fields(selectedMemory.Text), " ")
	}
	r.addContext(agent.ContextItem{
		Code: codeMemory, IsLocalData: true, Summary: fmt.Sprintf("Recalled from memory: %.300s", strings.Join(facts, " | ")),
		Text: "What I told you in earlier conversations, oldest first:\n- " + strings.Join(facts, "\n- ") + "\nApply it where it is relevant.",
	})
}

func (r *resolution) buildStoreContext(memories []record.Memory, directive memory.Directive) agent.ContextItem {
	if err := memory.CheckAdd(memories, directive.Fact); err != nil {
		return agent.ContextItem{
			Code: codeMemoryNotStored, Summary: "Not remembered. " + err.Error(),
			Text: "(The fact below could not be saved for later conversations. Tell the user so.)",
		}
	}
	return agent.ContextItem{
		Code: codeMemoryStored, Summary: "Remembered: " + directive.Fact, RemainingRequest: directive.Remainder,
		Text: "(The fact below is already saved for later conversations. No tool is needed for that. Confirm it briefly.)",
		Commit: func(ctx context.Context) error {
			_, err := r.Memories.Add(ctx, directive.Fact)
			return err
		},
	}
}
