package api_test

import (
	"bufio"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"studio/internal/config"
	"studio/test/localsite"
	"studio/test/modeltest"
	"studio/test/studiotest"
)

func TestCompletionSumsRoundsAndOmitsMCPCalls(t *testing.T) {
	s := studiotest.Start(t, studiotest.WithOnlyServers("time"))
	s.Model.SetResponses(
		modeltest.Turn{Reasoning: "Hm.", Calls: []modeltest.Call{tokyoCall}, PromptTokens: 100},
		modeltest.Turn{Text: "Noon.", PromptTokens: 150, CachedTokens: 90},
	)
	studiotest.AssertJSON(t, s.Do(http.MethodPost, "/api/v1/chat/completions", newChatBody()).Body, map[string]string{
		"object": "chat.completion", "model": modeltest.DefaultModel, "choices.0.[finish_reason,logprobs]": `["stop",null]`,
		"choices.0.message":   `{"role":"assistant","content":"Noon.","reasoning":"Hm.","refusal":null}`,
		"usage.prompt_tokens": "250", "usage.total_tokens": "253", "usage.prompt_tokens_details.cached_tokens": "90",
		"reasoning_trace.0.node":                        "bootstrap",
		`reasoning_trace.#(node=="tools").trace.server`: "time",
	})
}

func TestEveryFrameOfAChatStreamIsAChunk(t *testing.T) {
	s := studiotest.Start(t, studiotest.WithOnlyServers("time"))
	const answer = "It is <noon>,\n\n\"sharp\" \u2028 in 東京 🕛."
	s.Model.SetResponses(modeltest.Turn{Reasoning: "Hm.", Calls: []modeltest.Call{tokyoCall}}, modeltest.TextResponse(answer))
	frames := parseSSEFrames(t, s.Do(http.MethodPost, chatRoute, newChatBody(`"stream":true`)).Body)

	chunks := frames[:len(frames)-1]
	for index, frame := range chunks {
		studiotest.AssertJSON(t, frame.data, map[string]string{
			"id": gjson.Get(frames[0].data, "id").Str, "object": "chat.completion.chunk", "choices.#": "1", "choices.0.delta.tool_calls": "",
		})
		choice := gjson.Get(frame.data, "choices.0")
		assert.Equal(t, index == 0, choice.Get("delta.role").Exists(), frame.data)
		assert.Equal(t, index == len(chunks)-1, choice.Get("finish_reason").Str == "stop", frame.data)
		if frame.event == "trace" {
			studiotest.AssertJSON(t, frame.data, map[string]string{"choices.0.delta": `{"content":""}`, "[summary,occurred_at,trace.kind].#": "3"})
		}
	}
	assert.Equal(t, answer, joinFrameValues(chunks, "choices.0.delta.content"))
	assert.Equal(t, "Hm.", joinFrameValues(chunks, "choices.0.delta.reasoning"))
	assert.Regexp(t, "^bootstrap.*tools", joinFrameValues(chunks, "node"))
	assert.Equal(t, "[DONE]", frames[len(frames)-1].data)
}

func TestEachTokenIsFlushedBeforeTheNextIsGenerated(t *testing.T) {
	for _, route := range []string{chatRoute, messagesRoute, ollamaChatRoute} {
		s := studiotest.Start(t, studiotest.WithOnlyServers())
		s.Model.SetResponses(modeltest.Turn{Text: "first second", Barrier: "more"})
		response := studiotest.Open(t, http.MethodPost, s.URL+route, newChatBody(`"stream":true`))
		lines := bufio.NewScanner(response.Body)
		for !strings.Contains(lines.Text(), `:"first`) {
			require.True(t, lines.Scan(), "the stream of %s ended without the token", route)
		}
		require.NoError(t, response.Body.Close())
		studiotest.WaitUntil(t, "the disconnect to stop the model", func() bool { return s.Model.Active.Load() == 0 })
	}
}

func TestErrorsBeforeTheStreamStartsSetTheHTTPStatus(t *testing.T) {
	unreachable := studiotest.Start(t, studiotest.WithOnlyServers(),
		studiotest.WithConfig(func(c *config.Config) { c.LLMBaseURL = modeltest.NewUnreachableURL(t) + "/v1" }))
	s := studiotest.Start(t, studiotest.WithOnlyServers())
	for _, stream := range []string{`"stream":true`, `"stream":false`} {
		response := unreachable.Do(http.MethodPost, chatRoute, newChatBody(stream))
		requireAPIError(t, response, http.StatusServiceUnavailable, "model_server_unreachable", "ollama serve")
		response = s.Do(http.MethodPost, chatRoute, newChatBody(stream, `"model":"absent"`))
		requireAPIError(t, response, http.StatusNotFound, "model_not_found", "ollama pull absent")
		response = s.Do(http.MethodPost, chatRoute, newChatBody(stream, `"mcp_servers":["absent"]`))
		requireAPIError(t, response, http.StatusBadRequest, "unknown_server", "absent")
	}
}

