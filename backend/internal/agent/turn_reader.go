package agent

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"studio/internal/chat"
	"studio/internal/event"
	"studio/internal/grounding"
	"studio/internal/llm"
	"studio/internal/repair"
)

const (
	// maxCallsPerTurn is the number of tool calls at which a turn is aborted.
	maxCallsPerTurn = 64
	// maxDiscardedBytes is the text length in bytes at which a turn is aborted if its text will be discarded.
	maxDiscardedBytes = 240
	// maxUnreadDraftBytes is the draft length in bytes at which a turn is aborted if a referenced file or URL is unread.
	maxUnreadDraftBytes = 600
)

// TurnResult is the outcome of one request to the model.
type TurnResult struct {
	Reasoning string
	// EmittedText was streamed to the consumer. Draft was buffered, and a recovery rule may release it.
	EmittedText, Draft string
	// StructuredOutput is the JSON of a round under one of the studio's schemas.
	StructuredOutput string
	Calls            []callSummary
	FinishReason     string
	Err              error

	UsesClientMaxTokens bool
	HasMalformedCall    bool
	RepetitionDetected  bool
	// WasInterrupted is set if the user asked for the answer now.
	WasInterrupted bool

	// Facts is the state of the user's turn after the tool calls.
	Facts grounding.Facts
	// The remaining fields are set only for a turn without tool calls or emitted text.
	ToolNames           string
	Findings            []string
	DraftViolatesFormat bool
	UngroundedNumber    string

	calls []*toolCall
}

// textParser splits the text of a turn into reasoning, answer text and tool calls.
type textParser interface {
	Write(chunk string) repair.Output
	Close() repair.Output
	// IsRepeating reports whether the turn, extended by delta, is in an endless loop.
	IsRepeating(delta llm.Delta) bool
	// FindLateCalls returns the calls that can only be recognised in a complete turn.
	FindLateCalls(text, reasoning string, toolNames []string) (output repair.Output, isFromReasoning bool)
}

type verbatimParser struct{}

func newVerbatimParser([]string, *history) textParser { return verbatimParser{} }

func (verbatimParser) Write(chunk string) repair.Output { return repair.Output{Text: chunk} }
func (verbatimParser) Close() repair.Output             { return repair.Output{} }
func (verbatimParser) IsRepeating(llm.Delta) bool       { return false }

func (verbatimParser) FindLateCalls(string, string, []string) (repair.Output, bool) {
	return repair.Output{}, false
}

type repairingParser struct {
	*repair.Scanner
	detector repair.RepetitionDetector
	history  *history
}

func newRepairingParser(toolNames []string, h *history) textParser {
	return &repairingParser{Scanner: h.newScanner(toolNames), history: h}
}

func (h *history) newScanner(toolNames []string) *repair.Scanner {
	scanner := repair.NewScanner(toolNames, h.isCopiedFromInput)
	// A client that defines tool calls in its own system prompt parses them itself.
	scanner.IsClientSyntax = func(name string) bool {
		return slices.ContainsFunc(h.instructions, func(instruction string) bool { return strings.Contains(instruction, name) })
	}
	return scanner
}

func (p *repairingParser) IsRepeating(delta llm.Delta) bool {
	return p.detector.Add(delta.Reasoning) || p.detector.Add(delta.Text)
}

func (p *repairingParser) FindLateCalls(text, reasoning string, toolNames []string) (repair.Output, bool) {
	if text == "" {
		call, isFound := repair.FindTrailingCall(reasoning, toolNames)
		if isFound {
			return repair.Output{Calls: []repair.Call{call}}, true
		}
		return repair.Output{}, false
	}
	scanner := p.history.newScanner(toolNames)
	start, end := scanner.Write(text), scanner.Close()
	hasMalformedCall := start.HasMalformedCall || end.HasMalformedCall
	return repair.Output{Calls: append(start.Calls, end.Calls...), HasMalformedCall: hasMalformedCall}, false
}

