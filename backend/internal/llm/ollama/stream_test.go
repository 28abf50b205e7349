package ollama_test

import (
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"studio/internal/apperr"
	"studio/internal/chat"
	"studio/internal/llm"
	"studio/internal/llm/ollama"
	"studio/test/modeltest"
)

func TestEveryServerYieldsTheSameTurn(t *testing.T) {
	calls := []modeltest.Call{{ID: "a", Name: "f", Arguments: `{"x":{"y":"}"}}`}, {ID: "b", Name: "f"}}
	expected := llm.Delta{
		Text: strings.Repeat("日本 \"x\"\n", 3000), Reasoning: "So it goes.",
		Calls: []chat.ToolCall{chat.ToolCall(calls[0]), chat.ToolCall(calls[1])},
	}
	for _, flavor := range allFlavors {
		f := newFixture(t, flavor, ollama.Options{})
		f.server.SetResponses(modeltest.Turn{Text: expected.Text, Reasoning: expected.Reasoning, Calls: calls, ChunkSize: 9000})
		result, err := f.readTurn(t, llm.ChatRequest{})
		require.NoError(t, err, flavor)
		assert.Equal(t, expected, result.Delta, flavor)
		assert.Equal(t, "key", f.server.Requests()[0].Conversation)
	}
}

func TestTextIsPreservedInAnyChunking(t *testing.T) {
	f := newFixture(t, modeltest.LlamaCpp, ollama.Options{})
	rapid.Check(t, func(rt *rapid.T) {
		text, reasoning := rapid.String().Draw(rt, "text"), rapid.String().Draw(rt, "reasoning")
		f.server.SetResponses(modeltest.Turn{Text: text, Reasoning: reasoning, ChunkSize: rapid.IntRange(1, 9).Draw(rt, "chunk size")})
		result, err := f.readTurn(t, llm.ChatRequest{})
		require.NoError(rt, err)
		assert.Equal(rt, llm.Delta{Text: text, Reasoning: reasoning}, result.Delta)
	})
}

func TestDeltaIsReturnedWithoutBuffering(t *testing.T) {
	f := newFixture(t, modeltest.Ollama040, ollama.Options{})
	f.server.SetResponses(modeltest.Turn{Text: "one two", Barrier: "second"})
	f.onDelta = sync.OnceFunc(func() { f.server.ReleaseBarrier("second") })
	result, err := f.readTurn(t, llm.ChatRequest{})
	require.NoError(t, err)
	assert.Equal(t, "one two", result.Text)
}

func TestUsageRefusalAndContentFilterAreReported(t *testing.T) {
	f := newFixture(t, modeltest.Ollama040, ollama.Options{})
	f.server.SetResponses(modeltest.Turn{
		Raw: []string{`{"error":null,"choices":[{"delta":{"refusal":"No."}}]}`}, Finish: "content_filter", PromptTokens: 90, CachedTokens: 80,
	})
	result, err := f.readTurn(t, llm.ChatRequest{})
	require.NoError(t, err)
	assert.Equal(t, turnResult{llm.Delta{Text: "No."}, "content_filter", chat.Usage{PromptTokens: 90, CachedTokens: 80}}, result)
}

func TestMidStreamErrorsHaveCodes(t *testing.T) {
	for _, flavor := range allFlavors {
		f := newFixture(t, flavor, ollama.Options{})
		for message, expected := range map[string]string{
			"XML syntax error on line 3":                      llm.CodeMalformedToolCall,
			"expected 'call:' prefix":                         llm.CodeMalformedToolCall,
			"invalid arguments in call to tool f":             llm.CodeMalformedToolCall,
			"failed to parse JSON: unexpected end":            llm.CodeMalformedToolCall,
			"empty function name":                             llm.CodeMalformedToolCall,
			"token repeat limit reached":                      llm.CodeRepetition,
			"the prompt is longer than the context length 42": llm.CodeContextLengthExceeded,
			"out of memory":                                   llm.CodeStreamInterrupted,
		} {
			f.server.SetResponses(modeltest.Turn{Text: "It is", StreamError: message})
			result, err := f.readTurn(t, llm.ChatRequest{})
			require.Error(t, err)
			assert.Equal(t, "It is", result.Text)
			if flavor == modeltest.Ollama024 { // it does not send the message
				expected = llm.CodeStreamInterrupted
			} else if expected == llm.CodeStreamInterrupted {
				assert.Contains(t, err.Error(), message, flavor)
			}
			assert.Equal(t, expected, apperr.From(err).Code, "%s: %s", flavor, message)
		}
	}
}

