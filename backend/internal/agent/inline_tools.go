package agent

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"studio/internal/chat"
	"studio/internal/event"
)

// Chat templates render the request's tools before its messages, so a change of the tools invalidates the cached
// history. A tool that a conversation needs late is therefore defined inline, in the message that needs it. The model
// calls it through a proxy tool, because a model server discards the call of a name that is not among the request's tools.

const (
	proxyToolName = "call_tool"
	inlineHeader  = "More tools, which you call through " + proxyToolName + ":"
)

// The parameters are not named "name" and "arguments", which model servers parse as the call itself.
var getProxyTool = sync.OnceValue(func() *tool {
	rejectCall := func(*run, string) (chat.ToolResult, []chat.Citation) {
		return newErrorResult("Set tool to the name of the tool to call."), nil
	}
	return newBuiltinTool(proxyToolName, "Call a tool that a message lists under \"More tools\".", rejectCall,
		`{"type":"object","properties":{"tool":{"type":"string"},"input":{"type":"object","description":"Its arguments"}},`+
			`"required":["tool","input"]}`)
})

// enableInlineTools makes the proxy tool callable, unless another tool has its name. The tools that are visible at this
// point stay in the request's tools.
func (s *toolset) enableInlineTools() {
	if s.find(proxyToolName) != nil {
		return
	}
	s.register(getProxyTool())
	s.definitionIndices = map[*tool]int{}
	for _, t := range s.visible {
		s.definitionIndices[t] = 0
	}
}

// addInlineTool makes t visible, and defines it in the message at messageIndex if inline tools are enabled.
func (s *toolset) addInlineTool(t *tool, messageIndex int) {
	if s.definitionIndices != nil && !slices.Contains(s.visible, t) {
		s.definitionIndices[t] = messageIndex
	}
	s.addVisibleTool(t)
}

// modelAcceptsInlineTools is false for a model that has had difficulty with tools.
func (r *run) modelAcceptsInlineTools() bool {
	model := r.window.model
	return !r.agent.options.ModelStats.guidance.needsGuidance(model) && !r.agent.modelsWithoutInlineTools.Contains(model)
}

// allowsInlineTools is false for every round that corrects or constrains the model.
func (r *run) allowsInlineTools(config RoundConfig) bool {
	isOrdinaryRound := config.Mode == modeNativeTools && config.Format == formatNative &&
		config.Instruction == "" && !config.CallRequired && !config.IsInduced
	return r.tools.definitionIndices != nil && isOrdinaryRound && r.modelAcceptsInlineTools()
}

// inlineLateTools moves the definitions of the late tools from input.visibleTools into input.messages, and reports whether there are any.
// droppedCount is the number of messages that input.messages omits. A tool whose message is among them stays in the request's tools.
func (s *toolset) inlineLateTools(input *requestInput, droppedCount int) bool {
	messages := slices.Clone(input.messages)
	var declared []*tool
	definitions, isInline, hasServer := map[int]string{}, map[string]bool{}, map[string]bool{}
	for _, t := range s.visible {
		// A truncation notice tells the model to call the built-in read tool directly.
		if t.mcp == nil {
			declared = append(declared, t)
			continue
		}
		isFirstOfServer := !hasServer[t.mcp.Server]
		hasServer[t.mcp.Server] = true
		index := s.assignDefinitionIndex(t, droppedCount+len(messages)-1) - droppedCount
		if index <= 0 {
			declared = append(declared, t)
			continue
		}
		definitions[index], isInline[t.name()] = cmp.Or(definitions[index], inlineHeader)+"\n"+describeTool(t), true
		// The system prompt precedes the history too.
		instructions := input.context.serverInstructions[t.mcp.Server]
		if isFirstOfServer && instructions != "" {
			input.context.omitServerInstructions(t.mcp.Server)
			definitions[index] = instructions + "\n" + definitions[index]
		}
	}
	for i := range messages {
		message := &messages[i]
		message.ToolCalls = wrapInlineCalls(message.ToolCalls, isInline)
		if message.Role == chat.RoleUser {
			message.Content = joinParagraphs(definitions[i], message.Content)
		} else {
			message.Content = joinParagraphs(message.Content, definitions[i])
		}
	}
	declared = append(declared, getProxyTool())
	input.visibleTools, input.messages = declared, messages
	return len(isInline) > 0
}

// assignDefinitionIndex returns the index of the message that defines t. It is lastIndex for a tool that has just become visible.
func (s *toolset) assignDefinitionIndex(t *tool, lastIndex int) int {
	_, isAssigned := s.definitionIndices[t]
	if !isAssigned {
		s.definitionIndices[t] = lastIndex
	}
	return s.definitionIndices[t]
}

// wrapInlineCalls returns calls in the form in which the model made them. The history contains the unwrapped form.
func wrapInlineCalls(calls []chat.ToolCall, isInline map[string]bool) []chat.ToolCall {
	calls = slices.Clone(calls)
	for i, call := range calls {
		if isInline[call.Name] {
			calls[i].Name = proxyToolName
			calls[i].Arguments = fmt.Sprintf(`{"tool":%s,"input":%s}`, gjson.AppendJSONString(nil, call.Name), call.ArgumentsObject())
		}
	}
	return calls
}

// unwrapProxyCall replaces a call of the proxy tool by the call that it contains, so that every later check applies to that call.
func unwrapProxyCall(call *toolCall, scope *callScope) (string, []*event.Notice) {
	name := gjson.Get(call.Arguments, "tool").Str
	if scope.tools.find(call.Name) != getProxyTool() || strings.TrimSpace(name) == "" || !isJSONObject(call.Arguments) {
		return "", nil
	}
	input := gjson.Get(call.Arguments, "input")
	// Str is set if the model has encoded the object as a string.
	call.Name, call.Arguments = name, cmp.Or(input.Str, input.Raw, "{}")
	return "", nil
}

// disableInlineToolsAfter reports whether the round of turn must be repeated with every tool in the request's tools.
// An empty turn is the symptom of a direct call of an inline tool, which the model server has discarded.
func (r *run) disableInlineToolsAfter(built *builtRound, turn *TurnResult) bool {
	if !built.hasInlineTools || !isEmptyTurn(turn) || len(turn.calls) > 0 || turn.Err != nil || turn.FinishReason != chat.FinishStop {
		return false
	}
	r.agent.modelsWithoutInlineTools.Add(r.window.model, struct{}{})
	r.events.emitNoticef(event.KindRepair, event.CodeEmptyTurn,
		"The model's turn was empty, so it is asked again with every tool defined at the start of the prompt.")
	return true
}
