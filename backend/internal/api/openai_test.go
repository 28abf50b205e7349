package api_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"studio/test/modeltest"
	"studio/test/studiotest"
)

func TestInvalidOpenAIRequestsReturnSpecificErrors(t *testing.T) {
	s := studiotest.Start(t, studiotest.WithOnlyServers())
	withMessage := func(json string) string { return `{"messages":[` + json + `]}` }
	withPart := func(json string) string { return withMessage(`{"role":"user","content":[` + json + `]}`) }
	const invalid, unsupported = "invalid_value", "unsupported_parameter"
	for _, c := range []struct{ route, body, code, messagePart string }{
		{chatRoute, ``, "invalid_json", "empty"},
		{chatRoute, `{"messages":`, "invalid_json", "at byte 12"},
		{chatRoute, `[]`, "invalid_json", "must be an object"},
		{chatRoute, "{\"model\":\"caf\xe9\"}", "invalid_json", "UTF-8"},
		{chatRoute, `{"x":` + strings.Repeat("[", 64), "json_too_deep", "64"},
		{chatRoute, `{}`, invalid, "`messages`"},
		{chatRoute, newChatBody(`"temperature":"hot"`), invalid, "`temperature` must be a number"},
		{chatRoute, newChatBody(`"temperature":3`), invalid, "from 0 to 2"},
		{chatRoute, newChatBody(`"max_steps":101`), invalid, "from 1 to 100"},
		{chatRoute, newChatBody(`"max_tokens":0`), invalid, "`max_tokens`"},
		{chatRoute, newChatBody(`"max_tokens":1.5`), invalid, "`max_tokens` must be an integer"},
		{chatRoute, newChatBody(`"seed":"7"`), invalid, "`seed` must be an integer"},
		{chatRoute, newChatBody(`"stop":[1]`), invalid, "`stop`"},
		{chatRoute, newChatBody(`"tool_choice":"always"`), invalid, "`tool_choice`"},
		{chatRoute, newChatBody(`"tools":[{"type":"custom"}]`), invalid, "`tools[0].type`"},
		{chatRoute, newChatBody(`"tools":[{"function":{"name":"a"}},{"function":{"name":"a"}}]`), invalid, "`tools[1].function.name` repeats"},
		{chatRoute, newChatBody(`"response_format":{"type":"json_schema"}`), invalid, "schema object"},
		{chatRoute, newChatBody(`"n":2`), unsupported, "`n`"},
		{chatRoute, newChatBody(`"logprobs":true`), unsupported, "`logprobs`"},
		{chatRoute, newChatBody(`"logit_bias":{"1":5}`), unsupported, "`logit_bias`"},
		{chatRoute, newChatBody(`"functions":[{"name":"a"}]`), unsupported, "`tools`"},
		{chatRoute, withMessage(`{"role":"robot"}`), invalid, "`messages[0].role`"},
		{chatRoute, withMessage(`{"role":"tool","content":"x"}`), invalid, "tool_call_id"},
		{chatRoute, withMessage(`{"role":"user","content":7}`), invalid, "`messages[0].content`"},
		{chatRoute, withMessage(`{"role":"user","contents":"Hi"}`), invalid, "`messages[0].content`"},
		{chatRoute, withPart(`{"type":"input_audio"}`), invalid, "input_audio"},
		{chatRoute, withPart(`{"type":"image_url","image_url":{"url":"` + s.SiteURL + `/cat.png"}}`), invalid, "data URL"},
		{chatRoute, withPart(`{"type":"image_url","image_url":"data:image/png;base64,AAAA"}`), "unsupported_attachment", "content[0]"},
		{chatRoute, withPart(`{"type":"file","file":{"filename":"a.zip","file_data":"UEsDBAAA"}}`), "unsupported_attachment", "a.zip"},
		{"/v1/completions", `{"prompt":["a","b"]}`, invalid, "`prompt`"},
		{"/v1/completions", `{"prompt":"a","suffix":"b"}`, unsupported, "`suffix`"},
		{responsesRoute, `{}`, invalid, "`input`"},
		{responsesRoute, `{"input":"a","previous_response_id":"resp_1"}`, unsupported, "stores no responses"},
		{responsesRoute, `{"input":"a","tools":[{"type":"web_search"}]}`, invalid, "web_search"},
		{responsesRoute, `{"input":"a","tools":[{"type":"mcp","server_url":"` + s.SiteURL + `"}]}`, unsupported, "catalog"},
		{responsesRoute, `{"input":[{"type":"item_reference","id":"msg_1"},{"role":"user","content":"a"}]}`, unsupported, "item_reference"},
		{"/v1/embeddings", `{"input":"a"}`, invalid, "`model`"},
		{"/v1/embeddings", `{"model":"embedder","input":[]}`, invalid, "`input`"},
		{"/v1/embeddings", `{"model":"embedder","input":[[1,2]]}`, invalid, "token ids"},
	} {
		t.Run(c.messagePart, func(t *testing.T) {
			requireAPIError(t, s.Do(http.MethodPost, c.route, c.body), http.StatusBadRequest, c.code, c.messagePart)
		})
	}
	assert.Empty(t, s.Model.Requests())
}

