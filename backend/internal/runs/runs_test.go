package runs_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"studio/internal/config"
	"studio/internal/event"
	"studio/internal/record"
	"studio/test/modeltest"
	"studio/test/studiotest"
)

func TestRunContinuesAfterDisconnectAndResumesFromAnyEventID(t *testing.T) {
	studio, c := startStudio(t)
	const answer = "Één two 三 four."
	studio.Model.SetResponses(modeltest.Turn{Text: answer, Barrier: "rest"})
	id := c.createConversation(object{})
	run := c.startRun(id, object{"content": "Count"})
	first, second := c.openEventStream(run, ""), c.openEventStream(run, "")
	first.readUntil(event.KindText)
	_ = first.close()

	reloaded := c.getConversation(id).Runs[0]
	assert.Equal(t, record.Running, reloaded.Status)
	third := c.openEventStream(run, fmt.Sprint(reloaded.LastEventID))
	assert.True(t, c.requireStatus(http.StatusOK, "GET", "/conversations", nil).Get("conversations.0.running").Bool())
	c.requireStatus(http.StatusConflict, "POST", "/conversations/"+id+"/runs", object{"content": "Too early"})
	studio.Model.ReleaseBarrier("rest")
	second.readUntil(event.KindDone)
	third.readUntil(event.KindDone)

	// By now the text is stored as one event, and the id is an offset within it.
	resumed := c.openEventStream(run, first.lastID)
	resumed.readUntil(event.KindDone)
	stored := c.getConversation(id).Runs[0]
	texts := []string{first.text + resumed.text, second.text, joinText(reloaded.Events...) + third.text, joinText(stored.Events...)}
	for _, text := range texts {
		assert.Equal(t, answer, text)
	}
	assert.Equal(t, record.Done, stored.Status)
	assert.Equal(t, second.lastID, fmt.Sprint(stored.LastEventID))
	assert.Empty(t, c.requireStatus(http.StatusOK, "GET", "/runs/"+run+"/events", nil, "Last-Event-ID", second.lastID).Body)
	assert.Len(t, studio.Model.Requests(), 1)
}

func TestStalledReaderDoesNotBlockRun(t *testing.T) {
	studio, c := startStudio(t)
	var answer strings.Builder
	for i := range 100_000 {
		fmt.Fprintf(&answer, "<%d> ", i) // Escaped, this exceeds the socket buffers.
	}
	studio.Model.SetResponses(modeltest.Turn{Text: answer.String(), ChunkSize: 50})
	run := c.startRun(c.createConversation(object{}), object{"content": "Count"})
	stalled := c.openEventStream(run, "")
	c.openEventStream(run, "").readUntil(event.KindDone)
	stalled.readUntil(event.KindDone)
	assert.Equal(t, answer.String(), stalled.text)
}

func TestHistoryIncludesCancelledAndFailedRuns(t *testing.T) {
	studio, c := startStudio(t, studiotest.WithServer("time", studiotest.NewDefaultCatalog("")["time"]))
	timeCall := modeltest.ToolCallResponse("get_current_time", `{"timezone":"Asia/Tokyo"}`)
	studio.Model.SetResponses(timeCall, modeltest.Turn{Text: "It is about", Hang: true})
	id := c.createConversation(object{})
	stopped := c.startRun(id, object{"content": "Time?"})
	stream := c.openEventStream(stopped, "")
	stream.readUntil(event.KindText)
	c.requireStatus(http.StatusNoContent, "POST", "/runs/"+stopped+"/cancel", nil)
	c.requireStatus(http.StatusNoContent, "POST", "/runs/"+stopped+"/cancel", nil)
	assert.Equal(t, event.CodeCancelled, stream.readUntil(event.KindError).Code)

	studio.Model.SetResponses(timeCall, modeltest.Turn{Status: http.StatusBadRequest, Error: "no"})
	c.openEventStream(c.startRun(id, object{"content": "Again?"}), "").readUntil(event.KindError)
	c.completeRun(id, object{"content": "So?"})

	assert.Equal(t, `["system","user","assistant","tool","assistant","user","assistant","tool","user"]`,
		getLastRequest(studio, "messages.#.role"))
	assert.Contains(t, getLastRequest(studio, "messages.3.content"), "Asia/Tokyo")
	assert.Contains(t, getLastRequest(studio, "messages.4.content"), "It")
	runs := c.getConversation(id).Runs
	assert.Equal(t, "cancelled failed done", fmt.Sprint(runs[0].Status, " ", runs[1].Status, " ", runs[2].Status))
	export := c.requireStatus(http.StatusOK, "GET", "/conversations/"+id+"/export", nil)
	assert.Equal(t, `{"server":"time","reach":"inert"}`, export.Get("runs.0.messages.1.source").Raw)
}

