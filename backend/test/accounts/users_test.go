package accounts_test

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"studio/internal/config"
	"studio/test/modeltest"
	"studio/test/studiotest"
)

func TestSignInIsRequiredOnlyWhileAnAccountExists(t *testing.T) {
	f := startFixture(t)
	f.anonymous.withCredential("ollama").createResource("/conversations", object{"title": "shared"})
	created := f.owner.createResource("/users", object{"name": "alice"})
	alice := f.owner.withCredential(created.Get("api_key").Str)
	assert.Equal(t, f.URL+"/#token="+alice.credential, created.Get("sign_in_url").Str)
	assert.JSONEq(t, `{"id":1,"name":"alice","is_owner":false,"is_shared":false,"has_accounts":true}`, alice.get("/me").Body)
	assert.NotContains(t, f.owner.get("/users").Body, alice.credential)
	f.owner.requireStatus(http.StatusConflict, http.MethodPost, "/users", object{"name": "Alice"})
	f.owner.requireStatus(http.StatusBadRequest, http.MethodPost, "/users", object{"name": "a/b"})
	f.anonymous.withCredential("ollama").requireStatus(http.StatusUnauthorized, http.MethodGet, "/conversations", nil)
	assert.Equal(t, http.StatusForbidden, alice.send(http.MethodGet, "/metrics", nil).Status)

	f.owner.requireStatus(http.StatusNoContent, http.MethodDelete, "/users/alice", nil)
	assert.Contains(t, f.anonymous.get("/conversations").Body, "shared")
	alice.requireStatus(http.StatusUnauthorized, http.MethodGet, "/conversations", nil)
}

func TestMigratedConversationsAreOwnedByTheSharedAccount(t *testing.T) {
	database, err := os.ReadFile("../../internal/conversation/testdata/format-2-tools.db")
	require.NoError(t, err)
	f := startFixture(t, studiotest.WithConfig(func(c *config.Config) {
		c.APIKey = "shared-key"
		require.NoError(t, os.WriteFile(filepath.Join(c.DataDir, "studio.db"), database, 0o600))
	}))
	alice := f.owner.addUser(object{"name": "alice"})
	conversations := f.owner.withCredential("shared-key").get("/conversations")
	require.NotEmpty(t, conversations.Get("conversations").Array())
	assert.Equal(t, conversations.Body, f.owner.get("/conversations").Body)
	assert.Empty(t, alice.get("/conversations").Get("conversations").Array())
}

func TestRemovalErasesTheUserAndNoKeyIsStored(t *testing.T) {
	f := startFixture(t)
	alice, bob := f.owner.addUser(object{"name": "alice", "mcp_servers": []string{"notes"}}), f.owner.addUser(object{"name": "bob"})
	newVictim(alice)
	f.owner.requireStatus(http.StatusNoContent, http.MethodDelete, "/users/alice", nil)
	assert.JSONEq(t, `{"memories":[]}`, f.owner.addUser(object{"name": "alice"}).get("/memories").Body)
	f.Stop()
	paths, _ := filepath.Glob(filepath.Join(f.Config.DataDir, "studio.db*"))
	require.NotEmpty(t, paths)
	for _, path := range paths {
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.NotRegexp(t, secret+"|"+bob.credential, string(data))
	}
}

