package mcphost_test

import (
	"context"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/server"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"studio/internal/chat"
	"studio/internal/event"
	"studio/internal/mcphost"
	"studio/test/modeltest"
)

func TestALargeResultIsReturnedAndOneOverTheLimitIsRejected(t *testing.T) {
	t.Parallel()
	serverURL := startHTTPServer(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Mcp-Name") == "oversized" {
			w.Header().Set("Content-Type", "text/event-stream")
			_, _ = io.WriteString(w, "data: "+strings.Repeat("x", 33<<20))
			return
		}
		server.NewStreamableHTTPServer(newMCPGoServer()).ServeHTTP(w, r)
	}))
	f := newFixture(t, map[string]object{"stdio": newProcessSpec("mcp-go"), "http": {"url": serverURL}})
	assert.Len(t, f.callToolForText("stdio", "repeat", object{"size": 2 << 20}), 2<<20)
	for _, name := range []string{"stdio", "http"} {
		_, err := f.callTool(name, "oversized", nil, mcphost.Hooks{})
		requireErrorCode(t, err, "result_too_large", "32 MiB")
		assert.NotEmpty(t, f.callToolForText(name, "pid", nil))
	}
}

func TestAFailureToStartReportsItsCause(t *testing.T) {
	t.Parallel()
	unauthorizedURL := startHTTPServer(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusUnauthorized)
	}))
	f := newFixture(t, map[string]object{
		"crash":        setSpecField(newProcessSpec("crash"), "env", object{"KEY": "hunter2-hunter2"}),
		"missing":      {"command": "no-such-mcp-program --token hunter2"},
		"cwd":          setSpecField(newProcessSpec("mcp-go"), "cwd", filepath.Join(t.TempDir(), "absent")),
		"closed":       {"url": modeltest.NewUnreachableURL(t) + "/mcp?key=hunter2"},
		"unauthorized": {"url": unauthorizedURL, "headers": object{"Authorization": "Bearer hunter2"}},
		"page":         {"url": startHTTPServer(t, http.NotFoundHandler())},
		"moved":        {"url": startHTTPServer(t, http.RedirectHandler(unauthorizedURL, http.StatusTemporaryRedirect))},
	})
	for name, expected := range map[string]string{
		"crash": "the process ended (exit status 3): Error: bad key ••••••", "missing": `"no-such-mcp-program" was not found`,
		"cwd": "does not exist", "closed": "cannot be reached", "unauthorized": "rejected the credentials (401)",
		"page": `check "url"`, "moved": "points to " + unauthorizedURL,
	} {
		status := f.waitForState(name, mcphost.StateDown)
		assert.Contains(t, status.Detail, expected)
		assert.NotContains(t, encodeJSON(status), "hunter2")
	}
	waitUntil(t, "the end of stderr", func() bool { return strings.HasSuffix(f.getStatus("crash").Stderr, "at main.js:1") })

	require.NoError(t, f.Restart(t.Context(), "missing"))
	assert.Equal(t, mcphost.StateDown, f.getStatus("missing").State, "Restart returns after the attempt")
}

func TestAMalformedURLInvalidatesOnlyItsServer(t *testing.T) {
	t.Parallel()
	malformedURLs := map[string]string{
		"unclosed": "http://${HOST:8080/mcp", "escaped": "http://$${HOST}:x/mcp", "default": "${NO_SUCH_URL:-::}",
	}
	specs := map[string]object{"valid": newStreamableSpec(t, "2026-07-28")}
	for name, serverURL := range malformedURLs {
		specs[name] = object{"url": serverURL}
	}
	f := newFixture(t, specs)
	for name := range malformedURLs {
		assert.Contains(t, f.waitForState(name, mcphost.StateInvalid).Detail, `"url" must be a valid URL`)
	}
	f.waitForState("valid", mcphost.StateReady)
}

// panickingValue panics when it is encoded.
type panickingValue struct{}

func (panickingValue) MarshalJSON() ([]byte, error) { panic("encoding failed") }

func TestAPanicFailsOnlyItsCall(t *testing.T) {
	t.Parallel()
	f := newFixture(t, map[string]object{"sdk": newStdioSpec(t, "2025-11-25"), "s": newProcessSpec("mcp-go")})
	result, err := f.callTool("sdk", "form", nil, mcphost.Hooks{
		Elicit: func(context.Context, chat.Elicitation) (mcphost.ElicitationResult, error) { panic("hook failed") },
	})
	require.NoError(t, err)
	assert.Contains(t, result.Text, "decline")

	logFile := newLogFile(t)
	_, err = f.callTool("s", "block", object{"log": logFile, "report": true}, mcphost.Hooks{Progress: func(chat.Progress) {
		appendLine(logFile, "unblock")
		panic("hook failed")
	}})
	require.NoError(t, err)

	_, err = f.callTool("s", "pid", nil, mcphost.Hooks{Meta: object{"key": panickingValue{}}})
	require.ErrorContains(t, err, "internal error")
	assert.NotEmpty(t, f.callToolForText("s", "pid", nil))
}

func TestAServerThatExitsDuringACallIsRestartedAndTheCallIsNotRepeated(t *testing.T) {
	t.Parallel()
	f, logFile := newFixture(t, map[string]object{"s": newProcessSpec("mcp-go")}), newLogFile(t)
	firstPID := f.callToolForText("s", "pid", nil)
	_, err := f.callTool("s", "exit", object{"log": logFile}, mcphost.Hooks{})
	requireErrorCode(t, err, "server_lost", "exit status 1", "disk failure", "may have run")
	assert.Equal(t, event.OutcomeMayHaveRun, mcphost.GetOutcome(err))

	tool, found := f.LookupTool("s/pid")
	require.True(t, found, "the tools stay known while the server reconnects")
	result, err := f.Call(t.Context(), tool, nil, mcphost.Hooks{})
	require.NoError(t, err)
	assert.NotEqual(t, firstPID, result.Text)
	assert.Equal(t, "ran\n", readFile(logFile))
}