// turnReader turns the deltas of one turn into events, tool calls and a TurnResult.
type turnReader struct {
	config    RoundConfig
	facts     grounding.Facts
	toolNames []string
	// expectsJSON is set if the text is JSON that must not be parsed as a tool call while it streams.
	expectsJSON bool
	// buffersText is Request.BuffersText.
	buffersText bool
	parser      textParser
	events      *emitter
	// dispatch starts or rejects a tool call, and adds it to result.calls.
	dispatch func(chat.ToolCall)

	result                       TurnResult
	reasoning, emitted, buffered strings.Builder
}

// handleDelta processes one delta, and returns false if the caller should stop reading the stream.
func (t *turnReader) handleDelta(delta llm.Delta) bool {
	t.emitReasoning(delta.Reasoning)
	if delta.Text != "" {
		t.applyParserOutput(t.parser.Write(delta.Text))
	}
	for _, call := range delta.Calls {
		t.startCall(call)
	}
	if t.parser.IsRepeating(delta) || len(t.result.calls) >= maxCallsPerTurn {
		t.result.RepetitionDetected = true
		t.events.emitNotices(repetitionNotice)
		return false
	}
	return !t.shouldAbortDraft()
}

var repetitionNotice = event.NewNotice(event.KindNotice, event.CodeRepetition, "The model kept repeating itself, so its turn was stopped.")

func (t *turnReader) shouldAbortDraft() bool {
	size := t.buffered.Len()
	if size <= maxDiscardedBytes || t.config.Mode != modeNativeTools || t.config.IsInduced || len(t.facts.ToolNames) == 0 {
		return false
	}
	isUnread := t.facts.UnreadReference != "" && t.facts.SuccessCount == 0 && t.facts.LastError == ""
	return len(t.result.calls) > 0 || size < 2*maxDiscardedBytes && t.facts.DeniesTools(t.buffered.String()) ||
		isUnread && size > maxUnreadDraftBytes
}

func (t *turnReader) applyParserOutput(output repair.Output) {
	if output.RetractsText {
		// Emitted text cannot be retracted from the consumer, but it is omitted from the history.
		t.emitReasoning(t.emitted.String() + t.buffered.String())
		t.emitted.Reset()
		t.buffered.Reset()
	}
	t.emitReasoning(output.Reasoning)
	t.bufferOrEmitText(output.Text)
	t.dispatchTextCalls(output, event.CodeCallInText, "Recovered a call of %s that the model wrote as text.")
}

func (t *turnReader) dispatchTextCalls(output repair.Output, code event.Code, format string) {
	t.result.HasMalformedCall = t.result.HasMalformedCall || output.HasMalformedCall
	for _, call := range output.Calls {
		if t.config.Mode != modeNoTools {
			t.events.emitNoticef(event.KindRepair, code, format, call.Name)
		}
		t.startCall(chat.ToolCall{Name: call.Name, Arguments: call.Arguments})
	}
}

// startCall first releases the text that introduces the call, unless that text is itself defective.
func (t *turnReader) startCall(call chat.ToolCall) {
	if len(t.result.calls) == 0 && t.config.Mode == modeNativeTools && !t.buffersCompleteTurn() {
		text := t.buffered.String()
		t.buffered.Reset()
		if strings.TrimSpace(text) != "" && !t.facts.IsFalseClaim(text) && !t.facts.DeniesTools(text) {
			t.emitText(text)
		}
	}
	t.dispatch(call)
}

// buffersCompleteTurn reports whether the text is buffered until the turn ends, regardless of its content.
func (t *turnReader) buffersCompleteTurn() bool {
	switch t.config.Mode {
	case modeNativeTools:
		return t.config.CallRequired || t.expectsJSON
	case modeNoTools:
		isVerifiable := t.facts.SuccessCount > 0 || t.facts.LastError != "" || t.facts.Intent.Effect == grounding.EffectChange
		return t.config.Format == formatGuided && isVerifiable
	}
	return true
}

func (t *turnReader) bufferOrEmitText(text string) {
	// Text after a tool call cannot be based on its result.
	followsCall := len(t.result.calls) > 0 && len(t.facts.ToolNames) > 0
	if t.emitted.Len() > 0 && !followsCall {
		t.emitText(text)
		return
	}
	t.buffered.WriteString(text)
	if !followsCall && !t.buffersText {
		t.releaseSafeText()
	}
}