func TestAFailureDuringAStreamIsAnErrorFrame(t *testing.T) {
	s := studiotest.Start(t, studiotest.WithOnlyServers())
	s.Model.SetResponses(modeltest.Turn{Text: "Half an ", Drop: true})
	frames := parseSSEFrames(t, s.Do(http.MethodPost, chatRoute, newChatBody(`"stream":true`)).Body)
	failure := frames[len(frames)-2]
	require.Equal(t, "error", failure.event)
	assert.Regexp(t, `^\{"error":`, failure.data)
	assert.Equal(t, "[DONE]", frames[len(frames)-1].data)
	studiotest.AssertJSON(t, failure.data, map[string]string{
		"error.code": "model_stream_broken", "message": gjson.Get(failure.data, "error.message").Str,
	})
}

func TestErrorAfterAToolRanDisablesSDKRetries(t *testing.T) {
	s := studiotest.Start(t, studiotest.WithOnlyServers("time"))
	s.Model.SetResponses(modeltest.Turn{Calls: []modeltest.Call{tokyoCall}}, modeltest.Turn{Status: 500, Error: "out of memory"})
	response := s.Do(http.MethodPost, chatRoute, newChatBody())
	assert.Equal(t, http.StatusBadGateway, response.Status)
	assert.Equal(t, "false", response.Header.Get("X-Should-Retry"))
}

func TestFullRunQueueReturns429(t *testing.T) {
	s := studiotest.Start(t, studiotest.WithOnlyServers(), studiotest.WithConfig(func(c *config.Config) { c.MaxRuns = 1 }))
	s.Model.SetResponses(modeltest.Turn{Text: "Slow answer", Barrier: "go"})
	statuses := make(chan int)
	for range 3 {
		go func() { statuses <- s.Do(http.MethodPost, chatRoute, newChatBody()).Status }()
	}
	studiotest.WaitUntil(t, "a full queue", func() bool {
		return strings.Contains(s.Do(http.MethodGet, "/metrics", nil).Body, "studio_runs_waiting 2")
	})
	response := s.Do(http.MethodPost, chatRoute, newChatBody(`"stream":true`))
	s.Model.ReleaseBarrier("go")
	for range 3 {
		assert.Equal(t, http.StatusOK, <-statuses)
	}
	requireAPIError(t, response, http.StatusTooManyRequests, "too_many_runs", "MAX_RUNS")
	assert.NotEmpty(t, response.Header.Get("Retry-After"))
}

func TestChatFieldsAreForwardedToTheModel(t *testing.T) {
	s := studiotest.Start(t, studiotest.WithOnlyServers())
	s.Model.SetModels(multimodalModel)
	image := "data:image/png;base64," + pngBase64
	response := s.Do(http.MethodPost, chatRoute, "\uFEFF"+`{"temperature":0,"top_p":0.5,"seed":0,"stop":"END",
		"presence_penalty":1,"frequency_penalty":-1,"max_tokens":9,"max_completion_tokens":77,"reasoning_effort":"low",
		"n":1,"logprobs":false,"logit_bias":{},"tools":null,"tool_choice":null,"novel":{},
		"messages":[{"role":"developer","content":[{"type":"text","text":"Be"},{"type":"text","text":"brief."}]},
		{"role":"user","content":[{"type":"file","file":{"filename":"a.txt","file_data":"data:text/plain;base64,//5oAGkAIQA="}}]},
		{"role":"assistant","content":null,"tool_calls":[{"id":"c1","type":"function","function":{"name":"look","arguments":""}}]},
		{"role":"tool","tool_call_id":"c1","content":""},
		{"role":"user","content":[{"type":"text","text":"And this?"},{"type":"image_url","image_url":{"url":"`+image+`"}}]}]}`)
	require.Equal(t, http.StatusOK, response.Status, response.Body)
	assertModelRequest(t, s, map[string]string{
		"[temperature,top_p,seed,stop,presence_penalty,frequency_penalty,max_tokens,reasoning_effort]": `[0,0.5,0,["END"],1,-1,77,"low"]`,
		"messages.0": `{"role":"system","content":"Be\nbrief."}`, "messages.2.tool_calls.0.function.arguments": "{}",
		"messages.3.tool_call_id": "c1", "messages.4.content.0.image_url.url": image,
	})
	assert.Contains(t, getLastModelRequest(t, s).Get("messages.1.content").Str, "hi!", "the UTF-16 file")
}

