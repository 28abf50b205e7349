package agent

import (
	"slices"
	"strings"

	"studio/internal/chat"
	"studio/internal/grounding"
)

// history is the conversation of a run.
type history struct {
	// instructions contains the client's system messages. messages contains the messages of all other roles.
	instructions []string
	messages     []chat.Message
	// inputCount is the number of messages that came with the request.
	inputCount int
	// questionIndex is the index of the last user message, or -1.
	questionIndex int
	clientCalls   []chat.ToolCall
	// citations are the passages that tools and attachments have contributed in this run.
	citations []chat.Citation
	intent    *grounding.Intent
	// actionsByCallID contains the guided actions that were rewritten as calls of other tools.
	actionsByCallID map[string]chat.ToolCall
	// hasReadRequestData is set after the first guided step.
	hasReadRequestData bool
}

func newHistory(input []chat.Message) *history {
	h := &history{messages: make([]chat.Message, 0, len(input)+4), questionIndex: -1}
	for _, message := range input {
		if message.Role == chat.RoleSystem {
			h.instructions = append(h.instructions, message.Content)
			continue
		}
		if message.Role == chat.RoleUser {
			h.questionIndex = len(h.messages)
		}
		h.messages = append(h.messages, message)
	}
	h.inputCount = len(h.messages)
	return h
}

// markUnverifiedAnswers sets the data scope of each assistant text whose turn
// shows none of the studio's tool results, because that text may contain local data.
func (h *history) markUnverifiedAnswers(getScope func(answer string) chat.DataScope) {
	hasVisibleResults := false
	for i := range h.messages {
		message := &h.messages[i]
		switch {
		case message.Role == chat.RoleUser:
			hasVisibleResults = false
		case message.Source != nil:
			hasVisibleResults = true
		case message.Role == chat.RoleAssistant && message.Content != "" && !hasVisibleResults:
			message.Source = &chat.Source{Scope: getScope(strings.TrimSpace(message.Content))}
		}
	}
}

func (h *history) getAddedMessages() []chat.Message { return h.messages[h.inputCount:] }

func (h *history) getLastUserMessageText() string {
	if h.questionIndex < 0 {
		return ""
	}
	return h.messages[h.questionIndex].Content
}

func (h *history) getIntent() grounding.Intent {
	if h.intent == nil {
		h.intent = new(grounding.ParseIntent(h.getLastUserMessageText()))
	}
	return *h.intent
}

// setEffect applies the model's classification of a request whose wording is ambiguous.
func (h *history) setEffect(effect grounding.Effect) {
	if effect != grounding.EffectUnknown && h.getIntent().Effect == grounding.EffectUnknown {
		h.intent.Effect, h.intent.IsClassified = effect, true
	}
}

// addTurn appends the model's turn and the results of its tool calls.
func (h *history) addTurn(turn *TurnResult) {
	if turn.EmittedText == "" && len(turn.calls) == 0 {
		return
	}
	message := chat.Message{Role: chat.RoleAssistant, Content: turn.EmittedText, Reasoning: turn.Reasoning}
	var results []chat.Message
	for _, call := range turn.calls {
		call.Arguments = string(call.ArgumentsObject())
		message.ToolCalls = append(message.ToolCalls, call.ToolCall)
		if call.runsOnClient {
			h.clientCalls = append(h.clientCalls, call.ToolCall)
			continue
		}
		results = append(results, call.result)
		h.citations = append(h.citations, call.citations...)
	}
	h.messages = append(append(h.messages, message), results...)
}

func (h *history) recordAction(callID string, action chat.ToolCall) {
	if h.actionsByCallID == nil {
		h.actionsByCallID = map[string]chat.ToolCall{}
	}
	h.actionsByCallID[callID] = action
}

// exchange is a tool call with its result.
type exchange struct {
	call   chat.ToolCall
	result *chat.Message
}

func (e exchange) hasFailed() bool { return e.result.Source != nil && e.result.Source.Failed }

// isFromAgent reports whether the agent, and not a tool, wrote the result.
func (e exchange) isFromAgent() bool { return e.result.Source != nil && e.result.Source.Server == "" }

// wasRejected reports whether the agent answered the call with a correction.
func (e exchange) wasRejected() bool { return e.isFromAgent() && e.hasFailed() }

// listExchanges returns the completed tool calls from the message at startIndex on.
func (h *history) listExchanges(startIndex int) []exchange {
	var exchanges []exchange
	var openCalls []chat.ToolCall
	for i := max(startIndex, 0); i < len(h.messages); i++ {
		message := &h.messages[i]
		if message.Role != chat.RoleTool {
			openCalls = message.ToolCalls
			continue
		}
		call := chat.ToolCall{Name: "tool"}
		index := slices.IndexFunc(openCalls, func(open chat.ToolCall) bool { return open.ID == message.ToolCallID })
		if index >= 0 {
			call = openCalls[index]
		}
		exchanges = append(exchanges, exchange{call, message})
	}
	return exchanges
}

func (h *history) listAttachments() []chat.Attachment {
	var attachments []chat.Attachment
	for i := range h.messages {
		attachments = append(attachments, h.messages[i].Files...)
	}
	return attachments
}

// getUserText returns the concatenated text that the user wrote.
func (h *history) getUserText() string {
	var text strings.Builder
	for i := range h.messages {
		if h.messages[i].Role == chat.RoleUser {
			text.WriteString(h.messages[i].Content + "\n")
		}
	}
	return text.String()
}

// listSourceTexts returns the instructions, the user's messages and the tool results.
func (h *history) listSourceTexts() []string {
	texts := slices.Clone(h.instructions)
	for i := range h.messages {
		message := &h.messages[i]
		if message.Role != chat.RoleAssistant && (message.Source == nil || !message.Source.Failed) {
			texts = append(texts, message.Content)
		}
	}
	return texts
}

// layoutRemover strips white space and JSON and Markdown escapes, which can differ between a text and the model's copy of it.
var layoutRemover = strings.NewReplacer(" ", "", "\n", "", "\r", "", "\t", "", `\`, "")

// isCopiedFromInput reports whether text appears in a tool result or an
// attachment. A tool call that the model copied from there must not run.
func (h *history) isCopiedFromInput(text string) bool {
	text = layoutRemover.Replace(text)
	containsText := func(input string) bool { return strings.Contains(layoutRemover.Replace(input), text) }
	return slices.ContainsFunc(h.listExchanges(0), func(e exchange) bool {
		return !e.wasRejected() && containsText(e.result.Content)
	}) || slices.ContainsFunc(h.listAttachments(), func(file chat.Attachment) bool { return containsText(file.Text) })
}
