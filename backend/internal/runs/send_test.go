package runs_test

import (
	"net/http"
	"os"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"studio/internal/config"
	"studio/internal/event"
	"studio/internal/record"
	"studio/test/modeltest"
	"studio/test/studiotest"
)

func TestRepeatedSendCreatesOneConversationAndOneRun(t *testing.T) {
	studio, c := startStudio(t)
	studio.Model.SetResponses(modeltest.Turn{Text: "One answer only.", Barrier: "rest"})
	id, runID := record.NewID(), record.NewID()
	path := "/conversations/" + id + "/runs"
	c.requireStatus(http.StatusBadRequest, "POST", path, object{"id": runID, "create": true, "content": " "})
	assert.Empty(t, c.get("/conversations").Get("conversations").Array())

	request := object{"id": runID, "create": true, "cancel_running": true, "content": "Hello", "system_prompt": "Be brief."}
	statuses := make([]int, 4)
	var senders sync.WaitGroup
	for index := range statuses {
		senders.Go(func() { statuses[index] = studiotest.Send(t, "POST", c.url+"/api/v1"+path, request).Status })
	}
	senders.Wait()
	assert.ElementsMatch(t, []int{201, 200, 200, 200}, statuses)
	studio.Model.ReleaseBarrier("rest")
	c.openEventStream(runID, "").readUntil(event.KindDone)
	assert.Equal(t, "done", c.requireStatus(http.StatusOK, "POST", path, request).Get("status").Str)
	assert.Len(t, c.getConversation(id).Runs, 1)
	assert.Len(t, studio.Model.Requests(), 1)
	c.requireStatus(http.StatusConflict, "POST", "/conversations/"+record.NewID()+"/runs", request)
	assert.Len(t, c.get("/conversations").Get("conversations").Array(), 1)
}

func TestRunOfAnotherBranchIsListedOrCancelled(t *testing.T) {
	studio, c := startStudio(t)
	studio.Model.ScriptPrompt("Slow", modeltest.Turn{Text: "On and on", Hang: true})
	id := c.createConversation(object{})
	first := c.completeRun(id, object{"content": "Fast"})
	slow := c.startRun(id, object{"content": "Slow"})
	c.completeRun(id, object{"redo_of": first})
	assert.Equal(t, []string{slow}, c.getConversation(id+"?limit=5").RunningRunIDs)

	c.completeRun(id, object{"redo_of": first, "cancel_running": true})
	detail := c.getConversation(id)
	assert.Empty(t, detail.RunningRunIDs)
	assert.Equal(t, record.Cancelled, detail.Runs[1].Status)
}

func TestEventsWithoutFollowEndImmediately(t *testing.T) {
	studio, c := startStudio(t)
	studio.Model.SetResponses(modeltest.Turn{Text: "Halfway", Hang: true})
	stream := c.openEventStream(c.startRun(c.createConversation(object{}), object{"content": "Go"}), "")
	stream.readUntil(event.KindText)
	assert.Contains(t, c.get("/runs/"+stream.runID+"/events?follow=false").Body, `"text":"Half`)
}

func TestAnswerNowEndsReasoning(t *testing.T) {
	studio, c := startStudio(t)
	studio.Model.SetModels(modeltest.Model{Name: modeltest.DefaultModel, Window: 8192, Capabilities: []string{"completion", "thinking"}})
	studio.Model.SetResponses(modeltest.Turn{Reasoning: "Let me think", Hang: true}, modeltest.TextResponse("Four."))
	stream := c.openEventStream(c.startRun(c.createConversation(object{}), object{"content": "Go"}), "")
	stream.readUntil(event.KindReasoning)
	c.requireStatus(http.StatusNoContent, "POST", "/runs/"+stream.runID+"/answer-now", nil)
	stream.readUntil(event.KindDone)
	assert.Equal(t, "Four.", stream.text)
}

func TestReplacedDataDirectoryIsDetected(t *testing.T) {
	studio, c := startStudio(t)
	id := c.createConversation(object{})
	require.NoError(t, os.Rename(studio.Config.DataDir, t.TempDir()+"/moved"))
	startStudio(t, studiotest.WithConfig(func(cfg *config.Config) { cfg.DataDir = studio.Config.DataDir }))

	rejected := c.requireStatus(http.StatusInsufficientStorage, "POST", "/conversations/"+id+"/runs", object{"content": "Hello"})
	assert.Equal(t, "database_replaced", rejected.Get("error.code").Str)
	readiness := studiotest.Send(t, "GET", studio.URL+"/ready", nil)
	assert.Equal(t, http.StatusServiceUnavailable, readiness.Status)
	assert.Contains(t, readiness.Get(`down.#(part=="database").detail`).Str, "replaced")
}
