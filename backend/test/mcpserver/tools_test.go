package mcpserver

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"studio/test/modeltest"
	"studio/test/studiotest"
)

func TestTheModelReceivesOnlyTheCallersMessages(t *testing.T) {
	t.Parallel()
	s := newStdioTarget(t)
	s.connect(nil).requireSuccess("generate", object{"prompt": "Hi", "system": "Be brief"})
	studiotest.AssertJSON(t, s.model.Requests()[0].Get("@this").Raw, map[string]string{
		"messages": `[{"role":"system","content":"Be brief"},{"role":"user","content":"Hi"}]`, "tools": "",
	})
	assert.NoFileExists(t, filepath.Join(s.dataDirectory, "studio.db"), "a call without a session needs no database")
}

func TestErrorMessagesStateTheCause(t *testing.T) {
	t.Parallel()
	s := newStdioTarget(t, "ASK_OLLAMA_MODEL=absent:1b")
	s.model.SetModels(modeltest.Model{Name: "small", Capabilities: []string{"completion"}, Window: 4096, Unloaded: true})
	client, long := s.connect(nil), strings.Repeat("a long file to review ", 3000)
	for _, c := range []struct {
		tool      string
		arguments object
		expected  []string
	}{
		{"ask-ollama", object{"prompt": "Hi"}, []string{"ollama pull absent:1b"}},
		{"embed", object{"model": "other", "text": "Hi"}, []string{"ollama pull other"}},
		{"generate", object{"model": "small", "prompt": long}, []string{"needs about", "4096"}},
		{"ask-ollama", object{"prompt": long + long}, []string{"prompt", "100"}},
		{"ask-ollama", object{"prompt": "Hi", "sessionId": "lost"}, []string{`"lost" is unknown`}},
		{"generate", object{}, []string{"prompt"}},
		{"chat", object{"messages": []object{}}, []string{"messages"}},
		{"chat", object{"messages": []object{{"role": "robot", "content": "Hi"}}}, []string{"role"}},
		{"embed", object{"model": "small"}, []string{"text or texts"}},
		{"run_agent", object{"model": "small", "prompt": "Hi", "mcp_servers": []string{"nowhere"}}, []string{"nowhere"}},
	} {
		client.requireFailure(c.tool, c.arguments, c.expected...)
	}
	for _, request := range s.model.Requests() {
		studiotest.AssertJSON(t, request.Get("@this").Raw, map[string]string{"model": "absent:1b"})
	}
}

func TestATruncatedAnswerIsMarked(t *testing.T) {
	t.Parallel()
	s := newStdioTarget(t)
	s.model.SetResponses(modeltest.Turn{Text: "The first half", Finish: "length"})
	output := s.connect(nil).callTool("generate", object{"prompt": "Hi"}).Raw
	assert.Contains(t, output, "incomplete")
	assert.Contains(t, output, `"done_reason":"length"`)
}

func TestPassThroughToolsReturnAnEmptyAnswerUnchanged(t *testing.T) {
	t.Parallel()
	s := newStdioTarget(t)
	s.model.Respond(func(modeltest.Request) modeltest.Turn { return modeltest.Turn{} })
	client := s.connect(nil)
	for name, arguments := range map[string]object{
		"generate": {"prompt": "Hi"}, "ask-ollama": {"prompt": "Hi"}, "chat": {"messages": []object{{"role": "user", "content": "Hi"}}},
	} {
		assert.Equal(t, `""`, client.requireSuccess(name, arguments).Get("response").Raw, name)
	}
	require.Len(t, s.model.Requests(), 3)
	for _, request := range s.model.Requests() {
		assert.JSONEq(t, `[{"role":"user","content":"Hi"}]`, request.Get("messages").Raw)
	}
}

func TestAnExpiredTraceIsPurgedAtStartup(t *testing.T) {
	t.Parallel()
	s := newStdioTarget(t)
	require.NoError(t, os.WriteFile(s.tracePath(), []byte("=== 2026-01-01 12:00:00  generate ===\nprivate"), 0o600))
	s.connect(nil)
	assert.Empty(t, s.readTrace())
}

