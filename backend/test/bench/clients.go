//go:build linux

package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

type object = map[string]any

// apiKey is required by LiteLLM and ignored by the other systems.
const apiKey = "sk-bench-on-loopback-only-0123456789"

var httpClient = &http.Client{Timeout: 15 * time.Minute, Transport: &http.Transport{MaxIdleConnsPerHost: 64, DisableCompression: true}}

// question is a request that is independent of the protocol.
type question struct {
	// history alternates between user and assistant messages.
	history []string
	prompt  string
	// image is a PNG file in base64, or empty.
	image string
}

type (
	// prepareFunc performs the untimed setup for a question, such as encoding its request.
	prepareFunc func(context.Context, question) (sendFunc, error)
	// sendFunc sends the request and returns the complete response.
	sendFunc func() ([]byte, error)
)

func askQuestion(ctx context.Context, prepare prepareFunc, q question) ([]byte, error) {
	send, err := prepare(ctx, q)
	if err != nil {
		return nil, err
	}
	return send()
}

// buildMessages returns the history and the prompt. If there is an image, imageFields are set on the last message.
func (q question) buildMessages(imageFields object) []object {
	var messages []object
	for i, text := range q.history {
		messages = append(messages, object{"role": []string{"user", "assistant"}[i%2], "content": text})
	}
	message := object{"role": "user", "content": q.prompt}
	if q.image != "" {
		maps.Copy(message, imageFields)
	}
	return append(messages, message)
}

func (q question) formatImageURL() string { return "data:image/png;base64," + q.image }

func newJSONClient(url string, buildBody func(question) object) prepareFunc {
	return func(ctx context.Context, q question) (sendFunc, error) {
		body := encodeJSON(buildBody(q))
		return func() ([]byte, error) { return sendHTTP(ctx, http.MethodPost, url, body) }, nil
	}
}

func newCompletionsClient(baseURL string, config systemConfig) prepareFunc {
	return newCompletionsClientWithFields(baseURL, config, nil)
}

func newNonStreamingClient(baseURL string, config systemConfig) prepareFunc {
	return newCompletionsClientWithFields(baseURL, config, object{"stream": false})
}

func newCompletionsClientWithFields(baseURL string, config systemConfig, fields object) prepareFunc {
	return newJSONClient(baseURL+"/v1/chat/completions", func(q question) object {
		parts := []object{{"type": "text", "text": q.prompt}, {"type": "image_url", "image_url": object{"url": q.formatImageURL()}}}
		body := object{
			"model": config.model, "messages": q.buildMessages(object{"content": parts}), "stream": true,
			"temperature": 0, "max_tokens": config.maxTokens, "reasoning_effort": "none",
		}
		maps.Copy(body, fields)
		return body
	})
}

func newResponsesClient(baseURL string, config systemConfig) prepareFunc {
	return newJSONClient(baseURL+"/v1/responses", func(q question) object {
		parts := []object{{"type": "input_text", "text": q.prompt}, {"type": "input_image", "image_url": q.formatImageURL()}}
		return object{"model": config.model, "input": q.buildMessages(object{"content": parts}), "stream": true, "store": false}
	})
}

func newAnthropicClient(baseURL string, config systemConfig) prepareFunc {
	return newJSONClient(baseURL+"/v1/messages", func(q question) object {
		source := object{"type": "base64", "media_type": "image/png", "data": q.image}
		parts := []object{{"type": "text", "text": q.prompt}, {"type": "image", "source": source}}
		return object{
			"model": config.model, "messages": q.buildMessages(object{"content": parts}), "stream": true,
			"temperature": 0, "max_tokens": config.maxTokens,
		}
	})
}

func newOllamaClient(baseURL string, config systemConfig) prepareFunc {
	return newJSONClient(baseURL+"/api/chat", func(q question) object {
		return object{
			"model": config.model, "messages": q.buildMessages(object{"images": []string{q.image}}), "stream": true,
			"think": false, "options": object{"temperature": 0, "num_predict": config.maxTokens},
		}
	})
}

