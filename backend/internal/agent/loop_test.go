package agent_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"studio/internal/agent"
	"studio/internal/apperr"
	"studio/internal/event"
	"studio/internal/llm"
	"studio/test/modeltest"
	"studio/test/studiotest"
)

func TestARunCallsToolsAndAnswers(t *testing.T) {
	f := newFixture(t)
	first := modeltest.Turn{
		Reasoning:    "A clock.",
		Text:         "Let me look.",
		Calls:        callTurn("get_current_time", utcArguments).Calls,
		PromptTokens: 10,
	}
	record := f.runTurns(first, modeltest.Turn{Text: "It is noon.", PromptTokens: 20})

	assert.Equal(t, "Let me look.\n\nIt is noon.", record.text)
	assert.Equal(t, "A clock.", record.reasoning)
	assert.Equal(t, "stop", record.terminal.Finish)
	assert.Equal(t, 30, record.terminal.Usage.PromptTokens)
	assert.Len(t, record.terminal.Messages, 3)
	second := record.requests[1]
	assert.Equal(t, "12:00", second.Last())
	assert.Equal(t, second.Get("messages.2.tool_calls.0.id").String(), second.Get("messages.3.tool_call_id").String())
	assert.Equal(t, "A clock.", second.Get("messages.2.reasoning").String())
	assert.Equal(t, record.requests[0].Get("tools").Raw, second.Get("tools").Raw)
	assert.Contains(t, second.Get("messages").Raw, strings.TrimSuffix(record.requests[0].Get("messages").Raw, "]"))
}

func TestWithoutToolsThePromptIsUnchanged(t *testing.T) {
	f := newFixture(t)
	request := newRequest("Hi")
	request.Servers, request.Sampling = []string{}, llm.GenerationOptions{Temperature: new(0.0), MaxTokens: 7, ReasoningEffort: "minimal"}
	sent := f.run(request, nil, textTurn("Hello")).requests[0]
	assert.Equal(t, `[{"role":"user","content":"Hi"}]`, sent.Get("messages").Raw)
	assert.Equal(t, `[0,7,"low"]`, sent.Get("[temperature,max_tokens,reasoning_effort,tools]").Raw)
}

func TestCallsStartImmediatelyAndRunConcurrently(t *testing.T) {
	var both sync.WaitGroup
	both.Add(2)
	f := newFixture(t, testTool{name: "meet", handler: func(_ context.Context, request mcp.CallToolRequest) *mcp.CallToolResult {
		both.Done()
		both.Wait()
		return mcp.NewToolResultText(request.GetString("who", ""))
	}})
	// The model's stream blocks until the MCP server has received the first tool call.
	go func() {
		studiotest.WaitUntil(t, "the first call", func() bool { return len(f.takeCalls()) > 0 })
		f.Model.ReleaseBarrier("second")
	}()
	record := f.runTurns(
		modeltest.Turn{
			Barrier: "second",
			Calls:   []modeltest.Call{{Name: "meet", Arguments: `{"who":"a"}`}, {Name: "meet", Arguments: `{"who":"b"}`}},
		},
		textTurn("Met."),
	)
	assert.Equal(t, `["a","b"]`, record.requests[1].Get(`messages.#(role=="tool")#.content`).Raw)
}

func TestTheRoundAfterTheLastStepHasNoTools(t *testing.T) {
	f := newFixture(t)
	request := newRequest("Go.")
	request.MaxSteps = 2
	record := f.run(request, nil, callTurn("load", `{"path":"1"}`), callTurn("load", `{"path":"2"}`), textTurn("Enough."))
	assert.Empty(t, record.requests[2].Tools())
	assert.Equal(t, []string{"max_steps"}, record.getCodes())
	assert.Equal(t, "Enough.", record.text)

	request.MaxSteps = agent.StepLimit + 1
	assert.Equal(t, "invalid_max_steps", f.run(request, nil).terminal.Code)
}

func TestCancellingStopsTheModelAndTheTool(t *testing.T) {
	started, stopped := make(chan struct{}), make(chan struct{})
	f := newFixture(t, testTool{name: "wait", handler: func(ctx context.Context, _ mcp.CallToolRequest) *mcp.CallToolResult {
		close(started)
		<-ctx.Done()
		close(stopped)
		return mcp.NewToolResultText("late")
	}})
	ctx, cancel := context.WithCancel(t.Context())
	go func() { <-started; cancel() }()
	f.Model.SetResponses(callTurn("wait", "{}"))
	record := recordRun(ctx, t, f.Agent, newRequest("Go."), nil)
	<-stopped
	assert.Equal(t, event.CodeCancelled, record.terminal.Code)
	assert.Len(t, record.requests, 1)
	assert.Equal(t, "tool", record.terminal.Messages[1].Role)

	f.Model.SetResponses(modeltest.Turn{Text: "and on", Hang: true})
	for e := range f.Agent.Run(t.Context(), newRequest("Go.")) {
		if e.Kind == event.KindText {
			break
		}
	}
	studiotest.WaitUntil(t, "the model to stop", func() bool { return f.Model.Active.Load() == 0 })
	running, _ := f.Agent.RunCounts()
	assert.Equal(t, 0, running)
}

