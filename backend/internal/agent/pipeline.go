package agent

import (
	"studio/internal/chat"
	"studio/internal/event"
	"studio/internal/prompt"
)

// pipeline is the set of stages that a run uses. It is chosen once, so a stage
// that is added to studioPipeline cannot affect the evaluation's baseline.
type pipeline struct {
	// newTextParser returns the parser of one turn's text.
	newTextParser func(toolNames []string, h *history) textParser
	// callChecks run in order on each tool call. The first correction rejects the call.
	callChecks []callCheck
	// defineTool returns the tool definition that is sent to the model.
	defineTool func(*tool) chat.ToolDefinition
	// selectTools makes the MCP tools visible that are sent to the model at the start of a run.
	selectTools func(*run)
	// buildContext returns the studio's part of the system prompt.
	buildContext func(*run) promptContext
	// fitHistory returns the messages of the history that are sent to the model.
	fitHistory func(window *contextWindow, messages []chat.Message, tokenBudget int) prompt.TrimmedHistory
	// enforcesContextWindow rejects an oversized prompt and limits the output to the remaining tokens.
	enforcesContextWindow bool
	// fitsAttachments replaces oversized attachments by excerpts.
	fitsAttachments bool
	// guides enables the checks on draft answers and the guided rounds.
	guides bool
	rules  []recoveryRule
}

// callCheck may repair call. It returns a correction for the model if call must not run, and notices for the trace.
type callCheck func(call *toolCall, scope *callScope) (correction string, notices []*event.Notice)

var studioPipeline, baselinePipeline, passthroughPipeline pipeline

// The stages refer to run, which refers to the pipelines, so a variable initializer would be a cycle.
func init() {
	studioPipeline = pipeline{
		newTextParser: newRepairingParser,
		callChecks: []callCheck{
			unwrapProxyCall, expandFileAction, expandComputeAction, repairToolName, checkToolChoice,
			repairArguments, groundArguments, checkInducedCall, checkInducedContent, checkWriteOrder, checkOverwrite,
		},
		defineTool:            func(t *tool) chat.ToolDefinition { return t.compact },
		selectTools:           selectRelevantTools,
		buildContext:          buildPromptContext,
		fitHistory:            trimHistory,
		enforcesContextWindow: true,
		fitsAttachments:       true,
		guides:                true,
		rules:                 studioRules,
	}
	baselinePipeline = pipeline{
		newTextParser: newVerbatimParser,
		callChecks:    []callCheck{checkToolName, checkToolChoice, checkArgumentsSyntax},
		defineTool:    func(t *tool) chat.ToolDefinition { return t.original },
		selectTools:   func(r *run) { r.tools.prependVisibleTools(r.tools.registry.tools) },
		buildContext:  func(*run) promptContext { return promptContext{} },
		fitHistory:    measureUntrimmedHistory,
		rules:         baselineRules,
	}
	passthroughPipeline = baselinePipeline
	passthroughPipeline.newTextParser = newRepairingParser
	passthroughPipeline.enforcesContextWindow = true
	passthroughPipeline.rules = passthroughRules
}
