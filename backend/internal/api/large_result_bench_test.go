package api_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"studio/test/modeltest"
	"studio/test/studiotest"
)

// startLogServer serves the tool read_log. Its result is encoded in advance, so that the server's work is negligible.
func startLogServer(b *testing.B, text string) (url string) {
	tools := server.NewMCPServer("logs", "1")
	tools.AddTool(mcp.NewTool("read_log", mcp.WithReadOnlyHintAnnotation(true)), nil)
	handler, encodedText := server.NewStreamableHTTPServer(tools), gjson.AppendJSONString(nil, text)
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if gjson.GetBytes(body, "method").Str != string(mcp.MethodToolsCall) {
			r.Body = io.NopCloser(bytes.NewReader(body))
			handler.ServeHTTP(w, r)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"result":{"content":[{"type":"text","text":`, gjson.GetBytes(body, "id").Raw)
		_, _ = w.Write(encodedText)
		fmt.Fprint(w, `}]}}`)
	}))
	b.Cleanup(listener.Close)
	return listener.URL
}

// BenchmarkLargeToolResult measures a streamed chat completion whose tool returns 10 MB, of which the model needs one line in the middle.
func BenchmarkLargeToolResult(b *testing.B) {
	const relevantLine = "2026-01-31 09:31:00 ERROR the payment was declined: card expired\n"
	var text strings.Builder
	for index := 0; text.Len() < 10e6; index++ {
		fmt.Fprintf(&text, "2026-01-31 09:30:00 INFO request \"GET /orders/%d\" took %d ms, café\n", index, index%97)
		if index == 70_000 {
			text.WriteString(relevantLine)
		}
	}
	s := startBenchmarkStudio(b, studiotest.WithServer("logs", studiotest.Server{"url": startLogServer(b, text.String())}),
		studiotest.WithOnlyServers("logs"))
	body := `{"model":"qwen3:8b","stream":true,"messages":[{"role":"user","content":"Why was the payment for my order declined?"}]}`
	turns := []modeltest.Turn{modeltest.ToolCallResponse("read_log", "{}"), newTokensTurn(20)}
	b.ReportAllocs()
	b.ReportMetric(measureMedians(b, s, benchmarkTarget{"studio", s.URL, chatRoute, body, turns})[0], "median-ms")
	requests := s.Model.Requests()
	require.Contains(b, requests[len(requests)-1].Last(), strings.TrimSpace(relevantLine))
}
