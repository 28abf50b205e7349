package api_test

import (
	"io"
	"log"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"studio/test/modeltest"
	"studio/test/studiotest"
)

// streamEndings maps each route to text near the end of a successful stream.
var streamEndings = map[string]string{chatRoute: `"finish_reason":"stop"`, messagesRoute: "message_stop", ollamaChatRoute: `"done":true`}

// BenchmarkChat measures streamed chat completions on a scripted model with no delay: through the studio, and directly as a baseline.
func BenchmarkChat(b *testing.B) {
	question := `{"role":"user","content":"Hello"}`
	image := `{"role":"user","content":[{"type":"image_url","image_url":{"url":"data:image/png;base64,` +
		encodeBase64("\x89PNG\r\n\x1a\n"+strings.Repeat("\x00", 5<<20)) + `"}}]}`
	history := strings.Repeat(`{"role":"user","content":"What comes next in the list?"},{"role":"assistant","content":"The next item."},`, 500)
	for _, c := range []struct {
		name, messages string
		turns          []modeltest.Turn
	}{
		{"20Tokens", question, []modeltest.Turn{newTokensTurn(20)}},
		{"OneTimeCall", question, []modeltest.Turn{{Calls: []modeltest.Call{tokyoCall}}, newTokensTurn(20)}},
		{"20000Tokens", question, []modeltest.Turn{newTokensTurn(20_000)}},
		{"1000Messages", history + question, []modeltest.Turn{newTokensTurn(20)}},
		{"5MBImage", image, []modeltest.Turn{newTokensTurn(20)}},
	} {
		s := startBenchmarkStudio(b, studiotest.WithOnlyServers("time"))
		body := `{"model":"qwen3:8b","stream":true,"messages":[` + c.messages + `]}`
		for _, target := range []benchmarkTarget{
			{"direct", s.Model.URL, chatRoute, body, c.turns[len(c.turns)-1:]}, {"studio", s.URL, chatRoute, body, c.turns},
		} {
			b.Run(c.name+"/"+target.name, func(b *testing.B) { b.ReportMetric(measureMedians(b, s, target)[0], "median-ms") })
		}
		s.Stop()
	}
}

// BenchmarkProtocols compares a streamed run with one tool call through each protocol, and one direct request to the model. The
// requests alternate, so that a change in the machine's load affects all equally.
func BenchmarkProtocols(b *testing.B) {
	s := startBenchmarkStudio(b, studiotest.WithOnlyServers("time"))
	body, turns := newChatBody(`"model":"qwen3:8b","stream":true`), []modeltest.Turn{{Calls: []modeltest.Call{tokyoCall}}, newTokensTurn(20)}
	medians := measureMedians(b, s,
		benchmarkTarget{"direct", s.Model.URL, chatRoute, body, turns[1:]},
		benchmarkTarget{"openai", s.URL, chatRoute, body, turns},
		benchmarkTarget{"anthropic", s.URL, messagesRoute, body, turns},
		benchmarkTarget{"ollama", s.URL, ollamaChatRoute, body, turns},
	)
	b.ReportMetric(medians[1], "openai-median-ms")
	b.ReportMetric(medians[1]/medians[0], "openai/direct")
	b.ReportMetric(medians[2]/medians[1], "anthropic/openai")
	b.ReportMetric(medians[3]/medians[1], "ollama/openai")
}

type benchmarkTarget struct {
	name, baseURL, route, body string
	turns                      []modeltest.Turn
}

func startBenchmarkStudio(b *testing.B, options ...studiotest.Option) *studiotest.Studio {
	previousOutput := log.Writer()
	b.Cleanup(func() { log.SetOutput(previousOutput) })
	log.SetOutput(io.Discard)
	s := studiotest.Start(b, options...)
	model := multimodalModel
	model.Window = 131072
	s.Model.SetModels(model)
	return s
}

// newTokensTurn returns a turn of distinct words, because the agent's repetition detector stops repeated text.
func newTokensTurn(tokenCount int) modeltest.Turn {
	words := strings.Fields("the quick brown fox jumps over a lazy dog and then rests")
	var text strings.Builder
	for index := range tokenCount {
		text.WriteString(words[index%len(words)] + string(rune('a'+index*index/7%26)) + " ")
	}
	return modeltest.TextResponse(strings.TrimSpace(text.String()))
}

// measureMedians returns the median duration of a request to each target, in milliseconds.
func measureMedians(b *testing.B, s *studiotest.Studio, targets ...benchmarkTarget) []float64 {
	durations := make([][]time.Duration, len(targets))
	for b.Loop() {
		for index, target := range targets {
			s.Model.SetResponses(target.turns...)
			startedAt := time.Now()
			response := studiotest.Send(b, http.MethodPost, target.baseURL+target.route, target.body)
			durations[index] = append(durations[index], time.Since(startedAt))
			require.Contains(b, response.Body[max(0, len(response.Body)-4000):], streamEndings[target.route])
		}
	}
	medians := make([]float64, len(targets))
	for index, samples := range durations {
		slices.Sort(samples)
		medians[index] = float64(samples[len(samples)/2].Microseconds()) / 1000
	}
	return medians
}