func TestRevocationEndsRunsAndStreamsAndKeepsTheData(t *testing.T) {
	f := startFixture(t)
	alice := f.owner.addUser(object{"name": "alice"})
	f.Model.ScriptPrompt("Talk", modeltest.Turn{Text: "An endless answer", Hang: true})
	conversationID, runID := alice.startRun(object{"content": "Talk"})
	body := newChatBody("", "Talk")
	body["stream"] = true
	events := studiotest.Open(t, http.MethodGet, f.URL+"/api/v1/runs/"+runID+"/events", nil, alice.getHeader()...)
	defer events.Body.Close()
	completion := studiotest.Open(t, http.MethodPost, f.URL+"/v1/chat/completions", body, alice.getHeader()...)
	defer completion.Body.Close()
	studiotest.WaitUntil(t, "two model requests", func() bool { return f.Model.Active.Load() == 2 })

	f.owner.requireStatus(http.StatusOK, http.MethodPatch, "/users/alice", object{"revoked": true})

	studiotest.WaitUntil(t, "the end of both requests", func() bool { return f.Model.Active.Load() == 0 })
	_, err := io.ReadAll(io.MultiReader(events.Body, completion.Body))
	require.NoError(t, err)
	restored := alice.withCredential(f.owner.requireStatus(http.StatusOK, http.MethodPost, "/users/alice/key", nil).Get("api_key").Str)
	restored.get("/runs/" + runID + "/events")
	assert.Equal(t, "cancelled", restored.get("/conversations/"+conversationID).Get("runs.0.status").Str)
	alice.requireStatus(http.StatusUnauthorized, http.MethodGet, "/me", nil)
}

func TestUserGetsOnlyGrantedServersOnEveryInterface(t *testing.T) {
	var recorder preloadRecorder
	f := startFixture(t, recorder.startProxy(t))
	alice := f.owner.addUser(object{"name": "alice"})
	assert.Equal(t, `["time"]`, alice.get("/mcp/servers").Get("servers.#.name").Raw)
	alice.createResource("/assistants", object{"name": "own", "mcp_servers": []string{"notes", "time"}})
	switched := alice.createResource("/conversations", object{"server_switches": object{"time": false}})
	assert.NotContains(t, switched.Body, "notes")

	for _, path := range []string{"/v1/chat/completions", "/v1/responses", "/v1/messages", "/api/chat"} {
		for _, model := range []string{modeltest.DefaultModel, "assistant/own"} {
			body := newChatBody(model, "Hello")
			body["input"] = "Hello"
			response := alice.send(http.MethodPost, path, body)
			require.Equal(t, http.StatusOK, response.Status, response.Body)
			assert.Contains(t, getLastRequest(f.Model).Tools(), "get_current_time")
			assert.Equal(t, http.StatusBadRequest, alice.send(http.MethodPost, path, body, "X-MCP-Servers", "notes").Status, path)
		}
	}
	sessionID := alice.openMCPSession()
	alice.callMCPTool(sessionID, "run_agent", object{"prompt": "Hello"})
	assert.Contains(t, alice.callMCPTool(sessionID, "run_agent", object{"prompt": "Hello", "mcp_servers": []string{"notes"}}).Body, "may use")
	alice.completeRun(object{"content": "Hello", "mcp_servers": []string{"notes"}})
	preload := recorder.preloadPrompt(alice, object{"mcp_servers": []string{"notes", "time"}})
	assert.Contains(t, preload, "get_current_time")
	assert.NotContains(t, preload, "read_note")
	for _, request := range f.Model.Requests() {
		assert.NotContains(t, request.Tools(), "read_note")
	}

	f.owner.requireStatus(http.StatusBadRequest, http.MethodPatch, "/users/alice", object{"mcp_servers": []string{"absent"}})
	f.owner.requireStatus(http.StatusOK, http.MethodPatch, "/users/alice", object{"mcp_servers": []string{"notes"}})
	alice.sendChat("", "Hello")
	assert.Equal(t, []string{"read_note"}, getLastRequest(f.Model).Tools())
}

func TestRevokingServerAccessCancelsARunAwaitingApproval(t *testing.T) {
	f := startFixture(t)
	alice := f.owner.addUser(object{"name": "alice", "mcp_servers": []string{"notes"}})
	_, runID := alice.startRun(object{"content": writeRequest})
	questionID := alice.waitForQuestion(runID)
	f.owner.requireStatus(http.StatusOK, http.MethodPatch, "/users/alice", object{"mcp_servers": []string{}})
	alice.send(http.MethodPost, "/api/v1/runs/"+runID+"/answers", object{"question_id": questionID, "allow": true})
	assert.Contains(t, alice.get("/runs/"+runID+"/events").Body, `"cancelled"`)
	assert.Zero(t, f.notes.writeCount.Load())
}
