package agent

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"studio/internal/chat"
	"studio/internal/grounding"
)

const (
	// maxReminderBytes is the length of the longest user message that is repeated after each result.
	maxReminderBytes = 400
	maxRepeatedRows  = 3
)

// renderGuidedHistory rewrites tool calls in the JSON output format of a guided step, and their results as user messages.
// A small model attends to the end of its prompt, so the request is repeated after the results.
func renderGuidedHistory(messages []chat.Message, actionsByCallID map[string]chat.ToolCall) (result []chat.Message) {
	labels, request, reminder := map[string]string{}, "", ""
	for index, message := range messages {
		switch {
		case message.Role == chat.RoleTool:
			result = addUserText(result, renderGuidedResult(labels[message.ToolCallID], message.Content, request))
			if reminder != "" && (index == len(messages)-1 || messages[index+1].Role != chat.RoleTool) {
				result = addUserText(result, reminder)
			}
			continue
		case message.Role == chat.RoleUser && len(message.Content) <= maxReminderBytes:
			request, reminder = message.Content, "(My request was: "+message.Content+")"
		case message.Role == chat.RoleUser:
			request, reminder = "", ""
		case message.ToolCalls != nil:
			calls := restoreActions(message.ToolCalls, actionsByCallID)
			steps := make([]string, len(calls))
			for i, call := range calls {
				labels[call.ID], steps[i] = getCallLabel(call), renderGuidedStep(call, message.Reasoning)
			}
			message.Content, message.Reasoning, message.ToolCalls = strings.Join(steps, "\n"), "", nil
		}
		result = append(result, message)
	}
	return result
}

// omitRepeatedCalls removes the rejected repeats at the end of messages. A small model would answer with their correction.
func omitRepeatedCalls(messages []chat.Message) []chat.Message {
	for len(messages) > 2 {
		call, result := messages[len(messages)-2], messages[len(messages)-1]
		if len(call.ToolCalls) != 1 || !strings.HasSuffix(result.Content, repeatedCallCorrection) {
			break
		}
		messages = messages[:len(messages)-2]
	}
	return messages
}

// renderGuidedResult repeats the few rows of a table that request mentions, because a small model mixes in other rows.
func renderGuidedResult(label, content, request string) string {
	text := "Result of " + label + ":\n" + strings.TrimRight(content, "\n")
	if content == "[]" {
		return text + " (nothing was found)"
	}
	if grounding.IsTableFile(label) {
		rows := grounding.ListMentionedRows(content, request)
		if len(rows) > 0 && len(rows) <= maxRepeatedRows {
			return text + "\n\nThe request mentions only: " + strings.Join(rows, " | ")
		}
	}
	return text
}

// restoreActions returns calls with each expanded action replaced by what the model wrote. The model would otherwise
// imitate the expansion.
func restoreActions(calls []chat.ToolCall, actionsByCallID map[string]chat.ToolCall) []chat.ToolCall {
	calls = slices.Clone(calls)
	for i, call := range calls {
		action, isExpanded := actionsByCallID[call.ID]
		if isExpanded {
			calls[i].Name, calls[i].Arguments = action.Name, action.Arguments
		}
	}
	return calls
}

// getCallLabel returns the tool's name, followed by the base name of its path if it has only one.
func getCallLabel(call chat.ToolCall) string {
	paths := grounding.ListPaths(call.Arguments)
	if len(paths) != 1 {
		return call.Name
	}
	return call.Name + " " + path.Base(paths[0])
}

func renderGuidedStep(call chat.ToolCall, reasoning string) string {
	// The default does not name the tool, because a model imitates that with arbitrary tools.
	thought := cmp.Or(summarizeText(reasoning, maxThoughtLength), "First I look at the data that the request is about.")
	return fmt.Sprintf(`{"thought": %s, "call": {"name": %s, "arguments": %s}}`,
		gjson.AppendJSONString(nil, thought), gjson.AppendJSONString(nil, call.Name), call.ArgumentsObject())
}
