package mcpserver

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"studio/test/localsite"
	"studio/test/modeltest"
	"studio/test/studiotest"
)

func getOfferedTools(s *target, request int) string {
	return strings.Join(s.model.Requests()[request].Tools(), " ")
}

func TestRunAgentIncludesFetchToolOnlyIfMCPServersListsIt(t *testing.T) {
	t.Parallel()
	site := httptest.NewServer(localsite.Site())
	defer site.Close()
	address, _ := url.Parse(site.URL)
	s := newStdioTarget(t, "FETCH_ALLOW_HOSTS="+address.Host)
	s.addServer("fetch", object{"command": "studio", "args": []string{"mcp", "fetch"}})
	page := site.URL + localsite.Article
	s.model.ScriptPrompt("Read", modeltest.ToolCallResponse("fetch", `{"url":"`+page+`"}`), modeltest.TextResponse("It is tall."))
	client := s.connect(nil)

	client.requireSuccess("run_agent", object{"prompt": "Read " + page, "mcp_servers": []string{"fetch", "time"}})
	assert.Contains(t, s.model.Requests()[1].Last(), localsite.ArticleFact)

	client.requireSuccess("run_agent", object{"prompt": "Hi"})
	assert.Contains(t, getOfferedTools(s, 2), "get_current_time")
	assert.NotContains(t, getOfferedTools(s, 2), "fetch")
}

func TestToolsThatNeedApprovalAreOmittedAndNamedInTheTrace(t *testing.T) {
	t.Parallel()
	s := newStdioTarget(t)
	s.addServer("time", object{"command": "studio", "args": []string{"mcp", "time"}, "tools": object{"convert_time": "ask"}})
	result := s.connect(nil).requireSuccess("run_agent", object{"prompt": "Hi", "mcp_servers": []string{"time"}})
	assert.Contains(t, result.Get("trace").Raw, "convert_time")
	assert.NotContains(t, getOfferedTools(s, 0), "convert_time")
}

func TestRunAgentOffersNoLocalToolsToACloudModel(t *testing.T) {
	t.Parallel()
	s := newStdioTarget(t)
	s.model.SetModels(modeltest.Model{Name: "large:cloud", Cloud: true, Capabilities: []string{"completion", "tools"}})
	s.addServer("files", object{"command": "studio", "args": []string{"mcp", "files", t.TempDir()}})
	result := s.connect(nil).requireSuccess("run_agent", object{"prompt": "Hi", "model": "large:cloud"})
	assert.Contains(t, result.Get("trace").Raw, "local tools are not offered")
	assert.NotContains(t, getOfferedTools(s, 0), "read_file")
}

func TestAStudioThatListsItselfDoesNotRecurse(t *testing.T) {
	t.Parallel()
	entries := map[string]object{
		"stdio": {"command": "studio", "args": []string{"mcp", "ollama"}, "approval": "allow"},
		"http":  {"url": newHTTPTarget(t, studiotest.WithOnlyServers()).url, "approval": "allow"},
	}
	for name, entry := range entries {
		t.Run(name, func(t *testing.T) {
			s := newStdioTarget(t)
			s.addServer("self", entry)
			s.connect(nil).requireSuccess("run_agent", object{"prompt": "Hi", "mcp_servers": []string{"self"}})
			assert.Contains(t, getOfferedTools(s, 0), "generate")
			assert.NotContains(t, getOfferedTools(s, 0), "run_agent")
		})
	}
}

func TestANestedCallerCannotCallTheAgentByName(t *testing.T) {
	t.Parallel()
	s := newHTTPTarget(t, studiotest.WithOnlyServers())
	initialization := studiotest.Send(t, http.MethodPost, s.url,
		`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25"}}`)
	response := studiotest.Send(t, http.MethodPost, s.url,
		`{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"run_agent","arguments":{"prompt":"Hi"}}}`,
		"Mcp-Session-Id", initialization.Header.Get("Mcp-Session-Id"), "X-Studio-Nested", "1")
	assert.Contains(t, response.Get("error.message").Str, "run_agent")
}

func TestAClientThatEnablesLoggingReceivesEachStep(t *testing.T) {
	t.Parallel()
	s := newHTTPTarget(t, studiotest.WithOnlyServers("time"))
	s.model.ScriptPrompt("Tokyo",
		modeltest.ToolCallResponse("get_current_time", `{"timezone":"Asia/Tokyo"}`), modeltest.TextResponse("It is late."))
	send := s.newRawSender()
	send(object{"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": object{"protocolVersion": "2025-11-25"}})
	parameters := object{"name": "run_agent", "arguments": object{"prompt": "Tokyo?"}}
	run := object{"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": parameters}
	assert.NotContains(t, send(run), "notifications/message")
	send(object{"jsonrpc": "2.0", "id": 3, "method": "logging/setLevel", "params": object{"level": "info"}})
	// The notification switches the response to an event stream, whose result must still have the counts as top-level fields.
	output := send(run)
	assert.Contains(t, output, "notifications/message")
	assert.Contains(t, output, `"result":{"prompt_eval_count":`)
}