func TestModelsAreListedWithTheDefaultFirst(t *testing.T) {
	s := studiotest.Start(t, studiotest.WithOnlyServers())
	s.Model.SetModels(modeltest.Model{Name: "hf.co/org/small:latest"}, multimodalModel, modeltest.Model{Name: "large:cloud", Cloud: true})
	for _, prefix := range []string{"/v1", "/api/v1"} {
		studiotest.AssertJSON(t, s.Do(http.MethodGet, prefix+"/models", nil).Body, map[string]string{
			"data.#.id": `["qwen3:8b","hf.co/org/small:latest","large:cloud"]`, "data.#(cloud==true)#.id": `["large:cloud"]`,
		})
	}
	for _, id := range []string{"hf.co/org/small", "qwen3:8b+time"} {
		studiotest.AssertJSON(t, s.Do(http.MethodGet, "/v1/models/"+id, nil).Body, map[string]string{"id": id, "object": "model"})
	}
	requireAPIError(t, s.Do(http.MethodGet, "/v1/models/absent", nil), http.StatusNotFound, "model_not_found", "ollama pull absent")
}

func TestLegacyCompletionsAnswerAPrompt(t *testing.T) {
	s := studiotest.Start(t, studiotest.WithOnlyServers("time"))
	s.Model.ScriptPrompt("Tokyo", modeltest.Turn{Calls: []modeltest.Call{tokyoCall}}, modeltest.TextResponse("It is noon."))
	studiotest.AssertJSON(t, s.Do(http.MethodPost, "/v1/completions", `{"prompt":["Tokyo?"],"max_tokens":50}`).Body, map[string]string{
		"object": "text_completion", "choices": `[{"index":0,"text":"It is noon.","finish_reason":"stop","logprobs":null}]`,
	})

	frames := parseSSEFrames(t, s.Do(http.MethodPost, "/v1/completions", `{"prompt":"Tokyo?","stream":true}`).Body)
	assert.Equal(t, "It is noon.", joinFrameValues(frames, "choices.0.text"))
	assert.Equal(t, "stop", joinFrameValues(frames, "choices.0.finish_reason"))
	assert.Equal(t, "[DONE]", frames[len(frames)-1].data)
}

func TestTextThatTheServerWouldTruncateIsNotEmbedded(t *testing.T) {
	s := studiotest.Start(t, studiotest.WithOnlyServers())
	// The scripted model counts one token for a text, which fills a context window of 3 with the special tokens.
	s.Model.SetModels(modeltest.Model{Name: modeltest.EmbedModel, Capabilities: []string{"embedding"}, Window: 3})
	const input = `"model":"embedder","input":["first","second"]`
	requireAPIError(t, s.Do(http.MethodPost, "/v1/embeddings", "{"+input+"}"), http.StatusBadRequest, "context_length_exceeded", "text 1")
	assert.Equal(t, "context_length_exceeded", s.Do(http.MethodPost, "/api/embed", "{"+input+`,"truncate":false}`).Get("code").Str)
	assert.Equal(t, int64(2), s.Do(http.MethodPost, "/api/embed", "{"+input+"}").Get("embeddings.#").Int())
}