func TestErrorMessagesIncludeAdvice(t *testing.T) {
	f := newFixture(t)
	request := newRequest("Go.")
	request.Model = "absent:1b"
	assert.Contains(t, f.run(request, nil).terminal.Summary, "ollama pull absent:1b")

	request = newRequest("Go.")
	request.Servers = []string{"nowhere"}
	assert.Equal(t, apperr.Invalid, apperr.From(f.run(request, nil).terminal.Err).Kind)

	request = newRequest("What is this?")
	request.Messages[0].Images = []string{"data:image/png;base64,AAAA"}
	assert.Equal(t, "images_unsupported", f.run(request, nil).terminal.Code)
}

func TestRunsBeyondTheLimitAreQueuedAndThenRejected(t *testing.T) {
	f := newFixture(t)
	limited := agent.New(f.Models, f.MCPHost, agent.Options{Model: modeltest.DefaultModel, MaxRuns: 1})
	f.Model.ScriptPrompt("Go.", modeltest.Turn{Text: "Done now.", Barrier: "go"})
	var runs sync.WaitGroup
	for range 3 {
		runs.Go(func() { assert.Equal(t, "Done now.", recordRun(t.Context(), t, limited, newRequest("Go."), nil).text) })
	}
	studiotest.WaitUntil(t, "a full queue", func() bool { return fmt.Sprint(limited.RunCounts()) == "1 2" })
	assert.Equal(t, apperr.Busy, apperr.From(recordRun(t.Context(), t, limited, newRequest("Go."), nil).terminal.Err).Kind)
	f.Model.ReleaseBarrier("go")
	runs.Wait()
}

func TestImagesAreSentOnlyToVisionModels(t *testing.T) {
	f := newFixture(t, testTool{name: "shot", handler: func(context.Context, mcp.CallToolRequest) *mcp.CallToolResult {
		return &mcp.CallToolResult{Content: []mcp.Content{mcp.NewImageContent("UElYRUxT", "image/png")}}
	}})
	f.Model.SetModels(
		modeltest.Model{Name: "blind", Capabilities: []string{"tools"}, Window: 8192},
		modeltest.Model{Name: "seeing", Capabilities: []string{"tools", "vision"}, Window: 8192},
	)
	request := newRequest("Look.")
	request.Model = "blind"
	if sent := f.run(request, nil, callTurn("shot", "{}"), textTurn("Hm.")).requests[1]; strings.Contains(string(sent.Body), "UElYRUxT") {
		t.Errorf("a model without vision got the image: %s", sent.Body)
	}
	request.Model = "seeing"
	sent := f.run(request, nil, callTurn("shot", "{}"), textTurn("A cat.")).requests[1]
	assert.Equal(t, `["system","user","assistant","tool","user"]`, sent.Get("messages.#.role").Raw)
	assert.Equal(t, "data:image/png;base64,UElYRUxT", sent.Get("messages.4.content.0.image_url.url").String())
}

func TestPreloadLoadsTheModelOnlyWhileIdle(t *testing.T) {
	f := newFixture(t)
	loaded := func() int {
		models, _ := f.Models.ListLoadedModels(t.Context())
		return len(models)
	}
	f.Model.SetModels(
		modeltest.Model{Name: modeltest.DefaultModel, Capabilities: []string{"tools"}, Window: 4096, Unloaded: true},
		modeltest.Model{Name: "other", Capabilities: []string{"tools"}, Window: 4096, Unloaded: true},
	)
	f.Agent.PreloadPrompt(t.Context(), agent.Request{})
	assert.Equal(t, 1, loaded())
	f.run(newRequest("Go."), func(e *event.Event) {
		if e.Kind == event.KindAccepted {
			f.Agent.PreloadPrompt(t.Context(), agent.Request{Model: "other"})
		}
	}, textTurn("Done."))
	assert.Equal(t, 1, loaded())
}

func TestToolEventsAreDeliveredWhileTheModelStreamIsIdle(t *testing.T) {
	f := newFixture(t)
	calls := slices.Concat(callTurn("get_current_time", utcArguments).Calls, callTurn("load", `{"path":"a"}`).Calls)
	record := f.run(newRequest("Go."), func(e *event.Event) {
		if e.Kind == event.KindToolResult && e.Call.Tool == "get_current_time" {
			f.Model.ReleaseBarrier("second")
		}
	}, modeltest.Turn{Calls: calls, Barrier: "second"}, textTurn("Done."))
	assert.Equal(t, "Done.", record.text)
}

