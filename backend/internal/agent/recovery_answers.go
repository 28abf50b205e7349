package agent

import (
	"cmp"
	"strings"

	"studio/internal/apperr"
	"studio/internal/chat"
	"studio/internal/event"
	"studio/internal/grounding"
)

// The recovery rules for turns without tool calls.

var errEmptyAnswer = apperr.New(apperr.Upstream, "empty_answer",
	"The model gave no answer, and no tool found anything. Ask again, or try a larger model.")

func answerOnInterrupt(s recoveryState, turn *TurnResult) (Decision, bool) {
	if !turn.WasInterrupted || len(turn.Calls) > 0 {
		return Decision{}, false
	}
	next := s.round
	next.ReasoningDisabled = true
	notice := event.NewNotice(
		event.KindNotice,
		event.CodeAnswerNow,
		"The user asked for the answer now, so the model continues without reasoning.",
	)
	return Decision{Next: &next, Notice: notice}, true
}

// answerAfterStructuredTurn starts the answer round, unless the turn's text already is the answer.
func answerAfterStructuredTurn(s recoveryState, turn *TurnResult) (Decision, bool) {
	isStructured := s.round.Mode != modeNativeTools || s.limits.hasResponseFormat
	isAnswer := turn.Draft != "" && turn.FinishReason != chat.FinishLength && !turn.DraftViolatesFormat
	if s.round.Mode == modeNoTools || !isStructured || isAnswer {
		return Decision{}, false
	}
	first := s.firstEscalation
	if first != nil && first.toolRoundCount == s.toolRoundCount && s.limits.hasClientTools && first.code == event.CodeToolsDenied {
		// The model selected no tool in the structured round either, so the first draft is released as the answer.
		return Decision{FinishReason: chat.FinishStop, Output: first.draft}, true
	}
	instruction := ""
	if s.round.Format == formatGuided && turn.Facts.SuccessCount == 0 && s.toolRoundCount == 0 &&
		turn.Facts.Intent.Effect != grounding.EffectChange {
		// With the guided prompt format, the model would generate another step instead of the answer text.
		s.round.Format = formatNative
	}
	if s.round.Format == formatGuided || s.round.Mode == modeConstrainedJSON && s.toolRoundCount > 0 {
		instruction = getAnswerInstruction(s, turn)
	}
	return Decision{Next: s.nextRound(modeNoTools, instruction)}, true
}

func isEmptyTurn(turn *TurnResult) bool { return turn.EmittedText == "" && turn.Draft == "" }

func disableOverrunReasoning(s recoveryState, turn *TurnResult) (Decision, bool) {
	hasOverrun := turn.Reasoning != "" && (turn.FinishReason == chat.FinishLength || turn.RepetitionDetected)
	if !isEmptyTurn(turn) || !hasOverrun || s.round.ReasoningDisabled {
		return Decision{}, false
	}
	next := s.nextRound(s.round.Mode, "Do not think any longer. Act or answer now.")
	next.ReasoningDisabled = true
	return Decision{Next: next, Notice: event.NewNotice(event.KindRepair, event.CodeReasoningOverran,
		"The model's reasoning used all of its output tokens, so it is asked again without reasoning.")}, true
}

func retryEmptyTurn(s recoveryState, turn *TurnResult) (Decision, bool) {
	switch {
	case !isEmptyTurn(turn) || turn.FinishReason == finishContentFilter:
		return Decision{}, false
	case s.round.Mode != modeNoTools && s.toolRoundCount == 0:
		return retryWithCorrection(s, turn, event.CodeEmptyTurn, "The model's turn was empty",
			"Your reply was empty, or its tool does not exist. The only tools are: "+turn.ToolNames+
				". If they do not fit the question, answer it yourself in plain text."), true
	case s.round.Mode != modeNoTools:
		return disableTools(s, turn, event.CodeEmptyTurn, "The model's turn was empty after its tools had run"), true
	// The model has written a further step instead of the answer, so only a schema can end its steps.
	case s.round.Format == formatGuided && turn.Facts.SuccessCount > 0 && !s.hasRetriedAnswer:
		next := s.nextRound(modeGuidedStep, getAnswerInstruction(s, turn))
		next.IsFinalStep, next.RequiresText = true, true
		notice := event.NewNotice(event.KindRepair, event.CodeEmptyTurn, "The model gave no answer, so it is asked again under a JSON schema.")
		return Decision{Next: next, Retry: retryEscalation, Notice: notice}, true
	case s.toolRoundCount == 0 && s.consecutiveFailures == 0:
		notice := event.NewNotice(event.KindRepair, event.CodeEmptyTurn, "The model's turn was empty, so it is asked again.")
		return Decision{Next: s.nextRound(modeNoTools, "Your reply was empty. Answer now."), Retry: retryModelError, Notice: notice}, true
	// Prose would violate the response format.
	case len(turn.Findings) == 0 || s.limits.hasResponseFormat:
		return Decision{Err: errEmptyAnswer}, true
	}
	return Decision{
		FinishReason: chat.FinishStop,
		Output:       "The model gave no answer. Summary of the tool findings:\n\n" + strings.Join(turn.Findings, "\n"),
		Notice: event.NewNotice(
			event.KindNotice,
			event.CodeFindings,
			"The model gave no answer, so the results of its tools are shown instead.",
		),
	}, true
}

func failOnEmptyTurn(_ recoveryState, turn *TurnResult) (Decision, bool) {
	return Decision{Err: errEmptyAnswer}, isEmptyTurn(turn)
}

const finishContentFilter = "content_filter"

func finishWithAnswer(s recoveryState, turn *TurnResult) (Decision, bool) {
	decision := Decision{FinishReason: chat.FinishStop, Output: turn.Draft}
	switch {
	case turn.FinishReason == chat.FinishLength && !turn.UsesClientMaxTokens:
		decision.Notice = event.NewNotice(event.KindContext, event.CodeAnswerTruncated,
			"The answer reached the end of the context window. %s", s.limits.contextLengthHint)
		decision.FinishReason = chat.FinishLength
	case turn.RepetitionDetected:
		decision.FinishReason = chat.FinishLength
	case turn.FinishReason != chat.FinishToolCalls:
		decision.FinishReason = cmp.Or(turn.FinishReason, chat.FinishStop)
	}
	return decision, true
}
