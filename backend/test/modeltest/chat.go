package modeltest

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"
)

func (s *Server) handleChat(w http.ResponseWriter, r *http.Request) {
	s.Active.Add(1)
	defer s.Active.Add(-1)
	body, _ := io.ReadAll(r.Body)
	request := Request{Body: body, Conversation: r.Header.Get("X-Conversation")}
	model, found := s.loadModel(w, r, request.Get("model").Str)
	if !found {
		return
	}
	if status, message := s.Flavor().validateRequest(request, model); status != 0 {
		writeError(w, r, status, message)
		return
	}
	// A request that only fills the prompt cache consumes no scripted turn.
	turn := Turn{Text: "Hi", Finish: "length"}
	if request.Get("max_tokens").Int() != 1 {
		turn = s.selectTurn(request)
	}
	sleepUntil(r.Context(), time.Now(), turn.WaitMS)
	if turn.Status != 0 {
		w.Header().Set("Retry-After", cmp.Or(turn.RetryAfter, "0"))
		writeError(w, r, turn.Status, turn.Error)
		return
	}
	turn.PromptTokens = cmp.Or(turn.PromptTokens, len(body)/4)
	if len(turn.Calls) > 0 {
		turn.Finish = cmp.Or(turn.Finish, "tool_calls")
	}
	turn.Finish = cmp.Or(turn.Finish, "stop")
	w.Header().Set("Content-Type", "text/event-stream")
	writer := &turnWriter{
		server: s, flavor: s.Flavor(), ctx: r.Context(), w: w, turn: turn, model: quoteJSON(model.Name), startTime: time.Now(),
	}
	writer.writeTurn()
}

// turnWriter streams one Turn.
type turnWriter struct {
	server *Server
	flavor Flavor
	ctx    context.Context
	w      http.ResponseWriter
	turn   Turn
	// model is a JSON string.
	model      string
	startTime  time.Time
	deltaCount int
}

func (t *turnWriter) writeTurn() {
	if t.flavor == OpenRouter {
		_, _ = io.WriteString(t.w, strings.Repeat(": OPENROUTER PROCESSING\n\n", openRouterCommentCount))
	}
	reasoningField := t.flavor.getReasoningField()
	if t.turn.Fragments {
		reasoningField = "reasoning_content"
	}
	for _, text := range t.splitText(t.turn.Reasoning) {
		t.writeDelta(`"content":"","` + reasoningField + `":` + quoteJSON(text))
	}
	for _, text := range t.splitText(t.turn.Text) {
		t.writeDelta(`"content":` + quoteJSON(text))
	}
	sleepUntil(t.ctx, time.Now(), t.turn.CallDelayMS)
	for i, call := range t.turn.Calls {
		t.writeCall(i, call)
	}
	for _, data := range t.turn.Raw {
		t.writeData(data)
	}
	switch {
	case t.turn.Hang:
		<-t.ctx.Done()
	case t.turn.StreamError != "":
		t.writeStreamError()
	case !t.turn.Drop:
		t.writeEnd()
	}
}

func (t *turnWriter) writeStreamError() {
	switch t.flavor {
	case Ollama024: // it sends an empty chunk instead of the message
		t.model = `""`
		t.writeChunk(`"choices":[{"index":0,"delta":{"role":"assistant","content":""},"finish_reason":null}]`)
	case LMStudio:
		t.writeData(`{"error":` + quoteJSON(t.turn.StreamError) + `}`)
	case OpenRouter:
		t.writeChunk(`"error":{"code":502,"message":` + quoteJSON(t.turn.StreamError) + `},"choices":[{"delta":{},"finish_reason":"error"}]`)
	default:
		t.writeData(`{"error":{"message":` + quoteJSON(t.turn.StreamError) + `,"type":"api_error"}}`)
	}
}

func (t *turnWriter) writeEnd() {
	t.writeChunk(`"choices":[{"index":0,"delta":{"role":"assistant","content":""},"finish_reason":` + quoteJSON(t.turn.Finish) + `}]`)
	details := ""
	if t.flavor != Ollama024 {
		details = fmt.Sprintf(`,"prompt_tokens_details":{"cached_tokens":%d}`, t.turn.CachedTokens)
	}
	t.writeChunk(fmt.Sprintf(`"choices":[],"usage":{"prompt_tokens":%d,"completion_tokens":%d,"total_tokens":%d%s}`,
		t.turn.PromptTokens, t.deltaCount, t.turn.PromptTokens+t.deltaCount, details))
	t.writeData("[DONE]")
}

func (t *turnWriter) writeCall(index int, call Call) {
	id := strings.TrimPrefix(cmp.Or(call.ID, fmt.Sprintf("call_%08d", t.server.callCount.Add(1))), "-")
	const format = `"content":"","tool_calls":[{"id":%s,"index":%d,"type":"function","function":{"name":%s,"arguments":%s}}]`
	if !t.turn.Fragments && t.flavor.isOllama() {
		t.writeDelta(fmt.Sprintf(format, quoteJSON(id), index, quoteJSON(call.Name), quoteJSON(call.Arguments)))
		return
	}
	t.writeDelta(fmt.Sprintf(format, quoteJSON(id), index, quoteJSON(call.Name), `""`))
	for fragment := range slices.Chunk([]rune(call.Arguments), 3) {
		t.writeDelta(fmt.Sprintf(`"tool_calls":[{"index":%d,"function":{"arguments":%s}}]`, index, quoteJSON(string(fragment))))
	}
}

func (t *turnWriter) splitText(text string) (chunks []string) {
	if t.turn.ChunkSize == 0 && text != "" {
		return strings.SplitAfter(text, " ")
	}
	for chunk := range slices.Chunk([]rune(text), max(1, t.turn.ChunkSize)) {
		chunks = append(chunks, string(chunk))
	}
	return chunks
}

func (t *turnWriter) writeDelta(fields string) {
	sleepUntil(t.ctx, t.startTime, t.turn.GapMS*float64(t.deltaCount))
	t.writeChunk(`"choices":[{"index":0,"delta":{"role":"assistant",` + fields + `},"finish_reason":null}]`)
	t.deltaCount++
	if t.deltaCount == 1 && t.turn.Barrier != "" {
		t.server.waitForBarrier(t.ctx, t.turn.Barrier)
		t.startTime = time.Now()
	}
}

func (t *turnWriter) writeChunk(fields string) {
	t.writeData(`{"id":"chatcmpl-1","object":"chat.completion.chunk","created":1,"model":` + t.model +
		`,"system_fingerprint":"fp_ollama",` + fields + `}`)
}

func (t *turnWriter) writeData(data string) {
	_, _ = io.WriteString(t.w, "data: "+data+"\n\n")
	t.w.(http.Flusher).Flush()
}

// sleepUntil sleeps until offsetMS milliseconds after startTime, so that delays do not accumulate drift.
func sleepUntil(ctx context.Context, startTime time.Time, offsetMS float64) {
	if offsetMS == 0 {
		return
	}
	select {
	case <-time.After(time.Until(startTime.Add(time.Duration(offsetMS * float64(time.Millisecond))))):
	case <-ctx.Done():
	}
}

func quoteJSON(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}
