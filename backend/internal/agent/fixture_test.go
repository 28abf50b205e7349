package agent_test

import (
	"context"
	"encoding/json"
	"maps"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"studio/internal/agent"
	"studio/internal/chat"
	"studio/internal/event"
	"studio/test/modeltest"
	"studio/test/studiotest"
)

const (
	timeCall     = `{"name":"get_current_time","arguments":{"timezone":"UTC"}}`
	utcArguments = `{"timezone":"UTC"}`
	// runTimeout fails a run that blocks on an input request to which the test never responds.
	runTimeout = time.Minute
)

var (
	textTurn = modeltest.TextResponse
	callTurn = modeltest.ToolCallResponse
)

// fixture is a studio with a real MCP server named "lab" that records its calls.
type fixture struct {
	*studiotest.Studio
	t *testing.T

	mu            sync.Mutex
	receivedCalls []string
}

type toolHandler = func(context.Context, mcp.CallToolRequest) *mcp.CallToolResult

type testTool struct {
	name, description, schema string
	writes                    bool
	handler                   toolHandler
}

func newTextHandler(text string) toolHandler {
	return func(context.Context, mcp.CallToolRequest) *mcp.CallToolResult { return mcp.NewToolResultText(text) }
}

func newBasicTools() []testTool {
	return []testTool{
		{
			name: "get_current_time", handler: newTextHandler("12:00"),
			schema: `{"type":"object","properties":{"timezone":{"type":"string"}},"required":["timezone"]}`,
		},
		{
			name: "load", handler: newTextHandler("loaded"),
			schema: `{"type":"object","properties":{"path":{"type":"string"},"max_length":{"type":"integer","maximum":9000},` +
				`"raw":{"type":"boolean"}},"required":["path"]}`,
		},
		{
			name: "tag", handler: newTextHandler(""),
			schema: `{"type":"object","properties":{"labels":{"type":"array","items":{"type":"string"}}},"required":["labels"]}`,
		},
	}
}

func newFixture(t *testing.T, extraTools ...testTool) *fixture {
	return newFixtureWithServer(t, append(newBasicTools(), extraTools...), nil, "lab")
}

// newFixtureWithServer serves tools under the catalog entry labEntry, and enables only enabledServers.
func newFixtureWithServer(t *testing.T, tools []testTool, labEntry studiotest.Server, enabledServers ...string) *fixture {
	t.Parallel()
	f, mcpServer := &fixture{t: t}, server.NewMCPServer("lab", "1")
	for _, tool := range tools {
		if tool.schema == "" {
			tool.schema = `{"type":"object"}`
		}
		definition := mcp.NewToolWithRawSchema(tool.name, tool.description, json.RawMessage(tool.schema))
		definition.Annotations.ReadOnlyHint = new(!tool.writes)
		mcpServer.AddTool(definition, func(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			arguments, _ := json.Marshal(request.GetArguments())
			f.mu.Lock()
			f.receivedCalls = append(f.receivedCalls, tool.name+string(arguments))
			f.mu.Unlock()
			return tool.handler(ctx, request), nil
		})
	}
	listener := httptest.NewServer(server.NewStreamableHTTPServer(mcpServer))
	t.Cleanup(listener.Close)
	entry := studiotest.Server{"url": listener.URL}
	maps.Copy(entry, labEntry)
	f.Studio = studiotest.Start(t, studiotest.WithServer("lab", entry),
		studiotest.WithServer("compute", studiotest.Server{"command": "studio", "args": listOf("mcp", "compute")}),
		studiotest.WithServer("fetch", studiotest.Server{"command": "studio", "args": listOf("mcp", "fetch")}),
		studiotest.WithOnlyServers(enabledServers...))
	require.NoError(t, f.MCPHost.WaitForStartup(t.Context()))
	return f
}

func (f *fixture) setModel(contextLength int, capabilities ...string) {
	f.Model.SetModels(modeltest.Model{Name: modeltest.DefaultModel, Capabilities: capabilities, Window: contextLength})
}

func (f *fixture) replaceAgent(options agent.Options) {
	options.Model = modeltest.DefaultModel
	f.Agent = agent.New(f.Models, f.MCPHost, options)
}

// takeCalls returns, sorted, the calls that the server has received since the last takeCalls.
func (f *fixture) takeCalls() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	calls := f.receivedCalls
	f.receivedCalls = nil
	slices.Sort(calls)
	return calls
}

// runRecord contains the events and the model requests of one run.
type runRecord struct {
	events          []*event.Event
	terminal        *event.Event
	text, reasoning string
	requests        []modeltest.Request
}

func newUserMessage(text string) chat.Message {
	return chat.Message{Role: chat.RoleUser, Content: text}
}

func newRequest(text string) agent.Request {
	return agent.Request{Messages: []chat.Message{newUserMessage(text)}}
}

func newInteractiveRequest(text string) agent.Request {
	request := newRequest(text)
	request.Interactive = true
	return request
}

func (f *fixture) runTurns(turns ...modeltest.Turn) runRecord {
	return f.run(newRequest("Go."), nil, turns...)
}

// run scripts the model with turns, and calls onEvent for each event.
func (f *fixture) run(request agent.Request, onEvent func(*event.Event), turns ...modeltest.Turn) runRecord {
	f.t.Helper()
	f.Model.SetResponses(turns...)
	return recordRun(f.t.Context(), f.t, f.Agent, request, onEvent)
}

func recordRun(ctx context.Context, t *testing.T, a *agent.Agent, request agent.Request, onEvent func(*event.Event)) (record runRecord) {
	t.Helper()
	ctx, cancel := context.WithTimeout(ctx, runTimeout)
	defer cancel()
	for e := range a.Run(ctx, request) {
		assert.False(t, record.terminal != nil && record.terminal.IsTerminal(), "%s follows the terminal event", e.Kind)
		record.events, record.terminal = append(record.events, e), e
		switch e.Kind {
		case event.KindText:
			record.text += e.Text
		case event.KindReasoning:
			record.reasoning += e.Text
		case event.KindRound:
			record.requests = append(record.requests, modeltest.Request{Body: e.Body})
		}
		if onEvent != nil {
			onEvent(e)
		}
	}
	assert.True(t, record.terminal.IsTerminal(), "the run ended with %s", record.terminal.Kind)
	assert.NotErrorIs(t, ctx.Err(), context.DeadlineExceeded)
	return record
}

// getCodes returns the trace codes of the run.
func (r runRecord) getCodes() (codes []string) {
	for _, e := range r.events {
		if e.Kind == event.KindRepair || e.Kind == event.KindNotice || e.Kind == event.KindContext {
			codes = append(codes, e.Code)
		}
	}
	return codes
}

func (r runRecord) filterEvents(kind event.Kind) []*event.Event {
	return slices.DeleteFunc(slices.Clone(r.events), func(e *event.Event) bool { return e.Kind != kind })
}

func newInputResponder(t *testing.T, response event.InputResponse) func(*event.Event) {
	return func(e *event.Event) {
		if e.Kind == event.KindQuestion {
			assert.NoError(t, e.Question.Reply(response))
		}
	}
}

func listOf[T any](items ...T) []T { return items }