func TestVariantSpellingsOfChatFieldsAreAccepted(t *testing.T) {
	s := studiotest.Start(t, studiotest.WithOnlyServers())
	s.Model.SetModels(multimodalModel)
	response := s.Do(http.MethodPost, chatRoute, newChatBody(
		`"tools":[{"type":"function","name":"save_note","description":"Save.","parameters":`+noteSchema+`}]`,
		`"max_tokens":150.0,"seed":4.2e1,"n":1.0,"max_steps":3.0,"reasoning":{"effort":"low"}`))
	require.Equal(t, http.StatusOK, response.Status, response.Body)
	assertModelRequest(t, s, map[string]string{
		"[max_tokens,seed,reasoning_effort]":                           `[150,42,"low"]`,
		"tools.0.function.[name,description,parameters.properties.id]": `["save_note","Save.",{"type":"integer"}]`,
	})
}

func TestServersAreSelectedByFieldSuffixOrHeader(t *testing.T) {
	s := studiotest.Start(t, studiotest.WithOnlyServers("time", "deepwiki"))
	for _, c := range []struct {
		field, header    string
		hasTime, hasWiki bool
	}{
		{`"model":""`, "", true, true},
		{`"mcp_servers":[]`, "time", false, false},
		{`"model":"qwen3:8b+time"`, "deepwiki", true, false},
		{`"model":"+time+deepwiki"`, "", true, true},
		{`"model":"qwen3:8b+none"`, "", false, false},
		{`"model":"qwen3:8b+time","mcp_servers":["deepwiki"]`, "", false, true},
		{`"model":"qwen3:8b"`, "deepwiki , time", true, true},
		{`"model":"qwen3:8b"`, "none", false, false},
	} {
		var header []string
		if c.header != "" {
			header = []string{"X-MCP-Servers", c.header}
		}
		for _, route := range []string{chatRoute, messagesRoute, ollamaChatRoute} {
			response := s.Do(http.MethodPost, route, newChatBody(c.field), header...)
			require.Equal(t, http.StatusOK, response.Status, response.Body)
			tools := fmt.Sprint(getLastModelRequest(t, s).Tools())
			assert.Equal(t, c.hasTime, strings.Contains(tools, "convert_time"), "%s: %+v", route, c)
			assert.Equal(t, c.hasWiki, strings.Contains(tools, "read_wiki"), "%s: %+v", route, c)
		}
	}
}

func TestAFollowUpRequestRestoresTheMCPRounds(t *testing.T) {
	s := studiotest.Start(t, studiotest.WithOnlyServers("time"))
	s.Model.SetResponses(
		modeltest.Turn{Text: "Looking.", Calls: []modeltest.Call{{Name: "get_current_time", Arguments: `{"timezone":"Europe/Oslo"}`}}},
		modeltest.Turn{Calls: []modeltest.Call{{Name: "functions.save_note", Arguments: `{"id":"7"}`}, tokyoCall}},
	)
	first := s.Do(http.MethodPost, chatRoute, newChatBody(noteTool))
	studiotest.AssertJSON(t, first.Body, map[string]string{
		"choices.0.finish_reason": "tool_calls", "choices.0.message.tool_calls.#.function": `[{"name":"save_note","arguments":"{\"id\":7}"}]`,
	})
	id := first.Get("choices.0.message.tool_calls.0.id").Str
	followUp := `{` + noteTool + `,"messages":[{"role":"user","content":"Hello"},` + first.Get("choices.0.message").Raw +
		`,{"role":"tool","tool_call_id":"` + id + `","content":"saved"}]}`

	for range 2 { // a client may retry the follow-up
		studiotest.AssertJSON(t, s.Do(http.MethodPost, chatRoute, followUp).Body, map[string]string{
			`reasoning_trace.#(node=="tools")#`: "[]", `reasoning_trace.#(trace.kind=="notice")#`: "[]",
		})
		assertModelRequest(t, s, map[string]string{
			"messages.#.role": `["system","user","assistant","tool","assistant","tool","tool"]`, "messages.2.content": "Looking.",
			"messages.3.content.@fromstr.timezone": "Europe/Oslo", "messages.5.content.@fromstr.timezone": "Asia/Tokyo",
			"messages.4.tool_calls.#.function.name": `["get_current_time","save_note"]`, "messages.6.tool_call_id": id,
		})
	}

	unknown := s.Do(http.MethodPost, chatRoute, strings.ReplaceAll(followUp, id, "call_other"))
	studiotest.AssertJSON(t, unknown.Body, map[string]string{
		"reasoning_trace.0.trace.code": "rounds_forgotten", "choices.0.finish_reason": "stop",
	})
	assertModelRequest(t, s, map[string]string{"messages.#.role": `["system","user","assistant","tool"]`})
}

