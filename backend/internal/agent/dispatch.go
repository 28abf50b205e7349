package agent

import (
	"slices"
	"strconv"
	"strings"

	"studio/internal/approval"
	"studio/internal/chat"
	"studio/internal/event"
	"studio/internal/grounding"
	"studio/internal/llm"
)

// dispatchCall checks a tool call of the current turn, and then starts it, returns it to the client, or rejects it.
func (r *run) dispatchCall(made chat.ToolCall, reader *turnReader) {
	turn := &reader.result
	switch {
	case !reader.config.allowsCalls():
		r.events.emitNoticef(event.KindRepair, event.CodeCallIgnored, "Ignored a call of %.80s, because this round has no tools.", made.Name)
		return
	case r.request.SingleCall && len(turn.calls) > 0:
		r.events.emitNoticef(event.KindRepair, event.CodeCallIgnored,
			"Ignored a second call (%.80s), because parallel_tool_calls is off.", made.Name)
		return
	case len(turn.calls) >= maxCallsPerTurn:
		return
	}
	call := &toolCall{ToolCall: made}
	correction := r.checkCall(call, &callScope{
		config: reader.config, choice: r.request.ToolChoice, tools: r.tools, history: r.history, earlierCalls: turn.calls,
		wasTruncated: turn.FinishReason == chat.FinishLength, listGroundingTexts: r.listGroundingTexts,
	})
	if correction == "" && call.tool.isClientTool() {
		call.ID, call.runsOnClient = newID("call_"), true
		turn.calls = append(turn.calls, call)
		return
	}
	if correction == "" && reader.config.Format == formatGuided && call.tool.writes() && len(call.tool.directories) > 0 {
		r.createParentDirectories(call, reader)
	}
	r.assignCallID(call, turn.calls)
	if reader.config.Format == formatGuided && call.Name != made.Name {
		r.history.recordAction(call.ID, made)
	}
	turn.calls = append(turn.calls, call)
	r.events.emit(&event.Event{
		Kind: event.KindToolCall, Call: call.toEventCall(), Summary: "Calling " + summarizeText(call.Name+" "+call.Arguments, summaryLength),
	})
	switch {
	case correction != "":
		call.isRejected = true
		r.events.emit(call.setResult(newErrorResult("%s", correction), event.OutcomeNotRun, 0))
	case call.tool.builtinHandler != nil:
		var result chat.ToolResult
		result, call.citations = call.tool.builtinHandler(r, call.Arguments)
		call.readsLocalData = call.tool == getFindFilesTool()
		r.events.emit(call.setResult(result, event.OutcomeRan, 0))
	default:
		r.tools.addVisibleTool(call.tool)
		r.startMCPCall(call)
	}
}

func (r *run) checkCall(call *toolCall, scope *callScope) string {
	for _, check := range r.pipeline.callChecks {
		correction, notices := check(call, scope)
		r.events.emitNotices(notices...)
		if correction != "" {
			return correction
		}
	}
	return ""
}

// assignCallID keeps the model's id for call unless it is missing or already in use.
func (r *run) assignCallID(call *toolCall, earlierCalls []*toolCall) {
	isUsed := slices.ContainsFunc(earlierCalls, func(earlier *toolCall) bool { return earlier.ID == call.ID })
	for i := 0; i < len(r.history.messages) && !isUsed; i++ {
		isUsed = r.history.messages[i].ToolCallID == call.ID
	}
	if call.ID == "" || isUsed {
		call.ID = newID("call_")
	}
}

func (r *run) startMCPCall(call *toolCall) {
	job := &mcpJob{
		call: call, executor: r.executor, agent: r.agent, model: r.window.model, meta: r.buildCallMeta(call),
		isInteractive: r.request.Interactive, acceptsImages: slices.Contains(r.window.profile.Capabilities, llm.CapabilityVision),
		// The closure has a snapshot of the history, because it also runs on the call's goroutine.
		decide: r.newApprovalCheck(call.tool.mcp),
	}
	job.decision = job.decide(call.Arguments)
	if job.decision.Action == approval.Ask && len(call.tool.directories) > 0 {
		var isFound bool
		job.overwrite, isFound = grounding.FindOverwrite(call.Name, call.Arguments, call.tool.directories)
		if isFound {
			job.replaces = &chat.Attachment{Name: job.overwrite.Path, Text: job.overwrite.OldText}
		}
	}
	r.executor.start(r.ctx, job)
}

// buildCallMeta returns the data that the built-in servers receive beside the arguments.
func (r *run) buildCallMeta(call *toolCall) map[string]any {
	switch call.tool.mcp.Builtin {
	case "fetch":
		return map[string]any{"studio/question": r.history.getIntent().Text}
	case "compute":
		results, attachments := map[string]string{}, map[string]string{}
		if strings.Contains(call.Arguments, "readResult") {
			for i, e := range r.history.listExchanges(0) {
				if !e.hasFailed() {
					results[strconv.Itoa(i+1)] = e.result.Content
				}
			}
		}
		var files map[string]string
		if strings.Contains(call.Arguments, "queryTables") {
			files = r.readTableFiles()
		}
		if strings.Contains(call.Arguments, "readAttachment") || files != nil {
			for _, attachment := range r.history.listAttachments() {
				attachments[attachment.Name] = attachment.Text
			}
		}
		return map[string]any{"studio/inputs": map[string]any{"results": results, "attachments": attachments, "files": files}}
	}
	return nil
}
