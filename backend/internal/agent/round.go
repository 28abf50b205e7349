package agent

import (
	"slices"

	"studio/internal/chat"
	"studio/internal/grounding"
	"studio/internal/llm"
	"studio/internal/prompt"
)

// roundMode is the kind of output that a round requests.
type roundMode int

const (
	modeNativeTools     roundMode = iota // an answer, or tool calls in the model's own format
	modeConstrainedJSON                  // a possibly empty list of tool calls, under a JSON schema
	modeGuidedStep                       // a short reason and one action, under a JSON schema
	modeClassify                         // whether the request asks for a change, under a JSON schema
	modeNoTools                          // an answer
)

// promptFormat is how a prompt presents the tools and the earlier tool calls.
type promptFormat int

const (
	formatNative    promptFormat = iota // through the model's chat template
	formatDescribed                     // as text, for a model without tool support
	formatGuided                        // as text, with instructions for guided steps
)

// RoundConfig describes the next request to the model.
type RoundConfig struct {
	Mode roundMode
	// Instruction is appended to this request only.
	Instruction string
	// ExcludedTool may not be called in this round.
	ExcludedTool string
	// IsFinalStep limits a guided step to the actions that end the run.
	IsFinalStep bool
	// RequiresText limits a final step to a reply that is not empty.
	RequiresText bool
	// HidesCalls omits the earlier tool calls, which a looping model would copy again.
	HidesCalls bool

	// The remaining fields carry over to later rounds.

	Format promptFormat
	// CallRequired is set until the model makes the call that tool_choice requires.
	CallRequired bool
	// IsInduced is set once the studio has prompted the model to call a tool. A write then requires that the user requested a change.
	IsInduced bool
	// Effect is the model's classification of an ambiguous request.
	Effect            grounding.Effect
	ReasoningDisabled bool
}

func (c RoundConfig) allowsCalls() bool {
	return c.Mode != modeNoTools && c.Mode != modeClassify && !c.IsFinalStep
}

// builtRound is an encoded request with the metadata that turnReader needs.
type builtRound struct {
	request llm.EncodedRequest
	budget  chat.TokenBudget
	// estimatedTokens is the unscaled prompt size, or zero if it cannot calibrate the token ratio.
	estimatedTokens int
	// usesClientMaxTokens is set if the request's token limit is the client's.
	usesClientMaxTokens bool
	facts               grounding.Facts
	// hasInlineTools is set if a message defines tools.
	hasInlineTools bool
}

// buildRound fits the history to the context window and encodes the request of a round.
func (r *run) buildRound(config RoundConfig) (*builtRound, error) {
	w, built := r.window, &builtRound{facts: r.buildGroundingFacts()}
	input := requestInput{
		config: config, request: &r.request, model: w.model, profile: w.profile, context: w.context,
		instructions: r.history.instructions, visibleTools: r.tools.visible, defineTool: r.pipeline.defineTool, facts: built.facts,
	}
	if config.Format == formatGuided {
		r.offerFileTools()
		input.visibleTools, input.actionsByCallID = r.tools.listGuidedTools(), r.history.actionsByCallID
	}
	if config.Mode == modeGuidedStep {
		input.choices = r.buildGuidedChoices()
		input.choices.hasRejectedNumber = input.choices.hasRejectedNumber || config.ExcludedTool == replyAction
	}
	// The history has the same budget in every mode, so that its truncation points do not move.
	systemTokens, toolTokens := r.countFixedTokens()
	reservedTokens := 0
	readTool := r.tools.find(readResultName)
	if len(r.tools.names) > 0 && (readTool == nil || readTool.builtinHandler != nil) {
		w.trimmer.ReadToolName = readResultName
	}
	if w.trimmer.ReadToolName != "" && readTool == nil {
		reservedTokens = getReadResultTool().tokenCount
	}
	trimmed, fits := w.fitMessages(r.pipeline, r.getPromptMessages(), systemTokens+toolTokens+reservedTokens, r.request.Sampling.MaxTokens)
	if trimmed.Truncations != nil && reservedTokens > 0 {
		r.tools.add(getReadResultTool())
		return r.buildRound(config)
	}
	built.budget = w.getBudget(systemTokens, toolTokens, trimmed)
	if !fits && r.pipeline.enforcesContextWindow {
		return nil, w.newOverflowError(built.budget)
	}
	r.events.emitNotices(w.listNewTruncationNotices(trimmed)...)

	input.messages, w.sentMessages = trimmed.Messages, trimmed.Messages
	if r.allowsInlineTools(config) {
		built.hasInlineTools = r.tools.inlineLateTools(&input, trimmed.Dropped)
	}
	request := buildRequest(input)
	built.usesClientMaxTokens = request.Options.MaxTokens > 0
	if r.pipeline.enforcesContextWindow {
		built.usesClientMaxTokens = limitOutput(&request.Options, w.profile, built.budget)
	}
	if config.Format == formatNative && request.Tools == nil {
		built.budget.Tools, toolTokens = 0, 0
	}
	// Images, reasoning and tools described as text are not estimated accurately.
	if config.Format == formatNative &&
		!slices.ContainsFunc(trimmed.Messages, func(m chat.Message) bool { return m.Images != nil || m.Reasoning != "" }) {
		built.estimatedTokens = systemTokens + toolTokens + trimmed.History + trimmed.Results
	}
	var err error
	built.request, err = r.agent.model.EncodeRequest(r.ctx, request)
	return built, err
}

// countFixedTokens estimates the system prompt and the tool definitions.
func (r *run) countFixedTokens() (systemTokens, toolTokens int) {
	systemTokens = templateTokens + prompt.EstimateTokens(r.window.context.text) + prompt.EstimateTokens(r.window.profile.SystemPrompt)
	for _, instruction := range r.history.instructions {
		systemTokens += prompt.EstimateTokens(instruction)
	}
	if len(r.tools.visible) > 0 {
		toolTokens = toolTemplateTokens + r.tools.countVisibleTokens()
	}
	return systemTokens, toolTokens
}

// getPromptMessages returns the history with attachment excerpts, and with the
// context items before the last user message. There they do not invalidate the cached prefix.
func (r *run) getPromptMessages() []chat.Message {
	if len(r.window.attachments)+len(r.request.Context) == 0 || r.history.questionIndex < 0 {
		return r.history.messages
	}
	messages := slices.Clone(r.history.messages)
	for index, files := range r.window.attachments {
		messages[index].Files = files
	}
	question := &messages[r.history.questionIndex]
	for _, item := range slices.Backward(r.request.Context) {
		question.Content = joinParagraphs(item.Text, question.Content)
	}
	return messages
}