func TestTheClientsToolOptionsApply(t *testing.T) {
	s := studiotest.Start(t, studiotest.WithOnlyServers("time"))
	noteCall := modeltest.Call{Name: "save_note", Arguments: `{}`}
	timeTurn, twoNotesTurn := modeltest.Turn{Calls: []modeltest.Call{tokyoCall}}, modeltest.Turn{Calls: []modeltest.Call{noteCall, noteCall}}
	for name, c := range map[string]struct {
		fields        string
		turns         []modeltest.Turn
		expectedCalls string
	}{
		"name clash":  {`"tools":[{"function":{"name":"get_current_time"}}]`, []modeltest.Turn{timeTurn}, `["get_current_time"]`},
		"parallel":    {noteTool, []modeltest.Turn{twoNotesTurn}, `["save_note","save_note"]`},
		"single call": {noteTool + `,"parallel_tool_calls":false`, []modeltest.Turn{twoNotesTurn}, `["save_note"]`},
		"none":        {noteTool + `,"tool_choice":"none"`, []modeltest.Turn{{Text: "No.", Calls: []modeltest.Call{noteCall}}}, ""},
		"by name": {
			noteTool + `,"tool_choice":{"type":"function","function":{"name":"save_note"}}`,
			[]modeltest.Turn{timeTurn, {Calls: []modeltest.Call{noteCall}}},
			`["save_note"]`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			s.Model.SetResponses(c.turns...)
			studiotest.AssertJSON(t, s.Do(http.MethodPost, chatRoute, newChatBody(c.fields)).Body,
				map[string]string{"object": "chat.completion", "choices.0.message.tool_calls.#.function.name": c.expectedCalls})
		})
	}
}

func TestAModelServerWithoutOllamasAPIWorks(t *testing.T) {
	model := modeltest.New()
	model.SetFlavor(modeltest.LMStudio)
	upstream := httptest.NewServer(model)
	t.Cleanup(upstream.Close)
	s := studiotest.Start(t, studiotest.WithOnlyServers("time"),
		studiotest.WithConfig(func(c *config.Config) { c.LLMBaseURL = upstream.URL + "/v1" }))
	model.SetResponses(modeltest.Turn{Reasoning: "Hm.", Calls: []modeltest.Call{tokyoCall}, Fragments: true}, modeltest.TextResponse("Noon."))
	studiotest.AssertJSON(t, s.Do(http.MethodPost, chatRoute, newChatBody()).Body, map[string]string{
		"choices.0.message.reasoning": "Hm.", `reasoning_trace.#(node=="tools").trace.result.@fromstr.timezone`: "Asia/Tokyo",
	})
	for path, expected := range map[string]map[string]string{
		"/v1/models":   {"data.0.id": modeltest.DefaultModel},
		"/ready":       {"status": "ready"},
		"/api/tags":    {"models.0.[model,details.family]": `["qwen3:8b",""]`},
		"/api/ps":      {"models": "[]"},
		"/api/version": {"version": "0.24.0"},
	} {
		studiotest.AssertJSON(t, s.Do(http.MethodGet, path, nil).Body, expected)
	}
	studiotest.AssertJSON(t, s.Do(http.MethodPost, "/api/show", `{"model":"qwen3:8b"}`).Body,
		map[string]string{"capabilities": `["completion","tools"]`, "model_info": "{}"})
	assert.Equal(t, http.StatusNotFound, s.Do(http.MethodPost, "/api/show", `{"model":"absent"}`).Status)
}

func TestOneRunCallsAStdioServerAndAnHTTPServer(t *testing.T) {
	s := studiotest.Start(t)
	s.Model.SetResponses(modeltest.Turn{Calls: []modeltest.Call{
		{Name: "fetch", Arguments: `{"url":"` + s.SiteURL + localsite.Article + `"}`},
		{Name: "ask_wiki_question", Arguments: `{"repoName":"a/b","question":"What is it?"}`},
	}}, modeltest.TextResponse("Both read."))

	response := s.Do(http.MethodPost, chatRoute, newChatBody(`"stream":false`))

	assert.Equal(t, "Both read.", response.Get("choices.0.message.content").Str)
	results := getLastModelRequest(t, s).Get(`messages.#(role=="tool")#.content`).Raw
	assert.Contains(t, results, localsite.ArticleFact)
	assert.Contains(t, results, localsite.WikiFact)
}
