//go:build schemathesis

// Package schemathesis sends the studio requests that are generated from its
// OpenAPI document. Run it with `make test-schemathesis`.
package schemathesis

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"studio/test/studiotest"
)

// serverSettingsPath matches the two routes whose POST or PUT body sets the command or the URL of a server.
var serverSettingsPath = regexp.MustCompile(`^/api/v1/mcp/servers(/[^/]*)?/?$`)

// startOwnerProxy returns a URL at which each request gets the owner token, unless it would store the settings of a server. Schemathesis
// never has the token, so no generated text becomes a command or a URL. The preview route parses the same body without running it.
func startOwnerProxy(t *testing.T, studio *studiotest.Studio) string {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		storesSettings := (r.Method == http.MethodPost || r.Method == http.MethodPut) && serverSettingsPath.MatchString(r.URL.Path)
		if !storesSettings {
			r.Header.Set("Authorization", "Bearer "+studio.OwnerToken)
		}
		studio.Handler.ServeHTTP(w, r)
	}))
	t.Cleanup(proxy.Close)
	return proxy.URL
}

func createResource(t *testing.T, url, body string) (id string) {
	response := studiotest.Send(t, http.MethodPost, url, body)
	require.Less(t, response.Status, http.StatusMultipleChoices, response.Body)
	return response.Get("id").String()
}

// The model server is scripted, so a pull downloads nothing. The only MCP server is Time, which has no network or file access.
func TestGeneratedRequestsGetDocumentedResponses(t *testing.T) {
	log.SetOutput(io.Discard) // A panic is reported as a 500.
	timeServer := studiotest.Server{"command": "studio", "args": []string{"mcp", "time"}}
	studio := studiotest.Start(t, studiotest.WithOnlyServers("time"), studiotest.WithServer("disposable", timeServer))
	url := startOwnerProxy(t, studio)
	require.Equal(t, http.StatusForbidden, studiotest.Send(t, http.MethodPost, url+"/api/v1/mcp/servers", timeServer).Status)
	require.Equal(t, http.StatusForbidden, studiotest.Send(t, http.MethodPut, url+"/api/v1/mcp/servers/time", timeServer).Status)

	// schemathesis.toml uses these resources as path parameters.
	createResource(t, url+"/api/v1/users", `{"name":"time"}`)
	createResource(t, url+"/api/v1/assistants", `{"name":"time"}`)
	conversationID := createResource(t, url+"/api/v1/conversations", `{}`)
	t.Setenv("CONVERSATION_ID", conversationID)
	t.Setenv("RUN_ID", createResource(t, url+"/api/v1/conversations/"+conversationID+"/runs", `{"content":"Hello"}`))
	t.Setenv("MEMORY_ID", createResource(t, url+"/api/v1/memories", `{"text":"I live in Porto."}`))

	directory := filepath.Join(studiotest.RepositoryRoot(), "backend", "test", "schemathesis")
	run := exec.CommandContext(t.Context(), filepath.Join(directory, ".venv", "bin", "schemathesis"),
		"--config-file", filepath.Join(directory, "schemathesis.toml"), "run", "--url", url, "--max-redirects", "0", url+"/openapi.json")
	run.Dir, run.Stdout, run.Stderr = t.TempDir(), t.Output(), t.Output()
	require.NoError(t, run.Run())
}
