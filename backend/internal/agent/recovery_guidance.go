package agent

import (
	"strings"

	"github.com/tidwall/gjson"

	"studio/internal/chat"
	"studio/internal/event"
	"studio/internal/grounding"
)

// The recovery rules that detect a defective draft and escalate to guided steps.

var defectDescriptions = map[event.Code]string{
	event.CodeToolsDenied:    "The model said that it cannot use tools",
	event.CodeCallAnnounced:  "The model announced a tool call but did not make it",
	event.CodeInventedResult: "The model answered without reading what the user named",
	event.CodeFalseClaim:     "The model reported a change that no tool made",
	event.CodeGaveUp:         "The model stopped at an error that it can correct",
	event.CodeUnfinished:     "The model stopped before it made the requested change",
}

func applyClassification(s recoveryState, turn *TurnResult) (Decision, bool) {
	if s.round.Mode != modeClassify {
		return Decision{}, false
	}
	s.round.Effect = parseEffect(turn.StructuredOutput)
	return Decision{Next: s.nextToolRound(turn.Facts)}, true
}

// escalateDefectiveDraft discards the first defective draft and continues in guided steps.
// With client tools it requests a call list instead, which keeps the client's prompt as it is.
func escalateDefectiveDraft(s recoveryState, turn *TurnResult) (Decision, bool) {
	if s.round.Mode != modeNativeTools || s.round.IsInduced {
		return Decision{}, false
	}
	code := turn.Facts.FindDefect(turn.Draft)
	if code == "" {
		return Decision{}, false
	}
	s.round.IsInduced = true
	next := s.nextRound(modeConstrainedJSON, "")
	if !s.limits.hasClientTools {
		s.round.Format = formatGuided
		next = s.nextToolRound(turn.Facts)
	}
	notice := event.NewNotice(event.KindRepair, code, "%s, so its draft is discarded and it continues in guided steps. The draft began: %s",
		defectDescriptions[code], summarizeText(turn.Draft, summaryLength))
	return Decision{Next: next, Retry: retryEscalation, Notice: notice}, true
}

// escalateFailedCalls continues in guided steps if native tool calling has failed while the request still needs a tool.
func escalateFailedCalls(s recoveryState, turn *TurnResult) (Decision, bool) {
	if s.round.Format != formatNative || s.round.IsInduced || s.round.CallRequired || s.round.Mode == modeNoTools ||
		s.limits.hasClientTools || turn.Err != nil || !turn.Facts.NeedsCall() {
		return Decision{}, false
	}
	var code event.Code
	var cause string
	switch {
	case s.hasRepeatedCall(turn):
		code, cause = event.CodeRepeatedCall, repeatedCallCause
	case len(turn.Calls) > 0 && s.consecutiveFailures > maxRetries:
		code, cause = event.CodeUnusableCalls, unusableCallsCause
	case len(turn.Calls) == 0 && isEmptyTurn(turn) && turn.Reasoning == "" && turn.FinishReason != finishContentFilter:
		code, cause = event.CodeEmptyTurn, "The model's turn had no answer and no usable call"
	default:
		return Decision{}, false
	}
	s.round.IsInduced, s.round.Format = true, formatGuided
	notice := event.NewNotice(event.KindRepair, code, "%s, so it continues in guided steps.", cause)
	return Decision{Next: s.nextToolRound(turn.Facts), Retry: retryEscalation, Notice: notice}, true
}

// retryIncompleteReply requests the answer as plain text if the reply action does not contain one.
func retryIncompleteReply(s recoveryState, turn *TurnResult) (Decision, bool) {
	text := gjson.Get(turn.StructuredOutput, "call.arguments.text").Str
	if s.round.Mode != modeGuidedStep || turn.Draft == "" || !turn.Facts.IsIncompleteReply(text) {
		return Decision{}, false
	}
	notice := event.NewNotice(event.KindRepair, event.CodeUnfinished, "The model's reply is incomplete, so it answers again in plain text.")
	instruction := getAnswerInstruction(s, turn)
	if s.toolRoundCount == 0 && turn.Facts.SuccessCount == 0 && turn.Facts.Intent.Effect != grounding.EffectChange {
		instruction = "Answer briefly, in plain text."
	}
	return Decision{Next: s.nextRound(modeNoTools, instruction), Notice: notice}, true
}

