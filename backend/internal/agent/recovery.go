package agent

import (
	"maps"
	"slices"

	"studio/internal/chat"
	"studio/internal/event"
	"studio/internal/grounding"
)

const (
	// maxRetries limits the consecutive failed turns that are retried.
	maxRetries = 2
	// maxRepeats is the number of identical tool calls with identical results at which the tool loop ends.
	maxRepeats = 3
)

// Decision is the action that a recovery rule selects after a turn.
type Decision struct {
	// Next is nil to end the run, with FinishReason or Err.
	Next         *RoundConfig
	FinishReason string
	Err          error
	Notice       *event.Notice
	// Output is added to the answer: a released draft, or the studio's own statement.
	Output string
	// Retry states which retry budget Next uses.
	Retry retryKind
	// UsesFallback switches to the fallback model.
	UsesFallback bool
}

type retryKind int

const (
	retryNone       retryKind = iota
	retryModelError           // the model's turn was unusable
	retryStream               // the model server's stream broke
	retryEscalation           // the draft answer was defective
)

// runLimits are the properties of a run that the recovery rules depend on.
type runLimits struct {
	maxSteps                                  int
	hasTools, hasClientTools, forcesNamedTool bool
	hasResponseFormat, hasFallback            bool
	contextLengthHint                         string
}

// recoveryState is the input of the recovery rules, beside the turn. Its methods return modified copies.
type recoveryState struct {
	limits runLimits
	// round is the configuration of the round that produced the current turn.
	round RoundConfig

	toolRoundCount      int
	consecutiveFailures int
	streamRetryCount    int
	hasRetriedAnswer    bool
	hasUsedFallback     bool
	// repeatCounts counts the tool calls by fingerprint.
	repeatCounts map[uint64]int
	// firstEscalation is set if native tool calling led to a defective draft.
	firstEscalation *escalation
}

// escalation records a discarded draft.
type escalation struct {
	draft          string
	code           event.Code
	toolRoundCount int
	successCount   int
}

// recoveryRule returns a decision and true if it applies to turn. It is pure.
type recoveryRule func(state recoveryState, turn *TurnResult) (Decision, bool)

// The first matching rule wins, and the last always matches.
var (
	studioRules = []recoveryRule{
		finishOnClientCalls, answerOnInterrupt, finishOnClientTokenLimit,
		retryRequiredCall, stopAtMaxSteps, escalateFailedCalls, stopRepeatedCalls, stopUnusableCalls, continueAfterCalls,
		describeUnsupportedTools, retryMalformedCall, retryBrokenStream, failOnError,
		requireToolCall, applyClassification, escalateDefectiveDraft, retryIncompleteReply, checkGuidedAnswer, answerAfterStructuredTurn,
		disableOverrunReasoning, retryEmptyTurn, finishWithAnswer,
	}
	baselineRules = []recoveryRule{
		finishOnClientCalls, finishOnClientTokenLimit, retryRequiredCall, stopAtMaxSteps, continueWithoutCorrection, failOnError,
		requireToolCall, answerAfterStructuredTurn, failOnEmptyTurn, finishWithAnswer,
	}
	passthroughRules = []recoveryRule{failOnError, finishWithAnswer}
)

func decideNextRound(rules []recoveryRule, state recoveryState, turn *TurnResult) Decision {
	for _, rule := range rules {
		decision, applies := rule(state, turn)
		if applies {
			return decision
		}
	}
	return Decision{FinishReason: chat.FinishStop}
}

// applyTurn counts the tool calls of turn.
func (s recoveryState) applyTurn(turn *TurnResult) recoveryState {
	if len(turn.Calls) == 0 {
		return s
	}
	s.toolRoundCount++
	s.streamRetryCount = 0
	s.consecutiveFailures++
	if slices.ContainsFunc(turn.Calls, func(call callSummary) bool { return !call.IsRejected }) {
		s.consecutiveFailures = 0
		// If the request has client tools, the client expects a call of a client tool.
		s.round.CallRequired = s.round.CallRequired && s.limits.hasClientTools && !s.limits.forcesNamedTool
	}
	counts := make(map[uint64]int, len(s.repeatCounts)+len(turn.Calls))
	maps.Copy(counts, s.repeatCounts)
	for _, call := range turn.Calls {
		counts[call.Fingerprint]++
	}
	s.repeatCounts = counts
	return s
}

// applyDecision returns the state for the round that decision has configured.
func (s recoveryState) applyDecision(decision Decision, turn *TurnResult) recoveryState {
	switch decision.Retry {
	case retryModelError:
		s.consecutiveFailures++
	case retryStream:
		s.streamRetryCount++
	case retryEscalation:
		s.hasRetriedAnswer = s.round.IsInduced
		if !s.round.IsInduced {
			s.consecutiveFailures = 0
			s.firstEscalation = &escalation{turn.Draft, decision.Notice.Code, s.toolRoundCount, turn.Facts.SuccessCount}
		}
	case retryNone:
	}
	if decision.UsesFallback {
		s.hasUsedFallback, s.consecutiveFailures, s.repeatCounts = true, 0, nil
	}
	s.round = *decision.Next
	return s
}

func (s recoveryState) getToolMode() roundMode {
	switch {
	case !s.limits.hasTools:
		return modeNoTools
	case s.round.Format == formatGuided:
		return modeGuidedStep
	case s.round.Format == formatDescribed:
		return modeConstrainedJSON
	}
	return modeNativeTools
}

// nextRound returns a RoundConfig with only the fields of the current round that persist across rounds.
func (s recoveryState) nextRound(mode roundMode, instruction string) *RoundConfig {
	next := s.round
	next.Mode, next.Instruction, next.ExcludedTool, next.HidesCalls, next.IsFinalStep = mode, instruction, "", false, false
	next.RequiresText = false
	return &next
}

// nextToolRound returns a round in which the model may call tools. Before a guided step, it returns a classification
// round if the request's Effect is ambiguous.
func (s recoveryState) nextToolRound(facts grounding.Facts) *RoundConfig {
	mode := s.getToolMode()
	if mode == modeGuidedStep && facts.CanWrite && facts.Intent.Effect == grounding.EffectUnknown &&
		s.round.Effect == grounding.EffectUnknown {
		mode = modeClassify
	}
	return s.nextRound(mode, "")
}

func (s recoveryState) hasRepeatedCall(turn *TurnResult) bool {
	limit := maxRepeats
	if s.round.Format == formatGuided {
		// A guided repeat is rejected, so equal results mean that the model has already ignored a correction.
		limit--
	}
	return !turn.Facts.Intent.Polls && slices.ContainsFunc(turn.Calls, func(call callSummary) bool {
		return s.repeatCounts[call.Fingerprint] >= limit
	})
}