func TestAServerThatExitsRepeatedlyIsRestartedWithBackoff(t *testing.T) {
	t.Parallel()
	f := newFixture(t, map[string]object{"s": newProcessSpec("mcp-go")})
	for range 3 {
		_, err := f.callTool("s", "exit", nil, mcphost.Hooks{})
		requireErrorCode(t, err, "server_lost")
	}
	assert.Regexp(t, "keeps failing.*disk failure", f.waitForState("s", mcphost.StateDown).Detail)
	f.waitForState("s", mcphost.StateReady)
}

func TestAnExpiredSessionIsReplacedAndTheCallRunsOnce(t *testing.T) {
	t.Parallel()
	sdkServer := newSDKServer("2025-06-18")
	serverURL := startHTTPServer(t, sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return sdkServer }, nil))
	f, logFile := newFixture(t, map[string]object{"s": {"url": serverURL}}), newLogFile(t)
	appendLine(logFile, "unblock")
	f.callToolForText("s", "echo", nil)
	for session := range sdkServer.Sessions() {
		require.NoError(t, session.Close())
	}
	assert.Equal(t, "unblocked", f.callToolForText("s", "block", object{"log": logFile}))
	assert.Equal(t, 1, strings.Count(readFile(logFile), "started"))
}

func TestAnUnresponsiveServerIsNamedAndNotWaitedFor(t *testing.T) {
	t.Parallel()
	unresponsiveURL := startHTTPServer(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	}))
	f := newFixture(t, map[string]object{
		"working": newProcessSpec("mcp-go"),
		"endless": {"url": unresponsiveURL, "connect_timeout_seconds": 3600},
		"limited": {"url": unresponsiveURL, "connect_timeout_seconds": 3.5},
	})
	assert.Equal(t, "it did not respond within 3.5s", f.getToolSet("limited").Down[0].Detail)
	f.waitForState("working", mcphost.StateReady)
	// After its first 3 s, a server causes no wait, so even a cancelled context succeeds.
	cancelledCtx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, names := range [][]string{nil, {"working", "endless"}} {
		toolSet, err := f.GetToolSet(cancelledCtx, names)
		require.NoError(t, err)
		assert.Contains(t, toolSet.Down, mcphost.UnavailableServer{Name: "endless", Detail: "it is still starting"})
		assert.Len(t, toolSet.Servers, 1)
	}
}

func TestToolCallTimeoutsAreEnforced(t *testing.T) {
	t.Parallel()
	const timeout = 1500 * time.Millisecond
	f := newFixture(t, map[string]object{
		"idle":    setSpecField(newProcessSpec("mcp-go"), "timeout_seconds", timeout.Seconds()),
		"limited": setSpecField(newProcessSpec("mcp-go"), "max_duration_seconds", 1),
		"sdk": setSpecField(setSpecField(newStreamableSpec(t, "2025-11-25"), "timeout_seconds", timeout.Seconds()),
			"max_duration_seconds", timeout.Seconds()),
	})
	// The log files belong to the fixture, because a server logs a cancellation after its subtest has ended.
	t.Run("a call without progress times out", func(t *testing.T) {
		t.Parallel()
		_, err := f.callTool("idle", "block", object{"log": newLogFile(f.tb)}, mcphost.Hooks{})
		requireErrorCode(t, err, "tool_timeout", "1.5s", "may have run")
	})
	t.Run("endless progress times out", func(t *testing.T) {
		t.Parallel()
		_, err := f.callTool("limited", "block", object{"log": newLogFile(f.tb), "report": true}, mcphost.Hooks{})
		requireErrorCode(t, err, "tool_timeout", "within 1s", "max_duration_seconds", "may have run")
	})
	t.Run("progress restarts the idle timeout", func(t *testing.T) {
		t.Parallel()
		logFile := newLogFile(f.tb)
		f.waitForState("idle", mcphost.StateReady)
		defer time.AfterFunc(timeout*3/2, func() { appendLine(logFile, "unblock") }).Stop()
		var lastProgress chat.Progress
		hooks := mcphost.Hooks{Progress: func(progress chat.Progress) { lastProgress = progress }}
		_, err := f.callTool("idle", "block", object{"log": logFile, "report": true}, hooks)
		require.NoError(t, err)
		assert.Equal(t, chat.Progress{Done: 1, Total: 2, Message: "working"}, lastProgress)
	})
	t.Run("waiting for the user does not count", func(t *testing.T) {
		t.Parallel()
		hooks := mcphost.Hooks{Elicit: func(context.Context, chat.Elicitation) (mcphost.ElicitationResult, error) {
			time.Sleep(timeout * 3 / 2)
			return mcphost.ElicitationResult{Action: "accept"}, nil
		}}
		result, err := f.callTool("sdk", "form", nil, hooks)
		require.NoError(t, err)
		assert.Contains(t, result.Text, "accept")
	})
}

func TestCloseCancelsRunningCalls(t *testing.T) {
	t.Parallel()
	f := newFixture(t, map[string]object{"s": newProcessSpec("mcp-go")})
	call := f.startBlockedCall(t.Context(), "s")
	require.NoError(t, f.Close())
	err := (<-call.result).err
	requireErrorCode(t, err, "server_lost", "the studio is stopping")
	assert.Equal(t, event.OutcomeMayHaveRun, mcphost.GetOutcome(err))
}
