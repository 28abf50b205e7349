//go:build model

package realmodel

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"studio/internal/mcpservers"
	"studio/test/localsite"
	"studio/test/studiotest"
)

const (
	// testContextLength is the default of TEST_CONTEXT_LENGTH in scripts/with-model.sh.
	testContextLength = 4096
	historyBytes      = 60_000
)

// truncationPattern matches Ollama's log when it drops messages, truncates a prompt, or shifts the context during generation.
var truncationPattern = regexp.MustCompile(`truncating input|context limit hit`)

func startArchiveServer(t *testing.T) studiotest.Server {
	tools := mcpservers.New("archive", "test")
	tools.AddTool(mcpservers.NewReadOnlyTool("read_history", "Read the history of Skerrow Harbour", `{"type":"object","properties":{}}`),
		func(context.Context, mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return mcp.NewToolResultText(localsite.History(historyBytes)), nil
		})
	listener := httptest.NewServer(server.NewStreamableHTTPServer(tools))
	t.Cleanup(listener.Close)
	return studiotest.Server{"url": listener.URL}
}

func countLoggedTruncations(t *testing.T) int {
	log, err := os.ReadFile(os.Getenv("OLLAMA_LOG"))
	require.NoError(t, err)
	return len(truncationPattern.FindAll(log, -1))
}

func TestRealModelNeverTruncatesALongConversation(t *testing.T) {
	studio := startStudio(t, "", studiotest.WithServer("archive", startArchiveServer(t)), studiotest.WithOnlyServers("archive"))
	initialTruncationCount, conversationPath := countLoggedTruncations(t), createConversation(t, studio)

	codeCounts, maxRoundTokens, maxResultBytes := map[string]int{}, 0, 0
	note := strings.Repeat("The boats went out at dawn and came back with herring. ", 8)
	for turn := 1; turn <= 30; turn++ {
		prompt := fmt.Sprintf("Note %d for my diary: %s Reply with the one word Noted.", turn, note)
		if turn == 3 {
			prompt = "Read the history of Skerrow Harbour with your tool. In which year was it founded?"
		}
		_, events := startStoredRun(t, studio, conversationPath, object{"content": prompt})
		for event := range events {
			if event.Get("kind").Str == "usage" {
				maxRoundTokens = max(maxRoundTokens, int(event.Get("usage.prompt_tokens").Int()+event.Get("usage.completion_tokens").Int()))
			}
			codeCounts[event.Get("code").Str]++
			maxResultBytes = max(maxResultBytes, int(event.Get("result.size").Int()))
		}
	}

	t.Logf("the largest round had %d tokens, and the largest result %d bytes; event codes: %v", maxRoundTokens, maxResultBytes, codeCounts)
	truncationCount := countLoggedTruncations(t)
	assert.Equal(t, initialTruncationCount, truncationCount, "truncations in Ollama's log")
	assert.LessOrEqual(t, maxRoundTokens, testContextLength)
	assert.GreaterOrEqual(t, maxResultBytes, historyBytes)
	assert.Positive(t, codeCounts["result_cut"], "the tool result must exceed the context window")
	assert.Positive(t, codeCounts["history_trimmed"], "the conversation must exceed the context window")

	// An oversized request that bypasses the studio shows that the log does report truncation.
	messages := []object{
		{"role": "user", "content": localsite.History(historyBytes)},
		{"role": "assistant", "content": "Read."},
		{"role": "user", "content": "Hi"},
	}
	request := object{"model": os.Getenv("TEST_MODEL"), "max_tokens": 1, "messages": messages}
	studiotest.Send(t, http.MethodPost, getOllamaURL(t)+"/v1/chat/completions", request)
	assert.Greater(t, countLoggedTruncations(t), truncationCount, "truncations in Ollama's log")
}
