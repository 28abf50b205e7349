package runs_test

import (
	"context"
	"database/sql"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"studio/internal/event"
	"studio/internal/store"
	"studio/test/modeltest"
)

// approveForConversation returns a conversation, and its first run, in which mail.send ran and is approved.
func (f mailFixture) approveForConversation() (conversationID, runID string) {
	conversationID = f.createConversation(object{})
	stream, answer := f.startRunUntilQuestion(conversationID)
	answer(http.StatusNoContent, object{"allow": true, "scope": "conversation"})
	stream.readUntil(event.KindDone)
	return conversationID, stream.runID
}

func TestRetryOfRunThatWroteRequiresNewApproval(t *testing.T) {
	f := startMailFixture(t)
	id, runID := f.approveForConversation()
	// The first retry made no write, so the second retry must still detect the write of the original attempt.
	for range 2 {
		runID = f.startRun(id, object{"redo_of": runID})
		stream := f.openEventStream(runID, "")
		question, answer := f.readQuestion(stream)
		assert.NotEmpty(t, question.Reason)
		answer(http.StatusNoContent, object{"allow": false})
		stream.readUntil(event.KindDone)
	}
	assert.Len(t, f.mail.listRecipients(), 1)
}

func TestCancelledWriteMayHaveRunAndCanBeContinued(t *testing.T) {
	f := startMailFixture(t)
	received, release := make(chan struct{}), make(chan struct{})
	defer close(release)
	f.mail.setOnSend(func(context.Context) {
		close(received)
		<-release
	})
	id := f.createConversation(object{})
	stream, answer := f.startRunUntilQuestion(id)
	answer(http.StatusNoContent, object{"allow": true, "scope": "conversation", "arguments": object{"to": "ann"}})
	<-received
	f.requireStatus(http.StatusNoContent, "POST", "/runs/"+stream.runID+"/cancel", nil)
	assert.Equal(t, event.OutcomeMayHaveRun, stream.readUntil(event.KindToolResult).Result.Outcome)

	continuation := f.completeRun(id, object{"continue_of": stream.runID})
	assert.JSONEq(t, `["user","assistant","tool"]`, getLastRequest(f.studio, `messages.#(role!="system")#.role`))
	assert.Contains(t, getLastRequest(f.studio, `messages.#(role=="tool").content`), "may have run")
	assert.JSONEq(t, `{"to":"ann"}`, getLastRequest(f.studio, `messages.#(role=="assistant").tool_calls.0.function.arguments`))
	assert.True(t, f.getConversation(id).Runs[1].Continues)

	// Regenerating the continuation repeats the tool call, which requires a new approval despite the conversation-scoped one.
	f.studio.Model.ScriptPrompt("Mail", mailCall, mailCall)
	f.readQuestion(f.openEventStream(f.startRun(id, object{"redo_of": continuation}), ""))
	assert.Equal(t, []string{"ann"}, f.mail.listRecipients())
}

func TestCancelledApprovalDidNotRun(t *testing.T) {
	f := startMailFixture(t)
	stream, _ := f.startRunUntilQuestion(f.createConversation(object{}))
	f.requireStatus(http.StatusNoContent, "POST", "/runs/"+stream.runID+"/cancel", nil)
	result := stream.readUntil(event.KindToolResult).Result
	assert.Equal(t, event.OutcomeNotRun, result.Outcome)
	assert.False(t, result.Denied)
}

func TestWriteDoesNotStartUnlessItIsStored(t *testing.T) {
	f := startMailFixture(t)
	id := f.createConversation(object{})
	stream, answer := f.startRunUntilQuestion(id)
	database, err := sql.Open("sqlite", filepath.Join(f.studio.Config.DataDir, store.FileName)+"?_pragma=busy_timeout(10000)")
	require.NoError(t, err)
	defer database.Close()
	_, err = database.ExecContext(t.Context(), `CREATE TRIGGER reject_write BEFORE INSERT ON checkpoints
		WHEN instr(new.events, '"tool_start"') BEGIN SELECT raise(ABORT, 'simulated failure'); END`)
	require.NoError(t, err)

	answer(http.StatusNoContent, object{"allow": true})
	assert.Equal(t, event.OutcomeNotRun, stream.readUntil(event.KindToolResult).Result.Outcome)
	assert.Contains(t, stream.readUntil(event.KindError).Summary, "simulated failure")
	assert.Empty(t, f.mail.listRecipients())
	assert.Empty(t, event.ListWrites(f.getConversation(id).Runs[0].Events))
}

func TestChangeDuringRunAppliesToNextWrite(t *testing.T) {
	for name, test := range map[string]struct {
		change       object
		expectedKind event.Kind
	}{
		"approval revoked":    {object{"allowed_tools": []string{}}, event.KindQuestion},
		"tool switched off":   {object{"tool_switches": object{"post/mail.send": false}}, event.KindToolResult},
		"server switched off": {object{"server_switches": object{"post": false}}, event.KindToolResult},
	} {
		t.Run(name, func(t *testing.T) {
			f := startMailFixture(t)
			id, _ := f.approveForConversation()
			f.studio.Model.ScriptPrompt("Again", modeltest.Turn{Reasoning: "Let me see.", Barrier: "call", Calls: mailCall.Calls})
			stream := f.openEventStream(f.startRun(id, object{"content": "Again"}), "")
			stream.readUntil(event.KindAccepted)
			f.patch("/conversations/"+id, test.change)
			f.studio.Model.ReleaseBarrier("call")
			stream.readUntil(test.expectedKind)
			assert.Len(t, f.mail.listRecipients(), 1)
		})
	}
}

func TestApprovalIsRevokedWhenItsServerIsRemoved(t *testing.T) {
	f := startMailFixture(t)
	id, _ := f.approveForConversation()
	require.Equal(t, http.StatusNoContent, f.studio.DoAsOwner("DELETE", "/api/v1/mcp/servers/post", nil).Status)
	added := f.studio.DoAsOwner("POST", "/api/v1/mcp/servers", object{"text": `{"post":{"url":"` + f.mail.url + `"}}`})
	require.Equal(t, http.StatusCreated, added.Status, added.Body)
	f.waitForMailServer()

	assert.Empty(t, f.getConversation(id).AllowedTools)
	f.startRunUntilQuestion(id)
	assert.Len(t, f.mail.listRecipients(), 1)
}

func TestRetryOfVersion1RunRequiresApprovalOnlyForItsWrites(t *testing.T) {
	f := startMailFixture(t)
	f.studio.Model.SetModels(visionModel)
	f.studio.Model.ScriptPrompt("Look", modeltest.ToolCallResponse("screenshot", "{}"), modeltest.TextResponse("Empty."))
	export, err := os.ReadFile("../conversation/testdata/format-2-tools.json")
	require.NoError(t, err)
	id := f.requireStatus(http.StatusCreated, "POST", "/conversations/import", string(export)).Get("id").Str
	runs := f.getConversation(id).Runs

	f.completeRun(id, object{"redo_of": runs[0].ID})
	question, _ := f.readQuestion(f.openEventStream(f.startRun(id, object{"redo_of": runs[1].ID}), ""))
	assert.True(t, question.OnceOnly)
}
