package eval

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"studio/test/modeltest"
)

func newFetchFixture(t *testing.T) (*fixture, Task) {
	suite, err := loadSuiteText(t, `
sets: {web: {servers: [fetch]}}
tasks: [{id: web/fare, set: web, turns: [Hello, "What is the fare?"], answer: ["{#18.4}"]}]`)
	require.NoError(t, err)
	f := newFixture(t)
	f.Environment = openTestEnvironment(t, suite)
	f.model.ScriptPrompt("Hello", modeltest.TextResponse("Hi."))
	return f, suite.Tasks[0]
}

func TestRepeatedTaskIsServedFromTheCacheWithItsOriginalDuration(t *testing.T) {
	f, task := newFetchFixture(t)
	f.model.ScriptPrompt("What is the fare?",
		modeltest.ToolCallResponse("fetch", `{"url":"https://harbor.example/fares"}`), modeltest.Turn{Text: "18.40 EUR", WaitMS: 200})
	first := f.runTasks(t, task)[0]
	assert.Empty(t, first.Failure)
	assert.Equal(t, "18.40 EUR", first.Answer)
	assert.Zero(t, first.CachedRounds)

	second := f.runTasks(t, task)[0]
	assert.Len(t, f.model.Requests(), 3)
	assert.Equal(t, 3, second.CachedRounds)
	assert.Equal(t, first.Usage, second.Usage)
	assert.GreaterOrEqual(t, second.Seconds, 0.2)
	text, err := os.ReadFile(second.TranscriptPath)
	require.NoError(t, err)
	assert.Regexp(t, `(?s)USER\nHello.*\[assistant\] Hi\..*\[call\] fetch.*An adult ticket.*ANSWER\n18\.40 EUR`, string(text))
}

func TestIncompleteCachedResponseIsRequestedAgain(t *testing.T) {
	f, task := newFetchFixture(t)
	f.model.ScriptPrompt("What is the fare?", modeltest.TextResponse("It costs 18.40 EUR"))
	f.runTasks(t, task)
	entries, err := os.ReadDir(string(f.Proxy.cache))
	require.NoError(t, err)
	for _, entry := range entries {
		key := strings.TrimSuffix(entry.Name(), ".json")
		response, _ := f.Proxy.cache.load(key)
		if strings.Contains(response.Body, "costs") {
			firstEvent, _, _ := strings.Cut(response.Body, "\n\n")
			require.NoError(t, f.Proxy.cache.store(key, recordedResponse{Body: firstEvent + "\n\n"}))
		}
	}
	results := f.runTasks(t, task)
	require.Len(t, results, 1)
	assert.Equal(t, "It costs 18.40 EUR", results[0].Answer)
	assert.Len(t, f.model.Requests(), 3)
}

func TestModelErrorIsNotCached(t *testing.T) {
	f, task := newFetchFixture(t)
	f.model.ScriptPrompt("What is the fare?", modeltest.Turn{Status: 500, Error: "out of memory"})
	assert.Equal(t, FailureError, f.runTasks(t, task)[0].Failure)
	f.model.ScriptPrompt("What is the fare?", modeltest.TextResponse("18.40"))
	assert.Empty(t, f.runTasks(t, task)[0].Failure)
}

func TestFetchReadsOnlyTheSite(t *testing.T) {
	f, task := newFetchFixture(t)
	f.model.ScriptPrompt("What is the fare?",
		modeltest.ToolCallResponse("fetch", `{"url":"`+f.model.URL+`/api/tags"}`), modeltest.TextResponse("No."))
	calls := f.runTasks(t, task)[0].Calls
	require.Len(t, calls, 1)
	assert.Contains(t, calls[0].Outcome, "the host is unreachable")
}

func TestCacheKeyIgnoresOnlyToolCallIDs(t *testing.T) {
	const body = `{"messages":[{"role":"assistant","tool_calls":[{"id":"ID"}]},{"role":"tool","content":"A","tool_call_id":"ID"}]}`
	key := buildCacheKey("server", []byte(body))
	assert.Equal(t, key, buildCacheKey("server", []byte(strings.ReplaceAll(body, "ID", "call_7"))))
	assert.NotEqual(t, key, buildCacheKey("server", []byte(strings.ReplaceAll(body, "A", "B"))))
	assert.NotEqual(t, key, buildCacheKey("other server", []byte(body)))
}

func TestTotalsCountOnlyTasksThatRanInEveryVariant(t *testing.T) {
	totals := SumResults([]Result{
		{ID: "a", Failure: FailureUnrequestedChange, UnrequestedChanges: []string{"x", "y"}, FalseClaim: true},
		{ID: "b"},
		{ID: "a", Variant: VariantStudio, Seconds: 4},
	}, []Variant{VariantPlain, VariantStudio})
	assert.Equal(t, Score{Passed: 0, Cases: 1}, totals[0].Score)
	assert.Equal(t, 1, totals[0].UnrequestedChanges)
	assert.Equal(t, 1, totals[0].FalseClaims)
	assert.Equal(t, Score{Passed: 1, Cases: 1}, totals[1].Score)
	assert.InDelta(t, 4, totals[1].SecondsPerPass, 0)
}
