package agent_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"studio/internal/agent"
	"studio/internal/chat"
	"studio/internal/event"
	"studio/test/modeltest"
)

// conversation sends each question with the messages of the earlier runs.
type conversation struct {
	*fixture
	request agent.Request
}

func (c *conversation) ask(question string, turns ...modeltest.Turn) runRecord {
	c.request.Messages = append(c.request.Messages, newUserMessage(question))
	record := c.run(c.request, nil, turns...)
	c.request.Messages = slices.Concat(c.request.Messages, record.terminal.Messages)
	return record
}

// newTwoTopicConversation returns a conversation whose selection has been extended once, and its last request.
func newTwoTopicConversation(t *testing.T, extraTools ...testTool) (*conversation, modeltest.Request) {
	c := &conversation{fixture: newFixtureWithServer(t, append(newLargeCatalog(), extraTools...), nil, "lab", "time")}
	first := c.ask("What about my old invoices and customers, tickets and albums?", textTurn("Fine.")).requests[0]
	require.NotContains(t, first.Tools(), "call_tool")
	second := c.ask("And my playlists?", textTurn("Fine.")).requests[0]
	require.Subset(t, second.Tools(), listOf("list_playlist", "call_tool"))
	return c, second
}

func assertExtendsPrompt(t *testing.T, previous, next modeltest.Request) {
	t.Helper()
	assert.Equal(t, previous.Get("tools").Raw, next.Get("tools").Raw)
	prefix := strings.TrimSuffix(previous.Get("messages").Raw, "]")
	assert.Equal(t, prefix, next.Get("messages").Raw[:len(prefix)])
}

func TestALateToolExtendsThePromptAndRunsUnderItsOwnName(t *testing.T) {
	c, previous := newTwoTopicConversation(t)
	const proxyArguments = `{"tool":"list_sensor","input":{"limit":2}}`
	third := c.ask("And my sensors?", callTurn("call_tool", proxyArguments), textTurn("Fine."))

	assertExtendsPrompt(t, previous, third.requests[0])
	assert.Contains(t, third.requests[0].Last(), "- list_sensor: ")
	assert.Equal(t, listOf(`list_sensor{"limit":2}`), c.takeCalls())
	assert.Equal(t, "list_sensor", third.filterEvents(event.KindToolCall)[0].Call.Tool)
	assert.Equal(t, "list_sensor", third.terminal.Messages[0].ToolCalls[0].Name)
	assertExtendsPrompt(t, third.requests[0], third.requests[1])
	assert.JSONEq(t, proxyArguments, third.requests[1].Get("messages|@reverse|1.tool_calls.0.function.arguments").Str)
	assertExtendsPrompt(t, third.requests[1], c.ask("Thanks.", textTurn("Fine.")).requests[0])
	assert.NotContains(t, c.request.Messages[4].Content, "list_sensor")
}

func TestAFoundToolAndItsServerInstructionsExtendThePrompt(t *testing.T) {
	c, previous := newTwoTopicConversation(t)
	third := c.ask("Go on.", callTurn("find_tools", `{"query":"list_sensor"}`),
		callTurn("call_tool", `{"tool":"list_sensor","input":"{}"}`), textTurn("Fine."))
	assertExtendsPrompt(t, previous, third.requests[1])
	assert.Contains(t, third.requests[1].Last(), "- list_sensor: ")
	assertExtendsPrompt(t, third.requests[1], third.requests[2])
	assert.Equal(t, listOf("list_sensor{}"), c.takeCalls())

	fourth := c.ask("What is the current time in Tokyo?", textTurn("Noon.")).requests[0]
	assert.Equal(t, previous.Get("messages.0").Raw, fourth.Get("messages.0").Raw)
	assert.Contains(t, fourth.Last(), "Time MCP: ")
}

func TestAProxyCallCannotBypassTheChecksOfADirectCall(t *testing.T) {
	c, _ := newTwoTopicConversation(t, testTool{name: "erase_sensor", writes: true, handler: newTextHandler("ok")})
	for arguments, expected := range map[string]string{
		`{"tool":"erase_sensor","input":{}}`: "needs the user's approval",
		`{"tool":"missing","input":{}}`:      "There is no tool",
		`{"tool":"list_sensor","input":[1]}`: "did not run",
		`{"tool":"","input":{}}`:             "Set tool",
	} {
		assert.Contains(t, c.ask("And my sensors?", callTurn("call_tool", arguments), textTurn("Fine.")).requests[1].Last(), expected)
	}
	assert.Empty(t, c.takeCalls())
}

func TestAnEmptyTurnMovesLateToolsIntoTheRequestsTools(t *testing.T) {
	c, _ := newTwoTopicConversation(t)
	third := c.ask("And my sensors?", textTurn(""), callTurn("list_sensor", "{}"), textTurn("Fine."))
	assert.Contains(t, third.requests[1].Tools(), "list_sensor")
	assert.Equal(t, "And my sensors?", third.requests[1].Last())
	assert.Equal(t, listOf("list_sensor{}"), c.takeCalls())
	assert.Contains(t, c.ask("And my printers?", textTurn("Fine.")).requests[0].Tools(), "list_printer")
}

func TestALateToolOutlivesItsOmittedMessage(t *testing.T) {
	c, _ := newTwoTopicConversation(t)
	c.ask("And my sensors?", textTurn("Fine."))
	c.setModel(8192, "tools")
	for range 10 {
		c.request.Messages = append(c.request.Messages,
			newUserMessage("Go on."), chat.Message{Role: chat.RoleAssistant, Content: strings.Repeat("So it was. ", 200)})
	}
	last := c.ask("And my printers?", textTurn("Fine.")).requests[0]
	require.NotContains(t, string(last.Body), "And my sensors?")
	assert.Contains(t, last.Tools(), "list_sensor")
	assert.Contains(t, last.Last(), "- list_printer: ")
}
