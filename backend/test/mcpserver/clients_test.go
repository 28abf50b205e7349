package mcpserver

import (
	"bufio"
	"cmp"
	"fmt"
	"net/http"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"studio/test/modeltest"
	"studio/test/studiotest"
)

type toolCall struct {
	Name      string `json:"name"`
	Arguments object `json:"arguments"`
	expected  map[string]string
}

var toolCalls = []toolCall{
	{"list_models", object{}, map[string]string{textPath: "qwen3:8b (4959 MB)\nembedder:latest (4959 MB)"}},
	{"ping", object{}, map[string]string{textPath: "Pong. Available models: qwen3:8b, embedder:latest"}},
	{"ping", object{"message": "hello"}, map[string]string{textPath: "hello"}},
	{"generate", object{"model": "qwen3:8b", "prompt": "Add up", "system": "Be brief"}, map[string]string{
		textPath: "It is four.", "structuredContent.prompt_eval_count": "11", "structuredContent.done_reason": "stop",
	}},
	{"chat", object{"messages": []object{{"role": "user", "content": "Add up"}}}, map[string]string{textPath: "It is four."}},
	{"ask-ollama", object{"prompt": "Add up"}, map[string]string{
		"structuredContent.[provider,response,model,sessionId]": `["ollama","It is four.","qwen3:8b"]`,
		"structuredContent.usage.[inputTokens,fellBack]":        "[11,false]",
	}},
	{"get-usage-stats", object{}, map[string]string{
		"structuredContent.[totalCalls,totalInputTokens,byProvider.ollama.calls,byModel.@values.0.calls]": "[3,33,3,3]",
	}},
	{"embed", object{"model": "embedder", "text": "seven.."}, map[string]string{
		"structuredContent.[dimensions,embedding.#,embedding.0,preview.#]": "[32,32,7,16]",
	}},
	{"embed", object{"model": "embedder", "texts": []string{"a", "bb", "ccc"}}, map[string]string{
		"structuredContent.embeddings.#.0": "[1,2,3]", "structuredContent.prompt_eval_count": "3",
	}},
	{"run_agent", object{"prompt": "Time in Tokyo?", "mcp_servers": []string{"time"}}, map[string]string{
		"structuredContent.response": "It is late.", `structuredContent.trace.#(%"*Asia/Tokyo*")#|#`: "1",
	}},
}

// A client lists the tools, makes toolCalls's calls, and returns {tools, results}.
var clients = map[string]func(*target) string{"Go SDK": runGoClient, "TypeScript SDK": runTypeScriptClient, "2024-11-05": runRawClient}

func TestEachClientListsAndCallsEveryTool(t *testing.T) {
	t.Parallel()
	for name, client := range clients {
		t.Run(name, func(t *testing.T) {
			runOnBothTransports(t, func(t *testing.T, s *target) {
				s.model.ScriptPrompt("Add up", modeltest.Turn{Reasoning: "Two and two.", Text: "It is four.", PromptTokens: 11})
				s.model.ScriptPrompt("Tokyo",
					modeltest.ToolCallResponse("get_current_time", `{"timezone":"Asia/Tokyo"}`), modeltest.TextResponse("It is late."))
				output := gjson.Parse(client(s))
				studiotest.AssertJSON(t, output.Raw, map[string]string{
					"tools.#.name": `["ask-ollama","chat","embed","generate","get-usage-stats","list_models","ping","run_agent"]`,
					"tools.#(annotations.readOnlyHint==false)#.name": `["ask-ollama","run_agent"]`,
					"tools.#(annotations.openWorldHint==true)#.name": `["run_agent"]`,
					"results.#(isError==true)#":                      "[]",
				})
				for i, call := range toolCalls {
					studiotest.AssertJSON(t, output.Get(fmt.Sprint("results.", i)).Raw, call.expected)
				}
				assert.NotContains(t, output.Raw, "Two and two")
			})
		})
	}
}

func runGoClient(s *target) string {
	session := s.connect(nil)
	list, err := session.ListTools(s.t.Context(), nil)
	require.NoError(s.t, err)
	var results []any
	for _, call := range toolCalls {
		results = append(results, session.callTool(call.Name, call.Arguments).Value())
	}
	return encodeJSON(s.t, object{"tools": list.Tools, "results": results})
}

func runTypeScriptClient(s *target) string {
	require.DirExists(s.t, "node_modules", "run make test-deps")
	node := exec.CommandContext(s.t.Context(), "node", "client.mjs", cmp.Or(s.url, studiotest.Binary(s.t)), encodeJSON(s.t, toolCalls))
	node.Env, node.Stderr = s.environment, s.t.Output()
	output, err := node.Output()
	require.NoError(s.t, err)
	return string(output)
}

// runRawClient also checks the counts that ollama-mcp-go returns as top-level fields of a result.
func runRawClient(s *target) string {
	send, id := s.newRawSender(), 0
	request := func(method string, params any) gjson.Result {
		id++
		return gjson.Get(send(object{"jsonrpc": "2.0", "id": id, "method": method, "params": params}), "result")
	}
	initialization := request("initialize", object{
		"protocolVersion": "2024-11-05", "capabilities": object{}, "clientInfo": object{"name": "raw", "version": "1"},
	})
	studiotest.AssertJSON(s.t, initialization.Raw, map[string]string{"protocolVersion": "2024-11-05"})
	send(object{"jsonrpc": "2.0", "method": "notifications/initialized"})
	tools := request("tools/list", object{}).Get("tools").Value()
	var results []any
	for _, call := range toolCalls {
		result := request("tools/call", call)
		if call.Name == "generate" || call.Name == "chat" {
			studiotest.AssertJSON(s.t, result.Raw, map[string]string{
				"prompt_eval_count": "11", "eval_count": result.Get("structuredContent.eval_count").Raw,
			})
		}
		results = append(results, result.Value())
	}
	return encodeJSON(s.t, object{"tools": tools, "results": results})
}

// newRawSender returns a function that sends a message, and reads the response to a request.
func (s *target) newRawSender() func(object) string {
	if s.url != "" {
		sessionID := ""
		return func(message object) string {
			response := studiotest.Send(s.t, http.MethodPost, s.url, message, "Mcp-Session-Id", sessionID)
			sessionID = cmp.Or(response.Header.Get("Mcp-Session-Id"), sessionID)
			return response.Body
		}
	}
	command := s.newCommand()
	input, inputErr := command.StdinPipe()
	output, outputErr := command.StdoutPipe()
	require.NoError(s.t, cmp.Or(inputErr, outputErr, command.Start()))
	s.t.Cleanup(func() { require.NoError(s.t, cmp.Or(input.Close(), command.Wait())) })
	lines := bufio.NewReader(output)
	return func(message object) string {
		_, err := fmt.Fprintln(input, encodeJSON(s.t, message))
		require.NoError(s.t, err)
		if message["id"] == nil {
			return ""
		}
		line, err := lines.ReadString('\n')
		require.NoError(s.t, err)
		return line
	}
}
