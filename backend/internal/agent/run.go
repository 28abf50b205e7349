package agent

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"runtime/debug"
	"strings"

	"studio/internal/apperr"
	"studio/internal/chat"
	"studio/internal/event"
	"studio/internal/identity"
)

// run contains the state and the dependencies of one request's loop. Only the goroutine of Agent.Run uses it.
type run struct {
	ctx      context.Context
	agent    *Agent
	pipeline *pipeline
	request  Request

	events   *emitter
	slot     *slot
	history  *history
	tools    *toolset
	window   *contextWindow
	executor *toolExecutor
	usage    event.Usage
}

func newRun(ctx context.Context, a *Agent, stages *pipeline, events *emitter) *run {
	r := &run{agent: a, pipeline: stages, events: events, history: &history{}}
	r.ctx, events.cancel = context.WithCancel(ctx)
	r.slot = &slot{limiter: a.limiter, userID: identity.FromContext(ctx).ID}
	r.executor = &toolExecutor{events: events, slot: r.slot}
	return r
}

// execute returns the finish reason of the run. A panic of the studio fails only this run.
func (r *run) execute(request Request) (finishReason string, err error) {
	defer func() {
		if r.events.isYielding {
			return // the consumer's own panic propagates
		}
		cause := recover()
		if cause != nil {
			err = logPanic(cause)
		}
	}()
	err = r.setRequest(request)
	if err != nil {
		return "", err
	}
	r.agent.preloader.cancelForRun(r.request.Model)
	err = r.acquireSlot()
	if err != nil {
		return "", err
	}
	state, err := r.prepare()
	if err != nil {
		return "", err
	}
	return r.loop(state)
}

// loop alternates between the model and its tools.
func (r *run) loop(state recoveryState) (string, error) {
	for {
		turn, err := r.executeRound(state.round)
		if err != nil {
			return "", err
		}
		state = state.applyTurn(turn)
		decision := decideNextRound(r.pipeline.rules, state, turn)
		r.events.emitNotices(decision.Notice)
		r.emitOutput(decision, turn)
		if decision.Next == nil {
			r.recordGuidance(state, turn)
			return decision.FinishReason, decision.Err
		}
		state = state.applyDecision(decision, turn)
		if decision.UsesFallback {
			r.window.model, r.window.stats = r.agent.options.FallbackModel, r.agent.getModelStats(r.agent.options.FallbackModel)
		}
	}
}

// executeRound sends one request, executes the tool calls of the turn, and adds both to the history.
func (r *run) executeRound(config RoundConfig) (*TurnResult, error) {
	err := r.acquireSlot()
	if err != nil {
		return nil, err
	}
	r.events.round++
	r.history.setEffect(config.Effect)
	if r.events.round > 1 {
		r.refreshProfile()
	}
	if config.Mode == modeGuidedStep && !r.history.hasReadRequestData {
		r.history.hasReadRequestData = true
		r.readRequestData(config)
	}
	built, err := r.buildRound(config)
	if err != nil {
		return nil, err
	}
	turn := r.streamTurn(config, built)
	r.executor.waitForToolCalls()
	if r.disableInlineToolsAfter(built, turn) {
		return r.executeRound(config)
	}
	r.history.addTurn(turn)
	r.assessTurn(config, turn)
	return turn, r.ctx.Err()
}

// emitOutput emits and records the text that a recovery rule has released.
func (r *run) emitOutput(decision Decision, turn *TurnResult) {
	if decision.Output != "" {
		r.events.emitText(decision.Output, true)
		r.history.messages = append(
			r.history.messages,
			chat.Message{Role: chat.RoleAssistant, Content: decision.Output, Reasoning: turn.Reasoning},
		)
	}
}

func (r *run) acquireSlot() error {
	return r.slot.acquire(r.ctx, func() {
		r.events.emit(&event.Event{Kind: event.KindWait, Wait: &event.Wait{Phase: event.PhaseQueued}})
	})
}

// finish emits the run's one terminal event.
func (r *run) finish(finishReason string, err error) {
	r.slot.release()
	r.markAnswersFromLocalContext()
	terminal := &event.Event{Kind: event.KindDone, Finish: finishReason, Usage: &r.usage, Messages: r.history.getAddedMessages()}
	if err != nil {
		if r.ctx.Err() != nil {
			err = apperr.New(apperr.Cancelled, event.CodeCancelled, "The run was stopped.")
		}
		r.events.cancel()
		r.executor.waitForToolCalls()
		failure := apperr.From(err)
		terminal.Kind, terminal.Code, terminal.Summary, terminal.Err = event.KindError, failure.Code, failure.Message, failure
		r.events.emit(terminal)
		return
	}
	answer := strings.TrimSpace(r.events.answer.String())
	if answer != "" {
		r.agent.recordAnswerScope(answer, r.getApprovalHistory())
		r.emitSources()
	}
	terminal.ClientCalls = r.history.clientCalls
	r.events.emit(terminal)
}

// cleanUp stops every goroutine of the run and frees its slot, even after a panic of the consumer.
func (r *run) cleanUp() {
	r.events.yield = nil
	r.events.cancel()
	r.executor.waitForToolCalls()
	r.slot.release()
}

func logPanic(cause any) error {
	slog.Error("recovered from a panic in a run", "panic", cause, "stack", string(debug.Stack()))
	return fmt.Errorf("internal error: %s", cmp.Or(fmt.Sprint(cause), "panic"))
}
