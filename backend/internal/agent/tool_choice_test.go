package agent_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"

	"studio/internal/agent"
	"studio/internal/chat"
	"studio/internal/event"
	"studio/test/modeltest"
)

var weatherTool = chat.ToolDefinition{
	Name:       "weather",
	Parameters: json.RawMessage(`{"type":"object","properties":{"days":{"type":"integer"}},"required":["days"]}`),
}

func TestClientToolCallsAreRepairedAndReturned(t *testing.T) {
	f := newFixture(t)
	request := newRequest("Go.")
	request.ClientTools = []chat.ToolDefinition{weatherTool, {Name: "tag", Description: "Theirs"}}
	mixed := modeltest.Turn{
		Calls: append(callTurn("get_current_time", utcArguments).Calls, modeltest.Call{ID: "1", Name: "Weather", Arguments: `{"days":"3"}`}),
	}
	record := f.run(request, nil, callTurn("weather", "{}"), mixed)

	assert.Equal(t, "tool_calls", record.terminal.Finish)
	assert.Equal(t, listOf("get_current_time"+utcArguments), f.takeCalls())
	assert.Equal(t, `["Theirs"]`, record.requests[0].Get(`tools.#(function.name=="tag")#.function.description`).Raw)
	if calls := record.terminal.ClientCalls; len(calls) != 1 || calls[0].Name != "weather" || calls[0].Arguments != `{"days":3}` ||
		len(calls[0].ID) < 26 {
		t.Errorf("client calls: %+v", calls)
	}
	assert.Equal(t, "12:00", record.terminal.Messages[3].Content)
}

func TestToolChoiceIsEnforced(t *testing.T) {
	f := newFixture(t)
	request := newRequest("Go.")

	request.ToolChoice = agent.ToolChoice{Mode: agent.ChoiceNone}
	record := f.run(request, nil, modeltest.Turn{Text: "Fine.", Calls: callTurn("get_current_time", utcArguments).Calls})
	assert.Empty(t, record.requests[0].Tools())
	assert.Empty(t, f.takeCalls())
	assert.Equal(t, "Fine.", record.text)

	request.ToolChoice = agent.ToolChoice{Mode: agent.ChoiceRequired}
	record = f.run(request, nil, textTurn("I would rather not."), textTurn(`{"calls":[`+timeCall+`]}`), textTurn("Noon."))
	assert.Equal(t, listOf("get_current_time"+utcArguments), f.takeCalls())
	assert.Equal(t, "Noon.", record.text)
	assert.Equal(t, int64(1), record.requests[1].Get("response_format.json_schema.schema.properties.calls.minItems").Int())
	assert.Equal(t, "tool_call_missing", f.run(request, nil, textTurn("No."), textTurn("No."), textTurn("No.")).terminal.Code)

	request.ToolChoice = agent.ToolChoice{Name: "load"}
	record = f.run(request, nil, callTurn("get_current_time", utcArguments), callTurn("load", `{"path":"a"}`), textTurn("Loaded."))
	assert.Equal(t, listOf("load"), record.requests[0].Tools())
	assert.Equal(t, listOf(`load{"path":"a"}`), f.takeCalls())
	assert.Equal(t, "Loaded.", record.text)

	request.ToolChoice = agent.ToolChoice{Name: "absent"}
	assert.Equal(t, "invalid_tool_choice", f.run(request, nil).terminal.Code)

	request.ToolChoice, request.SingleCall = agent.ToolChoice{}, true
	f.run(request, nil, textTurn(timeCall+"\n"+`{"name":"load","arguments":{"path":"a"}}`), textTurn("Noon."))
	assert.Equal(t, listOf("get_current_time"+utcArguments), f.takeCalls())
}

func TestToolsRunBeforeTheFormattedAnswer(t *testing.T) {
	f := newFixture(t)
	request := newRequest("Go.")
	request.ResponseFormat = json.RawMessage(
		`{"type":"json_schema","json_schema":{"name":"a","schema":{"type":"object","required":["name"]}}}`,
	)

	record := f.run(request, nil, textTurn("One moment. <tool_call>"+timeCall), textTurn("It is noon."), textTurn(`{"name":"noon"}`))
	assert.Equal(t, listOf("get_current_time"+utcArguments), f.takeCalls())
	assert.Equal(t, `{"name":"noon"}`, record.text)
	assert.False(t, record.requests[1].Get("response_format").Exists())
	assert.Empty(t, record.requests[2].Tools())
	assert.Equal(t, string(request.ResponseFormat), record.requests[2].Get("response_format").Raw)

	record = f.run(request, nil, textTurn(timeCall))
	assert.Empty(t, f.takeCalls())
	assert.Equal(t, timeCall, record.text)
	assert.Len(t, record.requests, 1)
}

func TestAModelWithoutToolSupportStillUsesThem(t *testing.T) {
	script := listOf(textTurn(`{"calls":[`+timeCall+`]}`), textTurn(`{"calls":[]}`), modeltest.Turn{Text: "It is noon.", Barrier: "rest"})
	check := func(t *testing.T, f *fixture, script []modeltest.Turn) {
		record := f.run(newRequest("Go."), func(e *event.Event) {
			if e.Text == "It " {
				f.Model.ReleaseBarrier("rest")
			}
		}, script...)
		assert.Equal(t, listOf("get_current_time"+utcArguments), f.takeCalls())
		assert.Equal(t, "It is noon.", record.text)
		assert.Equal(t, listOf("tools_in_prompt"), record.getCodes())
		choosing, answering := record.requests[len(record.requests)-2], record.requests[len(record.requests)-1]
		assert.Contains(t, choosing.Get("messages.0.content").Str, "get_current_time")
		assert.Contains(t, choosing.Get("messages.0.content").Str, "timezone")
		assert.Contains(t, choosing.Get("response_format").Raw, `"enum":["get_current_time"]`)
		assert.Equal(t, `[["system","user","assistant","user"]]`, answering.Get("[messages.#.role,tools,response_format]").Raw)
		assert.Contains(t, answering.Last(), "12:00")
	}
	t.Run("known from its capabilities", func(t *testing.T) {
		f := newFixture(t)
		f.setModel(8192, "completion")
		check(t, f, script)
	})
	t.Run("known from a refusal", func(t *testing.T) {
		check(t, newFixture(t), append(listOf(modeltest.Turn{Status: 400, Error: "m does not support tools"}), script...))
	})
}
