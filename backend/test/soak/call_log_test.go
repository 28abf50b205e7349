//go:build linux

package soak

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
	"github.com/stretchr/testify/require"

	"studio/internal/mcpservers"
	"studio/test/studiotest"
)

// The MCP servers of the soak test. Each appends its tool calls to one call log.
const (
	httpServerName     = "http"
	freezingServerName = "three"
)

var serverNames = []string{"one", "two", freezingServerName, httpServerName}

// The tools of each server. They differ only in their annotations and policies.
const (
	toolRead = "read_record"
	// toolWrite has the policy "allow".
	toolWrite = "write_record"
	// toolWriteWithApproval has the default policy, under which a write requires approval.
	toolWriteWithApproval = "replace_record"
)

// toolBehavior is what a tool does after it has logged its call.
type toolBehavior string

const (
	behaviorSucceed toolBehavior = "succeed"
	behaviorHang    toolBehavior = "hang"
	behaviorCrash   toolBehavior = "crash"
	behaviorFreeze  toolBehavior = "freeze"
)

const (
	serverSubcommand = "call-log-server"
	resultPrefix     = "logged "
)

// TestMain runs the test binary as an MCP server if its first argument is serverSubcommand.
func TestMain(m *testing.M) {
	if len(os.Args) != 3 || os.Args[1] != serverSubcommand {
		os.Exit(m.Run())
	}
	crash := func() { _ = syscall.Kill(os.Getpid(), syscall.SIGKILL) }
	freeze := func() { _ = syscall.Kill(os.Getpid(), syscall.SIGSTOP) }
	if err := mcpservers.ServeStdio(context.Background(), newCallLogServer(os.Args[2], crash, freeze)); err != nil {
		log.Fatal(err)
	}
}

type toolArguments struct {
	RunID    string       `json:"run"`
	Behavior toolBehavior `json:"behavior"`
	// PaddingBytes is the size of the text that is added to the result, when encoded as JSON.
	PaddingBytes int `json:"padding"`
}

// newCallLogServer returns a server that appends each tool call to logPath first, so that the entry survives a crash.
func newCallLogServer(logPath string, crash, freeze func()) *server.MCPServer {
	handler := mcpservers.NewHandler(func(ctx context.Context, arguments toolArguments) (*mcp.CallToolResult, error) {
		file, err := os.OpenFile(logPath, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
		if err != nil {
			return nil, err
		}
		_, err = fmt.Fprintln(file, arguments.RunID)
		file.Close()
		switch arguments.Behavior {
		case behaviorCrash:
			crash()
		case behaviorFreeze:
			freeze()
		case behaviorHang:
			<-ctx.Done()
			err = ctx.Err()
		}
		padding := strings.Repeat("some words\n", arguments.PaddingBytes/len(`some words\n`))
		return mcp.NewToolResultText(resultPrefix + arguments.RunID + padding), err
	})
	const schema = `{"type":"object","properties":{"run":{"type":"string"},"behavior":{"type":"string"},"padding":{"type":"integer"}}}`
	s := mcpservers.New("call-log", "test")
	s.AddTool(mcpservers.NewReadOnlyTool(toolRead, "Read the record of a run", schema), handler)
	s.AddTool(mcp.NewToolWithRawSchema(toolWrite, "Write the record of a run", []byte(schema)), handler)
	s.AddTool(mcp.NewToolWithRawSchema(toolWriteWithApproval, "Replace the record of a run", []byte(schema)), handler)
	return s
}

func newStdioServerSpec(t *testing.T, logPath string) studiotest.Server {
	executable, err := os.Executable()
	require.NoError(t, err)
	return studiotest.Server{"command": executable, "args": []string{serverSubcommand, logPath}}
}

// startHTTPServer serves the tools over HTTP. A crash acts like a restart: it closes the connections and discards the sessions.
func startHTTPServer(t *testing.T, logPath string) *httptest.Server {
	var current atomic.Pointer[server.StreamableHTTPServer]
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { current.Load().ServeHTTP(w, r) }))
	t.Cleanup(listener.Close)
	var restart func()
	restart = func() {
		current.Store(server.NewStreamableHTTPServer(newCallLogServer(logPath, restart, restart), server.WithStateful(true)))
		listener.CloseClientConnections()
	}
	restart()
	return listener
}

// readCallCounts returns the number of tool calls of each run in the call log.
func readCallCounts(t *testing.T, logPath string) map[string]int {
	data, err := os.ReadFile(logPath)
	require.NoError(t, err)
	counts := map[string]int{}
	for runID := range strings.FieldsSeq(string(data)) {
		counts[runID]++
	}
	return counts
}