// storedConversation is a conversation in the studio's database.
type storedConversation struct{ baseURL, id string }

func createConversation(ctx context.Context, baseURL string) (storedConversation, error) {
	response, err := sendHTTP(ctx, http.MethodPost, baseURL+"/api/v1/conversations", []byte("{}"))
	return storedConversation{baseURL, gjson.GetBytes(response, "id").Str}, err
}

// executeRun starts a run and reads its events to the end.
func (c storedConversation) executeRun(ctx context.Context, body []byte) (runID string, events []byte, err error) {
	response, err := sendHTTP(ctx, http.MethodPost, c.baseURL+"/api/v1/conversations/"+c.id+"/runs", body)
	if err != nil {
		return "", nil, err
	}
	runID = gjson.GetBytes(response, "id").Str
	events, err = sendHTTP(ctx, http.MethodGet, c.baseURL+"/api/v1/runs/"+runID+"/events", nil)
	return runID, events, err
}

// newStoredRunClient creates a run for each prompt of the history. Each sample is a new branch from the last of them.
func newStoredRunClient(baseURL string, _ systemConfig) prepareFunc {
	return func(ctx context.Context, q question) (sendFunc, error) {
		conversation, err := createConversation(ctx, baseURL)
		parentID := ""
		for i := 0; i < len(q.history) && err == nil; i += 2 {
			parentID, _, err = conversation.executeRun(ctx, encodeJSON(object{"content": q.history[i]}))
		}
		run := object{"content": q.prompt, "parent_id": parentID}
		if q.image != "" {
			run["attachments"] = []object{{"name": "image.png", "data": q.image}}
		}
		body := encodeJSON(run)
		return func() ([]byte, error) {
			_, events, err := conversation.executeRun(ctx, body)
			return events, err
		}, err
	}
}

// sendHTTP returns the response body, and an error unless the status is 2xx. header alternates names and values.
func sendHTTP(ctx context.Context, method, url string, body []byte, header ...string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	for pair := range slices.Chunk(append(header, "Content-Type", "application/json", "Authorization", "Bearer "+apiKey), 2) {
		request.Header.Set(pair[0], pair[1])
	}
	response, err := httpClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var data bytes.Buffer
	_, err = data.ReadFrom(response.Body)
	if err == nil && response.StatusCode >= http.StatusMultipleChoices {
		err = fmt.Errorf("status %d: %.300s", response.StatusCode, &data)
	}
	return data.Bytes(), err
}

// parseFrames yields the JSON value on each line of an SSE, NDJSON or JSON response.
func parseFrames(response []byte) iter.Seq[gjson.Result] {
	return func(yield func(gjson.Result) bool) {
		for line := range bytes.Lines(response) {
			if !yield(gjson.ParseBytes(bytes.TrimPrefix(line, []byte("data: ")))) {
				return
			}
		}
	}
}

// extractAnswer returns the text of the answer in a response of any interface.
func extractAnswer(response []byte) string {
	var text strings.Builder
	for frame := range parseFrames(response) {
		switch cmp.Or(frame.Get("kind").Str, frame.Get("type").Str) {
		case "text":
			text.WriteString(frame.Get("text").Str)
		case "response.output_text.delta":
			text.WriteString(frame.Get("delta").Str)
		case "content_block_delta":
			text.WriteString(frame.Get("delta.text").Str)
		default:
			text.WriteString(cmp.Or(frame.Get("choices.0.delta.content").Str, frame.Get("choices.0.message.content").Str,
				frame.Get("message.content").Str, frame.Get("result.structuredContent.response").Str))
		}
	}
	return text.String()
}

func encodeJSON(value any) []byte {
	data, _ := json.Marshal(value) // The values are maps, slices, strings and numbers.
	return data
}