func TestRepeatedCallsEndTheLoopUnlessTheModelIsPolling(t *testing.T) {
	var callCount atomic.Int64
	newHandler := func(format string) toolHandler {
		return func(context.Context, mcp.CallToolRequest) *mcp.CallToolResult {
			return mcp.NewToolResultText(fmt.Sprintf(format, callCount.Add(1)))
		}
	}
	f := newFixture(t, testTool{name: "clock", handler: newHandler("12:00:%02d")}, testTool{name: "job", handler: newHandler("%d percent")})
	repeat := func(name string, count int) []modeltest.Turn {
		return append(slices.Repeat(listOf(callTurn(name, "{}")), count), textTurn("Done."))
	}
	assert.Equal(t, listOf("repeated_call"), f.runTurns(repeat("clock", 3)...).getCodes())
	assert.Empty(t, f.runTurns(repeat("job", 5)...).getCodes())
	assert.Empty(t, f.run(newRequest("Check the clock until it is one."), nil, repeat("clock", 5)...).getCodes())
}

func TestOnlyARoundWithoutBufferedOutputHasAGenerationRate(t *testing.T) {
	buffered, streamed := callTurn("load", `{"path":"a"}`), textTurn("The file has four lines.")
	buffered.Reasoning, buffered.GapMS, streamed.GapMS = "I will load the file.", 1, 1
	usageEvents := newFixture(t).runTurns(buffered, streamed).filterEvents(event.KindUsage)
	require.Len(t, usageEvents, 2)
	assert.Greater(t, usageEvents[0].Usage.CompletionTokens, 1)
	assert.Zero(t, usageEvents[0].Usage.TokensPerSecond)
	assert.Positive(t, usageEvents[1].Usage.TokensPerSecond)
}

func TestAnswerNowEndsTheReasoning(t *testing.T) {
	f := newFixture(t)
	f.setModel(8192, "tools", "thinking")
	signal, request := make(chan struct{}, 1), newRequest("Go.")
	request.AnswerNow = signal
	record := f.run(request, func(e *event.Event) {
		if e.Kind == event.KindReasoning {
			signal <- struct{}{}
		}
	}, modeltest.Turn{Reasoning: "Hm", Hang: true}, textTurn("Four."))
	assert.Equal(t, "Four.", record.text)
	assert.Equal(t, "none", record.requests[1].Get("reasoning_effort").Str)
}

func TestReasoningWithoutAnOpeningTagIsRemovedFromABufferedAnswer(t *testing.T) {
	request := newRequest("Go.")
	request.BuffersText = true
	record := newFixture(t).run(request, nil, textTurn("The user asks when.\n</think>\n\nIt ships."))
	assert.Equal(t, "It ships.", record.text)
}

func TestAPanicFailsOnlyItsRun(t *testing.T) {
	f := newFixture(t)
	request := newRequest("Go.")
	request.GetGrants = func(context.Context) (agent.Grants, error) { panic("defect") }
	assert.Equal(t, "internal_error", f.run(request, nil, callTurn("load", `{"path":"a"}`)).terminal.Code)
	assert.Equal(t, "Done.", f.runTurns(textTurn("Done.")).text)
}

func TestModelSystemPromptIsPreservedWithTools(t *testing.T) {
	f := newFixture(t)
	f.Model.SetModels(modeltest.Model{Name: modeltest.DefaultModel, Capabilities: listOf("tools"), Window: 8192, System: "You are a pirate."})
	assert.Contains(t, f.runTurns(textTurn("Arr.")).requests[0].Get("messages.0.content").Str, "You are a pirate.")
}

func TestEnumViolationIsForwardedWhenTheCallIsRepeated(t *testing.T) {
	f := newFixture(
		t,
		testTool{name: "paint", handler: newTextHandler("painted"), schema: `{"type":"object","properties":{"color":{"enum":["red"]}}}`},
	)
	call := callTurn("paint", `{"color":"teal"}`)
	f.runTurns(call, call, textTurn("Done."))
	assert.Equal(t, listOf(`paint{"color":"teal"}`), f.takeCalls())
}

func TestAServersErrorNamesTheEmptyArguments(t *testing.T) {
	f := newFixture(t, testTool{name: "rooms", handler: func(context.Context, mcp.CallToolRequest) *mcp.CallToolResult {
		return mcp.NewToolResultError("failed")
	}})
	assert.Contains(t, f.runTurns(callTurn("rooms", `{"storey":""}`), textTurn("Done.")).requests[1].Last(), "empty: storey")
}
