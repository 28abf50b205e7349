package agent

import (
	"cmp"
	"slices"
	"strings"

	"studio/internal/chat"
	"studio/internal/grounding"
	"studio/internal/llm"
)

// requestInput contains the parameters of buildRequest.
type requestInput struct {
	config  RoundConfig
	request *Request
	model   string
	profile llm.ModelProfile
	context promptContext
	// instructions are the client's system messages.
	instructions []string
	// messages already fit the context window.
	messages     []chat.Message
	visibleTools []*tool
	defineTool   func(*tool) chat.ToolDefinition
	facts        grounding.Facts
	// choices is set for a guided step.
	choices guidedChoices
	// actionsByCallID contains the guided actions as the model wrote them.
	actionsByCallID map[string]chat.ToolCall
}

// buildRequest returns the request of one round. It performs no I/O.
func buildRequest(input requestInput) llm.ChatRequest {
	config := input.config
	request := llm.ChatRequest{Model: input.model, Options: input.request.Sampling}
	if config.ReasoningDisabled || config.Format == formatGuided {
		request.Options.ReasoningEffort = "none"
	}
	callable := input.listCallableTools()
	messages, toolPrompt := moveToolImages(input.messages), ""
	switch {
	case config.Format == formatGuided:
		if !config.allowsCalls() {
			messages = omitRepeatedCalls(messages)
		}
		messages, toolPrompt = renderGuidedHistory(messages, input.actionsByCallID), describeGuidedTools(input.visibleTools)
	case config.HidesCalls:
		messages = renderAsText(messages, nil)
	// Where a server accepts tools beside a schema, sending them keeps the prompt's prefix cached.
	case config.Format == formatDescribed || config.Mode == modeConstrainedJSON && !input.profile.AcceptsToolsWithSchema:
		messages, toolPrompt = renderAsText(messages, renderCallList), describeTools(input.visibleTools)
	case config.Mode != modeNoTools:
		request.Tools = input.defineTools(callable)
	}

	instruction := config.Instruction
	switch config.Mode {
	case modeConstrainedJSON:
		request.ResponseFormat = buildCallListFormat(callable, config.CallRequired, input.request.SingleCall)
		instruction = strings.TrimSpace(instruction + " " + getCallListInstruction(config.CallRequired, input.facts.SuccessCount > 0))
	case modeGuidedStep:
		request.ResponseFormat = input.buildGuidedStepFormat(callable)
	case modeClassify:
		request.ResponseFormat, instruction = classificationFormat, classificationInstruction
	case modeNoTools:
		request.ResponseFormat = input.request.ResponseFormat
	case modeNativeTools:
		if config.CallRequired {
			instruction = "Call " + cmp.Or(input.request.ToolChoice.Name, "a tool") + " now."
		}
	}
	request.Messages = input.addSystemPrompt(messages, toolPrompt, request.Tools != nil)
	request.Messages = addInstruction(request.Messages, instruction, config)
	return request
}

// listCallableTools returns the visible tools that this round may call.
func (input requestInput) listCallableTools() []*tool {
	config, choice := input.config, input.request.ToolChoice
	if config.IsFinalStep {
		return nil
	}
	if !config.CallRequired && !config.IsInduced {
		return input.visibleTools
	}
	return slices.DeleteFunc(slices.Clone(input.visibleTools), func(t *tool) bool {
		switch {
		case config.CallRequired && choice.Name != "":
			return t.name() != choice.Name
		case config.CallRequired:
			return config.Mode == modeConstrainedJSON && len(input.request.ClientTools) > 0 && !t.isClientTool()
		}
		isUnrequested := t.writes() && !input.facts.Intent.PermitsWrite(t.name())
		return t.name() == config.ExcludedTool || isUnrequested || input.choices.isToolIrrelevant(t, input.facts)
	})
}

// defineTools defines all visible tools unless tool_choice restricts them, so that the prompt's prefix stays cached.
func (input requestInput) defineTools(callable []*tool) []chat.ToolDefinition {
	tools := input.visibleTools
	if input.config.CallRequired {
		tools = callable
	}
	definitions := make([]chat.ToolDefinition, len(tools))
	for i, t := range tools {
		definitions[i] = input.defineTool(t)
	}
	return definitions
}

