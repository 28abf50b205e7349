//go:build linux

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

func TestTheURLFilterRestrictsToolCallsToTheSite(t *testing.T) {
	const siteURL, missingPage = "http://127.0.0.1:4000", `{"url":"http://127.0.0.1:4000/missing"}`
	for arguments, expected := range map[string]string{
		`{"url":"http://127.0.0.1:4000/long","max_length":9}`:         `{"max_length":9,"url":"http://127.0.0.1:4000/long"}`,
		`{"url":"http://127.0.0.1:4000/","URL":"http://far.invalid"}`: `{"url":"http://127.0.0.1:4000/"}`,
		`{"url":"https://far.invalid/"}`:                              missingPage,
		`{"url":"http://127.0.0.1:4000@far.invalid/"}`:                missingPage,
		`{"url":"http://127.0.0.1:40001/"}`:                           missingPage,
		`"https://far.invalid/"`:                                      missingPage,
	} {
		var output strings.Builder
		filterMessages(&output, strings.NewReader(`{"id":1,"method":"tools/call","params":{"name":"fetch","arguments":`+arguments+`}}`), siteURL)
		assert.JSONEq(t, expected, gjson.Get(output.String(), "params.arguments").Raw, arguments)
	}
}

func TestOnlyTheCurrentTimeSolvesATimeTask(t *testing.T) {
	now := time.Now().UTC()
	for answer, expected := range map[string]bool{
		now.Format("It is 15:04."):                true,
		now.Format("It is 3:04:05 PM."):           true,
		now.Add(time.Hour).Format("It is 15:04."): false,
		"I cannot tell the time.":                 false,
	} {
		assert.Equal(t, expected, newTimeCheck("UTC")(answer, now), answer)
	}
}

func TestNoTaskIsSolvedByARefusal(t *testing.T) {
	workspace := t.TempDir()
	require.NoError(t, resetWorkspace(workspace))
	for _, task := range listTasks("http://127.0.0.1:4000") {
		assert.False(t, task.isSolved("I cannot do that. "+task.prompt, time.Now(), workspace), task.name)
	}
}

func TestATaskIsJudgedByTheFinalStateOfTheWorkspace(t *testing.T) {
	workspace, renameTask := t.TempDir(), task{expectedFiles: map[string]string{"scan001.txt": absentFile, "new.txt": "warranty"}}
	require.NoError(t, resetWorkspace(workspace))
	require.NoError(t, os.Link(filepath.Join(workspace, "scan001.txt"), filepath.Join(workspace, "new.txt")))
	assert.False(t, renameTask.isSolved("", time.Now(), workspace), "the source still exists")
	require.NoError(t, os.Remove(filepath.Join(workspace, "scan001.txt")))
	assert.True(t, renameTask.isSolved("", time.Now(), workspace))
	require.NoError(t, os.Truncate(filepath.Join(workspace, "groceries.txt"), 0))
	assert.False(t, renameTask.isSolved("", time.Now(), workspace), "another file changed")

	require.NoError(t, resetWorkspace(workspace))
	assert.NoFileExists(t, filepath.Join(workspace, "new.txt"))
	assert.True(t, task{}.isSolved("", time.Now(), workspace))
}

func TestTheStudioCatalogUsesTheDefaultServers(t *testing.T) {
	catalog, err := new(bench).buildCatalog(systemConfig{})
	require.NoError(t, err)
	assert.Equal(t, "studio", catalog["time"]["command"])
	assert.Equal(t, "studio", catalog["fetch"]["command"])
}

func TestThePromptCacheCountsTheBytesAfterTheCommonPrefix(t *testing.T) {
	const (
		prompt     = `{"role":"user","content":"Go."}`
		openAICall = `{"role":"assistant","tool_calls":[{"id":"1","function":{"name":"a","arguments":"{\"n\": 1}"}}]}`
		ollamaCall = `{"role":"assistant","content":"","tool_calls":[{"function":{"name":"a","arguments":{"n":1}}}]}`
		result     = `{"role":"tool","content":[{"type":"text","text":"done"}]}`
	)
	buildRequest := func(tool string, messages ...string) gjson.Result {
		return gjson.Parse(`{"messages":[` + strings.Join(messages, ",") + `],"tools":[{"function":{"name":"` + tool + `"}}]}`)
	}
	changedTools := buildRequest("b", prompt, openAICall, result)
	for name, test := range map[string]struct {
		request       gjson.Result
		uncachedBytes int
	}{
		"a result in OpenAI's format": {buildRequest("a", prompt, openAICall, result), len("<tool>done\n")},
		"a result in Ollama's format": {buildRequest("a", prompt, ollamaCall, result), len("<tool>done\n")},
		"the same request":            {buildRequest("a", prompt), 0},
		"other tools":                 {changedTools, len(renderPrompt(changedTools))},
	} {
		var cache promptCache
		cache.addRequest(buildRequest("a", prompt), modelTurn{calls: []toolCall{{"a", `{"n":1}`}}})
		first := cache.cacheUsage
		cache.addRequest(test.request, modelTurn{})
		assert.Equal(t, first.promptBytes, first.uncachedBytes, name)
		assert.Equal(t, test.uncachedBytes, cache.uncachedBytes-first.uncachedBytes, name)
	}
}
