//go:build linux

package soak

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"studio/test/modeltest"
	"studio/test/studiotest"
)

// These limits make unbounded memory or time fail the test. They are not performance targets.
const (
	// memoryLimit applies to the studio and to each of its child processes.
	memoryLimit = 1 << 30
	// attachmentMemoryLimit applies instead to the largest attachments, whose body, text and index are in memory together.
	attachmentMemoryLimit = 2 << 30
	requestTimeout        = time.Minute
)

const chatPath = "/v1/chat/completions"

// limitedStudio is the real binary under a memory limit.
type limitedStudio struct {
	url, processID string
	maxBytes       int
	model          *modeltest.Server
}

func startLimitedStudio(t *testing.T, maxBytes int, servers map[string]studiotest.Server, env ...string) limitedStudio {
	model, catalogDirectory := modeltest.Start(t), t.TempDir()
	require.NoError(t, studiotest.WriteCatalog(catalogDirectory, servers))
	env = append(env, "LISTEN_ADDR=127.0.0.1:0", "DATA_DIR="+t.TempDir(), "MCP_CATALOG_DIR="+catalogDirectory, "LLM_BASE_URL="+model.URL+"/v1")
	script := fmt.Sprintf(`echo "pid $$" && ulimit -d %d && exec "$0" serve`, maxBytes>>10)
	process := studiotest.StartProcess(t, env, "sh", "-c", script, studiotest.Binary(t))
	s := limitedStudio{
		url: process.WaitForOutput(`(http://\S+)/#token=`)[1], processID: process.WaitForOutput(`pid (\d+)`)[1],
		maxBytes: maxBytes, model: model,
	}
	studiotest.WaitUntil(t, "the servers to start", func() bool {
		return !studiotest.Send(t, http.MethodGet, s.url+"/api/v1/mcp/servers", nil).Get("servers.#(available==false)").Exists()
	})
	return s
}

// post returns the status and the body of the response, separated by a space.
func (s limitedStudio) post(t *testing.T, path string, body io.Reader) string {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, s.url+path, body)
	require.NoError(t, err)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	response, err := (&http.Client{Timeout: requestTimeout}).Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return fmt.Sprintf("%d %.4000s", response.StatusCode, data)
}

func TestEachLimitIsEnforcedInBoundedMemoryAndTime(t *testing.T) {
	siteURL, directory := startOversizedSite(t), t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(directory, "large.log"), nil, 0o600))
	require.NoError(t, os.Truncate(filepath.Join(directory, "large.log"), 4<<30))
	servers := map[string]studiotest.Server{
		"records": newStdioServerSpec(t, filepath.Join(t.TempDir(), "calls.log")),
		"fetch":   studiotest.NewDefaultCatalog(siteURL)["fetch"],
		"compute": {"command": "studio", "args": []string{"mcp", "compute"}},
		"files":   {"command": "studio", "args": []string{"mcp", "files", directory}},
		"search": {
			"command": "studio", "args": []string{"mcp", "search"}, "env": map[string]string{"SEARCH_URL": siteURL}, "approval": "allow",
		},
	}
	startLimitedStudio(t, memoryLimit, servers).runCases(t, listFastLimitCases(siteURL)...)
	if !*isLong {
		return
	}
	// Each slow case has a new process, whose peak memory does not include the garbage of earlier cases.
	for _, limit := range listSlowLimitCases(siteURL) {
		t.Run(limit.name, func(t *testing.T) { startLimitedStudio(t, memoryLimit, servers).runCases(t, limit) })
	}
	for _, limit := range listAttachmentSizeCases() {
		t.Run(limit.name, func(t *testing.T) { startLimitedStudio(t, attachmentMemoryLimit, nil).runCases(t, limit) })
	}
}

// runCases checks the response to each case, and that the studio still answers afterwards.
func (s limitedStudio) runCases(t *testing.T, cases ...limitCase) {
	for _, limit := range cases {
		if limit.toolCall.Calls != nil {
			s.model.SetResponses(limit.toolCall)
		}
		startTime := time.Now()
		assert.Regexp(t, limit.expected, s.post(t, limit.path, limit.body), limit.name)
		t.Logf("%-44s %5.2f s, peak memory so far %d MiB",
			limit.name, time.Since(startTime).Seconds(), studiotest.ReadPeakMemory(s.processID)>>20)
	}
	assert.Contains(t, s.post(t, chatPath, newChatBody("Hello.", "")), modeltest.DefaultAnswer)
	// ulimit stops unbounded growth, but Linux lets one mapping of reserved address space exceed it.
	assert.LessOrEqual(t, studiotest.ReadPeakMemory(s.processID), s.maxBytes, "peak resident memory in bytes")
}

func TestRunsBeyondTheLimitAreQueuedAndThenRejected(t *testing.T) {
	const runningCount, queuedCount, rejectedCount = 4, 8, 20
	studio := startLimitedStudio(t, memoryLimit, nil, fmt.Sprint("MAX_RUNS=", runningCount))
	studio.model.ScriptPrompt("Wait.", modeltest.Turn{Text: "At last.", Barrier: "answer"})
	responses := make(chan studiotest.Response, runningCount+queuedCount+rejectedCount)
	for range cap(responses) {
		go func() {
			responses <- studiotest.Send(t, http.MethodPost, studio.url+chatPath, `{"messages":[{"role":"user","content":"Wait."}]}`)
		}()
	}
	receiveResponse := func() studiotest.Response {
		select {
		case response := <-responses:
			return response
		case <-time.After(requestTimeout):
			require.FailNow(t, "timed out waiting for a response")
			return studiotest.Response{}
		}
	}

	for range rejectedCount {
		response := receiveResponse()
		assert.Equal(t, http.StatusTooManyRequests, response.Status, response.Body)
		assert.NotEmpty(t, response.Header.Get("Retry-After"))
	}
	studio.model.ReleaseBarrier("answer")
	for range runningCount + queuedCount {
		studiotest.AssertJSON(t, receiveResponse().Body, map[string]string{"choices.0.message.content": "At last."})
	}
}
