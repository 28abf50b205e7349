package agent

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"studio/internal/apperr"
	"studio/internal/approval"
	"studio/internal/chat"
	"studio/internal/event"
	"studio/internal/grounding"
	"studio/internal/mcphost"
)

// mcpJob executes one call of an MCP tool, on a goroutine of its own.
type mcpJob struct {
	call     *toolCall
	executor *toolExecutor
	agent    *Agent
	model    string
	meta     map[string]any
	// decision is the approval decision at dispatch time. decide recomputes it with the current policy.
	decision approval.Decision
	decide   func(arguments string) approval.Decision
	// overwrite is the state of the call's target file when the approval was requested. replaces is set if that file has content.
	overwrite                    grounding.Overwrite
	replaces                     *chat.Attachment
	isInteractive, acceptsImages bool
}

// execute returns the KindToolResult event of the call.
func (j *mcpJob) execute(ctx context.Context) *event.Event {
	call := j.call
	rejection := j.obtainApproval(ctx)
	if rejection != nil {
		return rejection
	}
	if !call.tool.mcp.ReadOnly && ctx.Err() == nil {
		j.executor.sendAndWait(&event.Event{Kind: event.KindToolStart, Call: call.toEventCall()})
	}
	if ctx.Err() != nil {
		return call.setStopped(event.OutcomeNotRun, 0)
	}
	startTime := time.Now()
	result, err := j.agent.host.Call(ctx, call.tool.mcp, call.ArgumentsObject(), j.newHooks())
	duration, outcome := time.Since(startTime), mcphost.GetOutcome(err)
	switch {
	case err != nil && ctx.Err() != nil:
		return call.setStopped(outcome, duration)
	case err != nil:
		result = newErrorResult("%v", err)
	case result.IsError:
		result.Text += describeEmptyArguments(call.Arguments)
	}
	e := call.setResult(result, outcome, duration)
	call.addCitations(result)
	if j.acceptsImages {
		call.addImages(result)
	}
	return e
}

// describeEmptyArguments names the empty strings in arguments, which servers often reject with a vague error.
func describeEmptyArguments(arguments string) string {
	var names []string
	for name, value := range gjson.Parse(arguments).ForEach {
		if value.Type == gjson.String && value.Str == "" {
			names = append(names, name.Str)
		}
	}
	if names == nil {
		return ""
	}
	return "\nThese arguments were empty: " + joinNames(names, 8) + ". Give them a value, or omit them."
}

// obtainApproval returns the result event of a call that must not run, and nil for one that may.
func (j *mcpJob) obtainApproval(ctx context.Context) *event.Event {
	call, decision := j.call, j.decision
	if decision.Action == approval.Ask && !j.isInteractive {
		return call.setDenied(call.Name + " did not run, because it needs an approval and nobody can be asked here. " + decision.Reason)
	}
	if decision.Action == approval.Ask {
		question := &event.InputRequest{Type: event.InputApproval, Reason: decision.Reason, OnceOnly: decision.OnceOnly, Replaces: j.replaces}
		response := j.executor.requestInput(ctx, call.toEventCall(), question, call.Name+" waits for approval.", j.validateEditedArguments)
		switch {
		case ctx.Err() != nil:
			return call.setStopped(event.OutcomeNotRun, 0)
		case !response.Allow:
			return call.setDenied(strings.TrimSpace("The user denied this call. " + response.Reason))
		case j.hasTargetFileChanged():
			message := fmt.Sprintf("%s did not run: %s changed while the approval was pending. Read it again.", call.Name, j.overwrite.Path)
			return call.setResult(newErrorResult("%s", message), event.OutcomeNotRun, 0)
		case response.Arguments != nil:
			call.Arguments = string(response.Arguments)
		}
		// The user may have disabled the tool while the approval request was pending.
		decision = j.decide(call.Arguments)
	}
	if decision.Action == approval.Deny {
		return call.setDenied(call.Name + " did not run. " + decision.Reason)
	}
	return nil
}

// hasTargetFileChanged reports whether the call would overwrite other text than the approval request showed.
func (j *mcpJob) hasTargetFileChanged() bool {
	if j.overwrite.Path == "" {
		return false
	}
	text, _ := j.call.tool.directories.ReadText(j.overwrite.Path)
	return text != j.overwrite.OldText
}

func (j *mcpJob) validateEditedArguments(response event.InputResponse) error {
	if response.Arguments == nil {
		return nil
	}
	if !isJSONObject(string(response.Arguments)) {
		return apperr.New(apperr.Invalid, "invalid_arguments", "The edited arguments must be a JSON object.")
	}
	err := j.call.tool.schema.Validate(string(response.Arguments))
	if err != nil {
		return apperr.New(apperr.Invalid, "invalid_arguments", "The edited arguments are invalid for %s: %v.", j.call.Name, err)
	}
	return nil
}
