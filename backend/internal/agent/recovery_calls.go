package agent

import (
	"fmt"
	"slices"

	"studio/internal/apperr"
	"studio/internal/chat"
	"studio/internal/event"
	"studio/internal/llm"
)

// The recovery rules for turns that have tool calls, malformed ones, or a stream error.

const answerInstruction = "Answer the question now in your own words, from what you have. Do not call a tool."

const (
	repeatedCallCause  = "The model repeated the same call with the same result"
	unusableCallsCause = "The model could not write a usable call"
)

var (
	errToolCallMissing = apperr.New(apperr.Upstream, "tool_call_missing",
		"The model made no usable tool call, although tool_choice requires one. Try a larger model, or set tool_choice to auto.")
	toolsInPromptNotice = event.NewNotice(event.KindNotice, event.CodeToolsInPrompt,
		"The model has no tool support, so its tools are described in the prompt and its calls follow a JSON schema.")
)

func finishOnClientCalls(_ recoveryState, turn *TurnResult) (Decision, bool) {
	return Decision{
		FinishReason: chat.FinishToolCalls,
	}, slices.ContainsFunc(
		turn.Calls,
		func(call callSummary) bool { return call.RunsOnClient },
	)
}

func finishOnClientTokenLimit(s recoveryState, turn *TurnResult) (Decision, bool) {
	mayBeAnswer := s.round.Mode == modeNativeTools && !s.round.CallRequired && !s.limits.hasResponseFormat || s.round.Mode == modeNoTools
	if turn.FinishReason != chat.FinishLength || !turn.UsesClientMaxTokens || !mayBeAnswer || turn.Facts.FindDefect(turn.Draft) != "" {
		return Decision{}, false
	}
	decision := Decision{FinishReason: chat.FinishLength}
	if len(turn.Calls) == 0 {
		decision.Output = turn.Draft
	}
	return decision, true
}

// retryRequiredCall handles tool calls that do not yet satisfy tool_choice.
func retryRequiredCall(s recoveryState, turn *TurnResult) (Decision, bool) {
	switch {
	case len(turn.Calls) == 0 || !s.round.CallRequired:
		return Decision{}, false
	case s.consecutiveFailures > maxRetries || s.toolRoundCount > s.limits.maxSteps:
		return Decision{Err: errToolCallMissing}, true
	case s.consecutiveFailures > 0 || s.toolRoundCount == s.limits.maxSteps || s.hasRepeatedCall(turn):
		return Decision{Next: s.nextRound(modeConstrainedJSON, "")}, true
	}
	return Decision{Next: s.nextToolRound(turn.Facts)}, true
}

// requireToolCall handles a turn without the call that tool_choice requires.
func requireToolCall(s recoveryState, _ *TurnResult) (Decision, bool) {
	if s.consecutiveFailures >= maxRetries {
		return Decision{Err: errToolCallMissing}, s.round.CallRequired
	}
	notice := event.NewNotice(
		event.KindRepair,
		event.CodeCallRequired,
		"tool_choice requires a call, so the model is asked again under a JSON schema.",
	)
	return Decision{Next: s.nextRound(modeConstrainedJSON, ""), Retry: retryModelError, Notice: notice}, s.round.CallRequired
}

// disableTools configures a final round without tools.
func disableTools(s recoveryState, turn *TurnResult, code event.Code, cause string) Decision {
	next := s.nextRound(modeNoTools, getAnswerInstruction(s, turn))
	// Without the schema, a model in guided steps would write further steps as its answer.
	if s.round.Format == formatGuided && turn.Facts.SuccessCount > 0 {
		next = s.nextRound(modeGuidedStep, "")
		next.IsFinalStep = true
	}
	return Decision{Next: next, Notice: event.NewNotice(event.KindNotice, code, "%s, so the last round has no tools.", cause)}
}

func stopAtMaxSteps(s recoveryState, turn *TurnResult) (Decision, bool) {
	if len(turn.Calls) == 0 || s.toolRoundCount < s.limits.maxSteps {
		return Decision{}, false
	}
	return disableTools(s, turn, event.CodeMaxSteps, fmt.Sprintf("The limit of %d steps is reached", s.limits.maxSteps)), true
}