func TestRejectionsHaveCodes(t *testing.T) {
	for _, flavor := range allFlavors {
		f := newFixture(t, flavor, ollama.Options{}, modeltest.Model{Name: "plain"})
		_, err := f.readTurn(t, llm.ChatRequest{Model: "plain", Tools: tools})
		assert.True(t, apperr.Has(err, llm.CodeNoTools), "%s: %v", flavor, err)

		_, err = f.readTurn(t, llm.ChatRequest{Model: "absent"})
		require.True(t, apperr.Has(err, llm.CodeModelMissing), "%s: %v", flavor, err)
		assert.Equal(t, strings.HasPrefix(string(flavor), "0."), strings.Contains(err.Error(), "ollama pull absent"), err)
	}
}

func TestErrorsContainAdvice(t *testing.T) {
	f := newFixture(t, modeltest.Ollama040, ollama.Options{}, modeltest.Model{Name: "big:cloud", Cloud: true})
	f.server.SetResponses(modeltest.Turn{Status: 401, Error: "unauthorized"})
	_, err := f.readTurn(t, llm.ChatRequest{Model: "big:cloud"})
	require.ErrorContains(t, err, "ollama signin")

	f.Client = ollama.New(ollama.Options{BaseURL: modeltest.NewUnreachableURL(t) + "/v1"})
	_, err = f.readTurn(t, llm.ChatRequest{})
	assert.True(t, apperr.Has(err, llm.CodeUnreachable))
	assert.ErrorContains(t, err, "ollama serve")
}

func TestRateLimitIsRetried(t *testing.T) {
	limited := modeltest.Turn{Status: 429, Error: "slow down"}
	for name, test := range map[string]struct {
		turns            []modeltest.Turn
		expectedRequests int
		succeeds         bool
	}{
		"twice":            {[]modeltest.Turn{limited, limited}, 3, true},
		"persistently":     {[]modeltest.Turn{limited, limited, limited, limited}, 4, false},
		"long Retry-After": {[]modeltest.Turn{{Status: 429, Error: "slow down", RetryAfter: "3600"}}, 1, false},
		"no quota":         {[]modeltest.Turn{{Status: 429, Error: "You exceeded your current quota"}}, 1, false},
	} {
		f := newFixture(t, modeltest.OpenRouter, ollama.Options{})
		f.server.SetResponses(test.turns...)
		_, err := f.readTurn(t, llm.ChatRequest{})
		assert.Equal(t, !test.succeeds, apperr.Has(err, "model_server_busy"), "%s: %v", name, err)
		assert.Len(t, f.server.Requests(), test.expectedRequests, name)
	}
}

func TestIdleTimeoutAllowsForABufferedToolCall(t *testing.T) {
	t.Parallel()
	f := newFixture(t, modeltest.Ollama040, ollama.Options{IdleTimeout: 400 * time.Millisecond})
	f.server.SetResponses(
		modeltest.Turn{Reasoning: "Thinking.", CallDelayMS: 600, Calls: []modeltest.Call{{Name: "f", Arguments: "{}"}}},
		modeltest.Turn{Text: "Stalled", Hang: true},
	)
	result, err := f.readTurn(t, llm.ChatRequest{Tools: tools})
	require.NoError(t, err)
	assert.Len(t, result.Calls, 1)

	_, err = f.readTurn(t, llm.ChatRequest{Tools: tools})
	assert.True(t, apperr.Has(err, llm.CodeTimeout), err)
}