// checkGuidedAnswer rejects a final answer that contains a false claim of a change or an ungrounded number.
func checkGuidedAnswer(s recoveryState, turn *TurnResult) (Decision, bool) {
	isFalseClaim := turn.Facts.IsFalseClaim(turn.Draft) || s.round.Format == formatGuided && turn.Facts.ConcealsFailure(turn.Draft)
	hasFailed := isFalseClaim || turn.UngroundedNumber != "" || s.round.IsInduced && turn.Facts.IsChangePending()
	canRetry := !s.hasRetriedAnswer && s.toolRoundCount < s.limits.maxSteps && s.round.Format == formatGuided
	switch {
	case turn.Draft == "" || !hasFailed:
		return Decision{}, false
	case turn.UngroundedNumber != "" && !isFalseClaim && canRetry && !s.round.IsFinalStep:
		next := s.nextRound(
			modeGuidedStep,
			"The number "+turn.UngroundedNumber+" is in no result. Use calculate, or another tool, to get the value.",
		)
		next.ExcludedTool = replyAction
		return Decision{Next: next, Retry: retryEscalation, Notice: event.NewNotice(event.KindRepair, event.CodeInventedResult,
			"The number %s in the model's draft is in no tool result, so the draft is discarded.", turn.UngroundedNumber)}, true
	case s.canUseFallback():
		return switchToFallback(s), true
	case isFalseClaim:
		return replaceFalseClaim(turn.Facts), true
	case turn.UngroundedNumber != "":
		return Decision{
			FinishReason: chat.FinishStop,
			Output:       turn.Draft + "\n\n(Unverified: " + turn.UngroundedNumber + " does not appear in any tool result.)",
			Notice: event.NewNotice(
				event.KindRepair,
				event.CodeInventedResult,
				"The number %s is marked as unverified.",
				turn.UngroundedNumber,
			),
		}, true
	}
	return Decision{}, false
}

// replaceFalseClaim ends the run with the studio's own statement of what failed.
func replaceFalseClaim(facts grounding.Facts) Decision {
	code, text := event.CodeFalseClaim, "I could not make that change, so nothing was changed."
	switch {
	case facts.Intent.Effect != grounding.EffectChange && !facts.Intent.IsExternalAction:
		code, text = event.CodeInventedResult, "I could not read that."
	case facts.WriteCount > 0:
		text = "I could make only a part of that change."
	}
	if facts.LastError != "" {
		text += " The tool reported: " + strings.TrimPrefix(facts.LastError, "Error: ")
	}
	notice := event.NewNotice(event.KindRepair, code, "%s, so its draft is replaced.", defectDescriptions[code])
	return Decision{FinishReason: chat.FinishStop, Output: text, Notice: notice}
}

// getAnswerInstruction returns the instruction for the round that ends a run.
func getAnswerInstruction(s recoveryState, turn *TurnResult) string {
	switch {
	case s.round.Format != formatGuided:
		return answerInstruction
	case turn.Facts.Intent.Effect == grounding.EffectChange && turn.Facts.WriteCount == 0:
		return "Nothing was changed. Tell me briefly, in plain text and in the language of my request, why you could not do it."
	}
	return "Now answer my request briefly, in plain text and in its language, from these results only."
}

func (s recoveryState) canUseFallback() bool { return s.limits.hasFallback && !s.hasUsedFallback }

// switchToFallback lets the fallback model continue with native tool calls.
func switchToFallback(s recoveryState) Decision {
	s.round.Format = formatNative
	notice := event.NewNotice(
		event.KindNotice,
		event.CodeFallbackModel,
		"The model could not complete the request, so the fallback model continues.",
	)
	return Decision{Next: s.nextRound(modeNativeTools, ""), UsesFallback: true, Notice: notice}
}