func TestASessionContinuesInAnotherProcess(t *testing.T) {
	t.Parallel()
	s := newStdioTarget(t)
	s.model.SetResponses(modeltest.Turn{Reasoning: "Note it.", Text: "Hello, Ada."}, modeltest.Turn{Status: 400, Error: "no"})
	first := s.connect(nil)
	id := first.requireSuccess("ask-ollama", object{"prompt": "I am Ada", "sessionId": ""}).Get("sessionId").Str
	first.requireFailure("ask-ollama", object{"prompt": "A turn that fails", "sessionId": id})
	require.NoError(t, first.Close())

	result := s.connect(nil).callTool("ask-ollama", object{"prompt": "Who am I?", "sessionId": id})
	assert.Contains(t, result.Get(textPath).Str, "[Session ID: "+id+"]")
	requests := s.model.Requests()
	studiotest.AssertJSON(t, requests[len(requests)-1].Get("messages").Raw, map[string]string{
		"#.content": `["I am Ada","Hello, Ada.","Who am I?"]`, "#.reasoning": "[]",
	})
	for _, name := range []string{"studio.db", "ollama-mcp-trace.log"} {
		info, err := os.Stat(filepath.Join(s.dataDirectory, name))
		require.NoError(t, err)
		assert.Equal(t, os.FileMode(0o600), info.Mode().Perm(), name)
	}
}

func TestAskFailsAtItsTimeout(t *testing.T) {
	t.Parallel()
	s := newStdioTarget(t, "ASK_OLLAMA_TIMEOUT_MS=50")
	s.model.SetResponses(modeltest.Turn{Text: "Hm", Hang: true})
	s.connect(nil).requireFailure("ask-ollama", object{"prompt": "Hi"}, "ASK_OLLAMA_TIMEOUT_MS")
}

func TestTokensAreWrittenToTheTraceFileBeforeTheCallEnds(t *testing.T) {
	t.Parallel()
	s := newStdioTarget(t)
	s.model.SetResponses(modeltest.Turn{Reasoning: "Let me see.", Text: "Done.", Barrier: "rest", PromptTokens: 9})
	client := s.connect(nil)
	var call sync.WaitGroup
	call.Go(func() { client.callTool("generate", object{"prompt": "Hi"}) })
	studiotest.WaitUntil(t, "the first token", func() bool { return strings.Contains(s.readTrace(), "--- thinking ---\nLet") })
	s.model.ReleaseBarrier("rest")
	call.Wait()
	output := s.readTrace()
	assert.Contains(t, output, "generate  qwen3:8b")
	assert.Contains(t, output, "--- prompt ---\nHi\n--- thinking ---\nLet me see.\n--- answer ---\nDone.\n[done: 9 prompt / ")
}

func TestALongCallReportsProgressAndCancellingItStopsTheModel(t *testing.T) {
	runOnBothTransports(t, func(t *testing.T, s *target) {
		s.model.SetResponses(modeltest.Turn{Reasoning: "A secret thought.", Hang: true})
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		cancelWhenThinking := func(_ context.Context, notification *sdk.ProgressNotificationClientRequest) {
			if notification.Params.Message == "Thinking" && notification.Params.ProgressToken == "p" {
				cancel()
			}
		}
		client := s.connect(&sdk.ClientOptions{ProgressNotificationHandler: cancelWhenThinking})
		params := &sdk.CallToolParams{Name: "generate", Arguments: object{"prompt": "Hi"}, Meta: sdk.Meta{"progressToken": "p"}}
		result, err := client.CallTool(ctx, params)
		require.Error(t, ctx.Err(), "the call ended before it was cancelled: %v, %v", result, err)
		studiotest.WaitUntil(t, "the model to stop", func() bool { return s.model.Active.Load() == 0 })
		client.requireSuccess("generate", object{"prompt": "Still there?"})
	})
}

func TestThePromptCompletesModelsAndTheResourceCountsCalls(t *testing.T) {
	t.Parallel()
	client := newStdioTarget(t).connect(nil)
	completed, err := client.Complete(t.Context(), &sdk.CompleteParams{
		Ref: &sdk.CompleteReference{Type: "ref/prompt", Name: "ask-ollama"}, Argument: sdk.CompleteParamsArgument{Name: "model", Value: "qw"},
	})
	require.NoError(t, err)
	assert.Contains(t, encodeJSON(t, completed), `"values":["qwen3:8b"]`)

	prompt, err := client.GetPrompt(t.Context(), &sdk.GetPromptParams{Name: "ask-ollama", Arguments: map[string]string{"prompt": "Why?"}})
	require.NoError(t, err)
	output := encodeJSON(t, prompt)
	assert.Contains(t, output, "qwen3:8b")
	assert.Contains(t, output, "Why?")

	client.requireSuccess("generate", object{"prompt": "Hi"})
	usage, err := client.ReadResource(t.Context(), &sdk.ReadResourceParams{URI: "usage://current-session"})
	require.NoError(t, err)
	assert.Contains(t, usage.Contents[0].Text, `"totalCalls":1`)
}