func TestRoundRequestIsReturnedExactly(t *testing.T) {
	studio, c := startStudio(t)
	studio.Model.SetResponses(modeltest.Turn{Text: "Hello there", Barrier: "rest"})
	id := c.createConversation(object{})
	run := c.startRun(id, object{"content": `Say "<hi>"`})
	stream := c.openEventStream(run, "")
	stream.readUntil(event.KindAccepted)
	sent := studio.Model.Requests()[0]
	assert.Equal(t, id, sent.Conversation)
	assert.Equal(t, string(sent.Body), c.requireStatus(http.StatusOK, "GET", "/runs/"+run+"/requests/1", nil).Get("body").Str)
	studio.Model.ReleaseBarrier("rest")
	stream.readUntil(event.KindDone)
	stored := c.requireStatus(http.StatusOK, "GET", "/runs/"+run+"/requests/1", nil)
	assert.Equal(t, string(sent.Body), stored.Get("body").Str)
	assert.Equal(t, studio.Model.URL+"/v1/chat/completions", stored.Get("url").Str)
	c.requireStatus(http.StatusNotFound, "GET", "/runs/"+run+"/requests/2", nil)
}

func TestDeleteCancelsRun(t *testing.T) {
	studio, c := startStudio(t)
	studio.Model.SetResponses(modeltest.Turn{Text: "On and on", Hang: true})
	id := c.createConversation(object{})
	run := c.startRun(id, object{"content": "Go"})
	stream := c.openEventStream(run, "")
	stream.readUntil(event.KindText)
	c.requireStatus(http.StatusNoContent, "DELETE", "/conversations/"+id, nil)
	stream.readUntil(event.KindError)
	studiotest.WaitUntil(t, "the model request to end", func() bool { return studio.Model.Active.Load() == 0 })
	c.requireStatus(http.StatusNotFound, "GET", "/conversations/"+id, nil)
	c.requireStatus(http.StatusNotFound, "DELETE", "/conversations/"+id, nil)
}

func TestSecondStudioReadsLiveRunAndItsInterruption(t *testing.T) {
	owner, c := startStudio(t)
	owner.Model.SetResponses(modeltest.Turn{Text: "Halfway there", Hang: true})
	id := c.createConversation(object{})
	run := c.startRun(id, object{"content": "Go"})

	_, other := startStudio(t, studiotest.WithConfig(func(cfg *config.Config) { cfg.DataDir = owner.Config.DataDir }))
	stream := other.openEventStream(run, "")
	stream.readUntil(event.KindText)
	assert.Equal(t, record.Running, other.getConversation(id).Runs[0].Status)
	conflict := other.requireStatus(http.StatusConflict, "POST", "/runs/"+run+"/cancel", nil)
	assert.Equal(t, "run_elsewhere", conflict.Get("error.code").Str)

	owner.Stop()
	assert.Equal(t, record.CodeInterrupted, stream.readUntil(event.KindError).Code)
	assert.Equal(t, record.Interrupted, other.getConversation(id).Runs[0].Status)
	other.completeRun(id, object{"redo_of": run})
}

func TestWarmLoadsModelAndStoresNothing(t *testing.T) {
	studio, c := startStudio(t)
	studio.Model.SetModels(
		modeltest.Model{Name: modeltest.DefaultModel, Window: 4096},
		modeltest.Model{Name: "other:1b", Window: 4096, Unloaded: true},
	)
	id := c.createConversation(object{})
	c.completeRun(id, object{"content": "Hi"})
	c.requireStatus(http.StatusNoContent, "POST", "/warm", object{"conversation_id": id, "model": "other:1b"})
	studiotest.WaitUntil(t, "the model to load", func() bool {
		return c.requireStatus(http.StatusOK, "GET", "/ollama/models", nil).Get("models.1.loaded").Bool()
	})
	detail := c.getConversation(id)
	assert.Len(t, detail.Runs, 1)
	assert.Empty(t, detail.Model)
}

func TestFullQueueRejectsMessageWithoutStoringIt(t *testing.T) {
	studio, c := startStudio(t, studiotest.WithConfig(func(cfg *config.Config) { cfg.MaxRuns = 1 }))
	studio.Model.Respond(func(modeltest.Request) modeltest.Turn { return modeltest.Turn{Text: "On and on", Hang: true} })
	for range 3 {
		c.startRun(c.createConversation(object{}), object{"content": "Go"})
	}
	studiotest.WaitUntil(t, "a full queue", func() bool { return studio.Agent.CheckCapacity(t.Context()) != nil })
	id := c.createConversation(object{})
	rejected := c.requireStatus(http.StatusTooManyRequests, "POST", "/conversations/"+id+"/runs", object{"content": "Go"})
	assert.NotEmpty(t, rejected.Header.Get("Retry-After"))
	assert.Empty(t, c.getConversation(id).Runs)
}
