package agent

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"studio/internal/chat"
)

// In modeConstrainedJSON the model lists its tool calls under a schema that the
// model server enforces. An empty list means that it is ready to answer, which
// it does in a separate round, so that the answer streams.

// maxListedCalls is the maximum number of tool calls in one constrained response.
const maxListedCalls = 8

func describeTools(tools []*tool) string {
	var text strings.Builder
	text.WriteString("Tools:")
	for _, t := range tools {
		text.WriteString("\n" + describeTool(t))
	}
	return text.String()
}

func describeTool(t *tool) string {
	return fmt.Sprintf("- %s: %s Arguments: %s", t.name(), t.compact.Description, t.compact.Parameters)
}

// getCallListInstruction names the more likely reply first, because a small model copies it.
func getCallListInstruction(isCallRequired, hasResults bool) string {
	const example = `{"calls": [{"name": "tool_name", "arguments": {"argument_name": "value"}}]}`
	switch {
	case isCallRequired:
		return "Reply with the tool calls to make now, as " + example + "."
	case hasResults:
		return `If the results answer the question, reply {"calls": []}. If you still need a tool, reply ` + example + "."
	}
	return "Reply with the tool calls to make now, as " + example + `, or with {"calls": []} if you can answer without another.`
}

// buildCallSchema is written as text because grammars keep the order of
// properties, and the name must precede the arguments.
func buildCallSchema(name string, parameters []byte) string {
	return fmt.Sprintf(`{"type":"object","properties":{"name":{"enum":[%s]},"arguments":%s},"required":["name","arguments"]}`,
		gjson.AppendJSONString(nil, name), parameters)
}

func buildResponseFormat(name, schema string) json.RawMessage {
	return json.RawMessage(`{"type":"json_schema","json_schema":{"name":"` + name + `","schema":` + schema + `}}`)
}

func buildCallListFormat(tools []*tool, isCallRequired, isSingleCall bool) json.RawMessage {
	choices := make([]string, len(tools))
	for i, t := range tools {
		choices[i] = buildCallSchema(t.name(), t.compact.Parameters)
	}
	minItems, maxItems, items := 0, maxListedCalls, `{"anyOf":[`+strings.Join(choices, ",")+`]}`
	if isCallRequired {
		minItems = 1
	}
	if isSingleCall {
		maxItems = 1
	}
	if len(tools) == 0 {
		maxItems, items = 0, `{"type":"object"}`
	}
	return buildResponseFormat("calls", fmt.Sprintf(
		`{"type":"object","properties":{"calls":{"type":"array","minItems":%d,"maxItems":%d,"items":%s}},"required":["calls"]}`,
		minItems, maxItems, items))
}

// parseCalls returns the tool calls in the JSON output of a constrained or guided round.
func parseCalls(output gjson.Result) (calls []chat.ToolCall) {
	list := output
	for _, key := range []string{"calls", "call"} {
		if output.Get(key).Exists() {
			list = output.Get(key)
		}
	}
	for _, item := range list.Array() {
		name := item.Get("name").Str
		if name != "" {
			calls = append(calls, chat.ToolCall{Name: name, Arguments: item.Get("arguments").Raw})
		}
	}
	return calls
}

func renderCallList(message chat.Message) string {
	calls := make([]string, len(message.ToolCalls))
	for i, call := range message.ToolCalls {
		calls[i] = fmt.Sprintf(`{"name":%s,"arguments":%s}`, gjson.AppendJSONString(nil, call.Name), call.ArgumentsObject())
	}
	return strings.TrimSpace(message.Content + "\n" + `{"calls":[` + strings.Join(calls, ",") + "]}")
}