func stopRepeatedCalls(s recoveryState, turn *TurnResult) (Decision, bool) {
	isRepeat := len(turn.Calls) == 1 && turn.Calls[0].IsRepeat
	switch {
	case s.hasRepeatedCall(turn):
		decision := disableTools(s, turn, event.CodeRepeatedCall, repeatedCallCause)
		decision.Next.HidesCalls = true
		return decision, true
	case isRepeat && !turn.Facts.IsChangePending() && turn.Facts.UnreadReference == "" && turn.Facts.SuccessCount > 0:
		return disableTools(s, turn, event.CodeRepeatedCall, "The model repeated a call whose result it already has"), true
	}
	return Decision{}, false
}

func stopUnusableCalls(s recoveryState, turn *TurnResult) (Decision, bool) {
	if len(turn.Calls) == 0 || s.consecutiveFailures <= maxRetries {
		return Decision{}, false
	}
	if s.canUseFallback() {
		return switchToFallback(s), true
	}
	return disableTools(s, turn, event.CodeUnusableCalls, unusableCallsCause), true
}

// continueAfterCalls also applies if the stream broke after a call had started, so that no call runs twice.
func continueAfterCalls(s recoveryState, turn *TurnResult) (Decision, bool) {
	if len(turn.Calls) == 0 {
		return Decision{}, false
	}
	next := s.nextToolRound(turn.Facts)
	// The JSON schema is not applied on the first retry, because it makes a model fabricate missing argument values.
	if next.Mode == modeNativeTools && s.consecutiveFailures == maxRetries {
		next.Mode = modeConstrainedJSON
	}
	if turn.Calls[0].IsRepeat {
		next.ExcludedTool = turn.Calls[0].Name
	}
	return Decision{Next: next}, true
}

func continueWithoutCorrection(s recoveryState, turn *TurnResult) (Decision, bool) {
	return Decision{Next: s.nextToolRound(turn.Facts)}, len(turn.Calls) > 0
}

func describeUnsupportedTools(s recoveryState, turn *TurnResult) (Decision, bool) {
	if !apperr.Has(turn.Err, llm.CodeNoTools) || s.round.Format != formatNative {
		return Decision{}, false
	}
	s.round.Format = formatDescribed
	return Decision{Next: s.nextToolRound(turn.Facts), Notice: toolsInPromptNotice}, true
}

func retryMalformedCall(s recoveryState, turn *TurnResult) (Decision, bool) {
	isRejectedByServer := apperr.Has(turn.Err, llm.CodeMalformedToolCall)
	switch {
	case !isRejectedByServer && (!turn.HasMalformedCall || turn.Err != nil) || !s.round.allowsCalls():
		return Decision{}, false
	case s.round.CallRequired:
		return requireToolCall(s, turn)
	case isRejectedByServer:
		return retryWithCorrection(s, turn, event.CodeMalformedCall, "The model server could not parse the model's tool call",
			"Your tool call was malformed. Write it again, with valid JSON arguments."), true
	}
	return retryWithCorrection(s, turn, event.CodeMalformedCall, "The model wrote a tool call that cannot be parsed",
		"Your tool call was cut off or malformed. Write it again, whole, with valid JSON arguments."), true
}

// retryWithCorrection sends one correction, then adds a schema, and then stops offering tools.
func retryWithCorrection(s recoveryState, turn *TurnResult, code event.Code, cause, correction string) Decision {
	if s.consecutiveFailures >= maxRetries {
		decision := disableTools(s, turn, code, cause+" again")
		decision.Retry = retryModelError
		return decision
	}
	next := s.nextRound(s.getToolMode(), correction)
	if next.Mode == modeNativeTools && s.consecutiveFailures+1 == maxRetries {
		next.Mode = modeConstrainedJSON
	}
	notice := event.NewNotice(event.KindRepair, code, "%s, so it is asked again with a correction.", cause)
	return Decision{Next: next, Retry: retryModelError, Notice: notice}
}

func retryBrokenStream(s recoveryState, turn *TurnResult) (Decision, bool) {
	if !apperr.Has(turn.Err, llm.CodeStreamInterrupted) || turn.EmittedText != "" || s.streamRetryCount >= maxRetries {
		return Decision{}, false
	}
	notice := event.NewNotice(
		event.KindRepair,
		event.CodeStreamRetry,
		"The model server's stream ended before any answer, so the request is sent again.",
	)
	return Decision{Next: &s.round, Retry: retryStream, Notice: notice}, true
}

func failOnError(_ recoveryState, turn *TurnResult) (Decision, bool) {
	return Decision{Err: turn.Err}, turn.Err != nil
}