// releaseSafeText emits the buffered text, unless it may still be discarded.
func (t *turnReader) releaseSafeText() {
	prefix := t.buffered.String()
	if !t.buffersCompleteTurn() && strings.TrimSpace(prefix) != "" && !t.facts.MustBuffer(prefix) && !t.mayBeGuidedStep(prefix) {
		t.buffered.Reset()
		t.emitText(prefix)
	}
}

const guidedStepPrefix = `{"thought"`

func (t *turnReader) mayBeGuidedStep(prefix string) bool {
	prefix = strings.TrimSpace(prefix)
	return t.config.Format == formatGuided && (strings.HasPrefix(prefix, guidedStepPrefix) || strings.HasPrefix(guidedStepPrefix, prefix))
}

func (t *turnReader) emitText(text string) {
	startsTurn := t.emitted.Len() == 0
	if startsTurn && (t.reasoning.Len() > 0 || t.events.answer.Len() > 0) {
		text = strings.TrimLeft(text, "\r\n")
	}
	if text != "" {
		t.emitted.WriteString(text)
		t.events.emitText(text, startsTurn)
	}
}

func (t *turnReader) emitReasoning(text string) {
	if text != "" {
		t.reasoning.WriteString(text)
		t.events.emit(&event.Event{Kind: event.KindReasoning, Text: text})
	}
}

// finishTurn runs the parsing and the checks that require the complete turn.
func (t *turnReader) finishTurn() {
	t.applyParserOutput(t.parser.Close())
	if t.buffersText && len(t.result.calls) == 0 {
		t.releaseSafeText()
	}
	text := strings.TrimSpace(t.buffered.String())
	isStructured := t.config.Mode != modeNativeTools && t.config.Mode != modeNoTools
	wasCompleted := t.result.FinishReason != chat.FinishLength && !t.result.RepetitionDetected
	switch {
	case isStructured && strings.HasPrefix(text, "{"):
		t.buffered.Reset()
		t.handleStructuredOutput(text)
	case t.config.Format == formatGuided && strings.HasPrefix(text, guidedStepPrefix):
		// The model generated another guided step instead of the answer.
		t.buffered.Reset()
		gjson.ForEachLine(text, func(step gjson.Result) bool {
			if isFinalAction(step) {
				t.buffered.WriteString(step.Get("call.arguments.text").Str)
			}
			return t.buffered.Len() == 0
		})
	case t.config.Mode == modeNoTools || len(t.result.calls) > 0:
	// A model server that ignores the schema may send a call in any notation.
	case text != "" && t.expectsJSON && !json.Valid([]byte(text)), text == "" && t.emitted.Len() == 0 && wasCompleted:
		output, isFromReasoning := t.parser.FindLateCalls(text, t.reasoning.String(), t.toolNames)
		if isFromReasoning {
			t.dispatchTextCalls(output, event.CodeCallInReasoning, "Recovered a call of %s that the model left in its reasoning.")
		} else {
			t.dispatchTextCalls(output, event.CodeCallInText, "Recovered a call of %s that the model wrote as text.")
		}
	}
}

func (t *turnReader) handleStructuredOutput(text string) {
	if !gjson.Valid(text) {
		t.result.HasMalformedCall = true
		return
	}
	t.result.StructuredOutput = text
	output := gjson.Parse(text)
	t.emitReasoning(output.Get("thought").Str)
	if t.config.Format == formatGuided && isFinalAction(output) {
		t.buffered.WriteString(output.Get("call.arguments.text").Str)
		return
	}
	for _, call := range parseCalls(output) {
		t.dispatch(call)
	}
}

func (t *turnReader) getResult() *TurnResult {
	t.result.Reasoning, t.result.EmittedText = t.reasoning.String(), t.emitted.String()
	t.result.Draft = strings.TrimSpace(t.buffered.String())
	return &t.result
}
