package accounts_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"studio/internal/config"
	"studio/test/modeltest"
	"studio/test/studiotest"
)

func TestMemoryIsStoredWithoutAToolCallAndReachesLaterConversations(t *testing.T) {
	f := startFixture(t)
	c := f.anonymous
	for range 2 {
		f.Model.SetResponses(modeltest.TextResponse("I have saved that."))
		assert.Contains(t, c.completeRun(object{"content": "Remember that I prefer metric units."}), `"code":"memory_stored"`)
	}
	assert.Len(t, f.Model.Requests(), 2, "the confirmation was retried")
	assert.Contains(t, f.getLastPrompt(), "already saved")
	c.sendChat("", "Remember that the locker code is 4711")
	memories := c.get("/memories")
	assert.Equal(t, `["the locker code is 4711","I prefer metric units."]`, memories.Get("memories.#.text").Raw)

	assert.Contains(t, c.completeRun(object{"content": "How tall is Everest?"}), `"code":"memory"`)
	assert.Contains(t, f.getLastPrompt(), "metric units")
	assert.NotContains(t, f.getLastPrompt(), "4711")

	c.requireStatus(http.StatusOK, http.MethodPatch, "/memories/"+memories.Get("memories.0.id").Raw, object{"text": "the locker code is 99"})
	c.requireStatus(http.StatusNoContent, http.MethodDelete, "/memories/"+memories.Get("memories.1.id").Raw, nil)
	c.sendChat("", "What opens the locker?")
	assert.Contains(t, f.getLastPrompt(), "code is 99")
	assert.NotContains(t, f.getLastPrompt(), "metric")
	c.requireStatus(http.StatusBadRequest, http.MethodPost, "/memories", object{"text": " "})
}

func TestOnlyTypedTextBecomesAMemory(t *testing.T) {
	f := startFixture(t)
	c := f.anonymous
	f.Model.ScriptPrompt("Read my note", modeltest.ToolCallResponse("read_note", "{}"), modeltest.TextResponse(noteText))
	c.completeRun(object{"content": "Read my note"})
	require.Contains(t, f.getLastPrompt(), noteText)
	c.completeRun(object{"attachments": []object{{"name": "page.txt", "data": []byte(noteText)}}})
	c.requireStatus(http.StatusOK, http.MethodPost, "/chat/completions", object{"messages": []object{{"role": "user", "content": []object{
		{"type": "file", "file": object{"filename": "page.txt", "file_data": []byte(noteText)}},
	}}}})
	sessionID := c.openMCPSession()
	for _, tool := range []string{"generate", "ask-ollama", "run_agent"} {
		c.callMCPTool(sessionID, tool, object{"prompt": noteText})
		assert.Equal(t, noteText, getLastRequest(f.Model).Last(), tool)
	}
	assert.JSONEq(t, `{"memories":[]}`, c.get("/memories").Body)
}

func TestPreloadsAndCompletionsGetNoMemoryAndStoreNone(t *testing.T) {
	var recorder preloadRecorder
	f := startFixture(t, recorder.startProxy(t))
	c := f.anonymous
	conversationID, runID := c.startRun(object{"content": "Remember that the locker code is 4711"})
	c.get("/runs/" + runID + "/events")
	c.requireStatus(http.StatusNoContent, http.MethodDelete, "/memories/1", nil)
	c.createResource("/memories", object{"text": "I prefer metric units"})
	c.callMCPTool(c.openMCPSession(), "generate", object{"prompt": "Hello"})
	assert.NotContains(t, f.getLastPrompt(), "metric")
	assert.NotContains(t, recorder.preloadPrompt(c, object{"conversation_id": conversationID}), "metric")
	assert.NotContains(t, c.get("/memories").Body, "4711")
}

func TestMemoryIsLocalData(t *testing.T) {
	f := startFixture(t)
	c := f.anonymous
	f.Model.SetModels(modeltest.Model{Name: "large:cloud", Cloud: true})
	c.createResource("/memories", object{"text": "I prefer metric units"})
	_, runID := c.startRun(object{"content": "Hello", "model": "large:cloud", "mcp_servers": []string{}})
	c.waitForQuestion(runID)
	assert.Empty(t, f.Model.Requests())
	c.sendChat("large:cloud", "Hello")
	assert.NotContains(t, f.getLastPrompt(), "metric")
}

func TestMatchingSkillIsInThePromptAndTheTrace(t *testing.T) {
	directory := t.TempDir()
	f := startFixture(t, studiotest.WithConfig(func(c *config.Config) { c.SkillsDir = directory }))
	c := f.anonymous
	f.Model.SetModels(modeltest.Model{Name: modeltest.DefaultModel, Window: 4096, Capabilities: []string{"tools"}})
	text := "---\nname: expenses\ndescription: Mileage rates for travel claims.\n---\nThe rate is 0.37. Run calculate.sh.\n" +
		strings.Repeat("Keep every receipt.\n", 5000)
	require.NoError(t, os.CopyFS(filepath.Join(directory, "expenses"), fstest.MapFS{
		"SKILL.md": {Data: []byte(text)}, "calculate.sh": {Data: []byte("#!/bin/sh\ntouch " + directory + "/executed"), Mode: 0o700},
	}))
	assert.Equal(t, `["expenses"]`, c.get("/skills").Get("skills.#.name").Raw)

	assert.Contains(t, c.completeRun(object{"content": "What is the mileage rate?"}), "Using the skill expenses, truncated")
	assert.Contains(t, f.getLastPrompt(), "The rate is 0.37.")
	assert.Less(t, len(f.getLastPrompt()), 8000)
	assert.NoFileExists(t, filepath.Join(directory, "executed"))
	c.sendChat("", "Hello")
	assert.NotContains(t, f.getLastPrompt(), "0.37")
}