// addSystemPrompt returns a copy of messages with the system prompt. With no tools
// the studio adds nothing, so that the model answers as it would when called directly.
func (input requestInput) addSystemPrompt(messages []chat.Message, toolPrompt string, sendsTools bool) []chat.Message {
	studioText := joinParagraphs(input.context.text, toolPrompt)
	if input.config.Format == formatGuided {
		studioText = joinParagraphs(toolPrompt, input.context.environment)
	}
	clientText := strings.Join(input.instructions, "\n\n")
	if studioText != "" && len(input.instructions) == 0 {
		// Any system message replaces the model's own.
		clientText = input.profile.SystemPrompt
	}
	text := joinParagraphs(studioText, clientText)
	result := make([]chat.Message, 0, len(messages)+3)
	switch {
	case text == "":
	case sendsTools && studioText != "" && input.profile.SystemDisplacesToolPrompt && len(messages) > 0 && messages[0].Role == chat.RoleUser:
		first := messages[0]
		first.Content = joinParagraphs(text, first.Content)
		result, messages = append(result, first), messages[1:]
	default:
		result = append(result, chat.Message{Role: chat.RoleSystem, Content: text})
	}
	return append(result, messages...)
}

// addInstruction appends a correction or an instruction for one round.
func addInstruction(messages []chat.Message, instruction string, config RoundConfig) []chat.Message {
	if instruction == "" {
		return messages
	}
	lastRole := ""
	if len(messages) > 0 {
		lastRole = messages[len(messages)-1].Role
	}
	switch {
	case lastRole == chat.RoleTool && config.Mode != modeNoTools && slices.ContainsFunc(messages, hasReasoning):
		// After a user message, some templates drop the reasoning of earlier turns, which invalidates the prompt cache.
		messages[len(messages)-1].Content += "\n\n" + instruction
		return messages
	case lastRole == chat.RoleUser && config.Instruction != "" && config.Mode != modeNoTools && config.Format != formatGuided:
		// If it were appended to the user message, the model would interpret a correction that names tools as a request to call one.
		messages = append(messages, chat.Message{Role: chat.RoleAssistant, Content: "…"})
	}
	return addUserText(messages, instruction)
}

// limitOutput caps MaxTokens at the remaining context window, beyond which the
// server would discard the question. It reports whether the client's limit applies.
func limitOutput(options *llm.GenerationOptions, profile llm.ModelProfile, budget chat.TokenBudget) bool {
	remainingTokens := budget.ContextLength - budget.PromptTokens()
	if profile.TruncatesSilently && budget.ContextLength > 0 && (options.MaxTokens == 0 || remainingTokens < options.MaxTokens) {
		options.MaxTokens = max(remainingTokens, minOutputTokens/2)
		return false
	}
	return options.MaxTokens > 0
}

// moveToolImages moves the images of each round's results into a user message
// after them, because Ollama discards the call id of a tool message with an image.
func moveToolImages(messages []chat.Message) []chat.Message {
	if !slices.ContainsFunc(messages, func(m chat.Message) bool { return m.Role == chat.RoleTool && m.Images != nil }) {
		return messages
	}
	var result []chat.Message
	var images []string
	for i, message := range messages {
		if message.Role == chat.RoleTool {
			images, message.Images = append(images, message.Images...), nil
		}
		result = append(result, message)
		if images != nil && (i == len(messages)-1 || messages[i+1].Role != chat.RoleTool) {
			result = append(result, chat.Message{Role: chat.RoleUser, Content: "These images came with the tool results.", Images: images})
			images = nil
		}
	}
	return result
}

// renderAsText rewrites tool results as user messages, and tool calls as the
// text that renderCalls returns. A nil renderCalls omits the calls.
func renderAsText(messages []chat.Message, renderCalls func(chat.Message) string) (result []chat.Message) {
	toolNames := map[string]string{}
	for _, message := range messages {
		if message.Role == chat.RoleTool {
			result = addUserText(result, "Result of "+toolNames[message.ToolCallID]+":\n"+message.Content)
			continue
		}
		for _, call := range message.ToolCalls {
			toolNames[call.ID] = call.Name
		}
		if message.ToolCalls != nil && renderCalls != nil {
			message.Content, message.Reasoning = renderCalls(message), ""
		}
		if message.ToolCalls == nil || message.Content != "" {
			message.ToolCalls = nil
			result = append(result, message)
		}
	}
	return result
}

// addUserText extends a final user message, because some templates reject two in a row.
func addUserText(messages []chat.Message, text string) []chat.Message {
	last := len(messages) - 1
	if last >= 0 && messages[last].Role == chat.RoleUser {
		messages[last].Content += "\n\n" + text
		return messages
	}
	return append(messages, chat.Message{Role: chat.RoleUser, Content: text})
}

func joinParagraphs(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return first + "\n\n" + second
}

func hasReasoning(message chat.Message) bool { return message.Reasoning != "" }
