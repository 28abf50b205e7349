//go:build linux

package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"slices"
	"strings"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
	"github.com/tidwall/gjson"

	"studio/test/localsite"
)

const (
	cacheToolCount    = 60
	cacheAnswerTokens = 60
	// cacheResultPrefix starts the result of every tool, apart from Time's.
	cacheResultPrefix = "Result: "
	cacheResultBytes  = 1200
	// searchToolName is the studio's tool that finds the tools outside its selection.
	searchToolName = "find_tools"
	// proxyToolName is the studio's tool that calls a tool which a message defines.
	proxyToolName = "call_tool"
)

// conversationTurn is a prompt, and the tool call with which the model responds to it, if any.
type conversationTurn struct {
	prompt string
	call   toolCall
}

var cacheConversation = []conversationTurn{
	{"Which files are in /work/shop?", toolCall{"list_directory", `{"path":"/work/shop"}`}},
	{"What does /work/shop/README.md say?", toolCall{"read_text_file", `{"path":"/work/shop/README.md"}`}},
	{"Explain that in simpler words.", toolCall{}},
	{"What are the latest commits in the repository /work/shop?", toolCall{"git_log", `{"repo_path":"/work/shop"}`}},
	{"Is anything in /work/shop not committed yet?", toolCall{"git_status", `{"repo_path":"/work/shop"}`}},
	{"What does the knowledge graph have about Mira?", toolCall{"search_nodes", `{"query":"Mira"}`}},
	{"She works in Tokyo. What time is it there?", toolCall{"get_current_time", `{"timezone":"Asia/Tokyo"}`}},
	{"Which errors does the browser console show?", toolCall{"browser_console_messages", `{"level":"error"}`}},
	{"What does /work/shop/checkout.js contain?", toolCall{"read_text_file", `{"path":"/work/shop/checkout.js"}`}},
	{"Thanks. What would you do next?", toolCall{}},
}

// conversationModel follows cacheConversation and counts its prompts in a promptCache. It is safe for concurrent use.
type conversationModel struct {
	mutex sync.Mutex
	cache promptCache
}

func (m *conversationModel) decideTurn(request gjson.Result) modelTurn {
	turn := decideConversationTurn(request)
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.cache.addRequest(request, turn)
	return turn
}

func (m *conversationModel) getUsage() cacheUsage {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return m.cache.cacheUsage
}

func (m *conversationModel) clearCache() {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.cache = promptCache{}
}

// decideConversationTurn calls searchToolName before it calls a tool that is not in the request, as a real model must.
func decideConversationTurn(request gjson.Result) modelTurn {
	_, results := readLastExchange(request)
	prompt := request.Get(`messages.#(role=="user")#.content|@reverse|0`).Str
	index := slices.IndexFunc(cacheConversation, func(turn conversationTurn) bool { return strings.HasSuffix(prompt, turn.prompt) })
	if index < 0 {
		return modelTurn{text: "Unexpected prompt: " + prompt}
	}
	call := cacheConversation[index].call
	name, isOffered := findToolName(request, call.name)
	switch {
	case call.name == "" || strings.Contains(results, cacheResultPrefix) || strings.Contains(results, "+09:00"):
		return modelTurn{text: generateAnswer(cacheAnswerTokens)}
	case isOffered:
		return modelTurn{calls: []toolCall{{name, call.arguments}}}
	case isDefinedInMessage(request, call.name):
		return modelTurn{calls: []toolCall{{proxyToolName, fmt.Sprintf(`{"tool":%q,"input":%s}`, call.name, call.arguments)}}}
	case results == "":
		arguments := encodeJSON(object{"query": cacheConversation[index].prompt + " " + strings.ReplaceAll(call.name, "_", " ")})
		return modelTurn{calls: []toolCall{{searchToolName, string(arguments)}}}
	}
	return modelTurn{text: "The tool " + call.name + " is not offered: " + results}
}

func isDefinedInMessage(request gjson.Result, tool string) bool {
	_, hasProxy := findToolName(request, proxyToolName)
	return hasProxy && strings.Contains(request.Get("messages").Raw, `\n- `+tool+": ")
}

// runCacheSection counts the prompt tokens that a model server would have to evaluate during cacheConversation.
func (b *bench) runCacheSection(ctx context.Context) error {
	model := &conversationModel{}
	routes := newModelRoutes(model.decideTurn)
	listener := httptest.NewServer(routes)
	defer listener.Close()
	config := b.newScriptedConfig()
	config.modelServerURL, config.httpServers = listener.URL, map[string]string{}
	serverNames, err := b.addRealToolDefinitions(ctx, routes)
	if err != nil {
		return err
	}
	for _, name := range serverNames {
		config.httpServers[name] = listener.URL + "/tools/" + name
	}

	const method = "One conversation of 10 turns on the scripted model, 8 of them with a tool call, over five topics. " +
		"The 60 tools are Time, Fetch, and the definitions of the filesystem, memory, git and Playwright servers, " +
		"with a fixed result of 1.2 kB. " +
		"The counts are computed, not reported by a model server: each request is rendered with its tools first and then its messages, " +
		"its common prefix with the previous request and response counts as cached, and a token is 4 bytes. " +
		"API clients send the earlier prompts and answers; a stored conversation also keeps its tool results."
	t := newTable("Prompt tokens not served from the cache", method,
		"System", "Requests", "Prompt tokens", "Not cached", "In turn 1", "In turns 2 to 10", "Not cached / Studio's")
	defer t.printFootnotes()
	systems := slices.Insert(b.listSystems(), 1, b.newStudioSystem("Studio, stored conversation", newContinuingRunClient))
	var studioTokens measurement
	for i, system := range systems {
		log.Print("cache: ", system.name)
		model.clearCache()
		firstTurn, err := runCacheConversation(ctx, system, config, model)
		total := model.getUsage()
		toTokens := func(byteCount int) measurement { return measurement{float64(byteCount / bytesPerToken), err} }
		if i == 0 {
			studioTokens = toTokens(total.uncachedBytes)
		}
		t.printRow(system.name, fmt.Sprint(total.requestCount), t.formatCell(toTokens(total.promptBytes), ""),
			t.formatCell(toTokens(total.uncachedBytes), ""), t.formatCell(toTokens(firstTurn.uncachedBytes), ""),
			t.formatCell(toTokens(total.uncachedBytes-firstTurn.uncachedBytes), ""), formatRatio(toTokens(total.uncachedBytes), studioTokens))
	}
	return nil
}

// runCacheConversation returns the usage of the first turn.
func runCacheConversation(ctx context.Context, system system, config systemConfig, model *conversationModel) (cacheUsage, error) {
	var firstTurn cacheUsage
	target, err := system.start(ctx, config)
	if err != nil {
		return firstTurn, err
	}
	defer target.stop()
	var history []string
	answer := generateAnswer(cacheAnswerTokens)
	for i, turn := range cacheConversation {
		response, err := askQuestion(ctx, target.prepare, question{history: history, prompt: turn.prompt})
		if err := cmp.Or(err, checkAnswer(response, answer)); err != nil {
			return firstTurn, fmt.Errorf("turn %d: %w", i+1, err)
		}
		history = append(history, turn.prompt, answer)
		if i == 0 {
			firstTurn = model.getUsage()
		}
	}
	return firstTurn, nil
}

// newContinuingRunClient adds each question to one stored conversation, and ignores the question's history.
func newContinuingRunClient(baseURL string, _ systemConfig) prepareFunc {
	var conversation storedConversation
	return func(ctx context.Context, q question) (send sendFunc, err error) {
		if conversation.id == "" {
			conversation, err = createConversation(ctx, baseURL)
		}
		return func() ([]byte, error) {
			_, events, err := conversation.executeRun(ctx, encodeJSON(object{"content": q.prompt}))
			return events, err
		}, err
	}
}

// addRealToolDefinitions lists the tools of real MCP servers, and serves them at /tools/NAME with a fixed result.
// It omits the last tools, so that a system has cacheToolCount in total.
func (b *bench) addRealToolDefinitions(ctx context.Context, routes *http.ServeMux) (serverNames []string, err error) {
	repository := b.tempDirectory + "/repository"
	if err := exec.CommandContext(ctx, "git", "init", "--quiet", repository).Run(); err != nil {
		return nil, fmt.Errorf("git init: %w", err)
	}
	handler := newConstantHandler(cacheResultPrefix + localsite.History(cacheResultBytes)[:cacheResultBytes])
	remainingCount := cacheToolCount - baseToolCount
	for _, source := range []struct {
		name    string
		command []string
	}{
		{"filesystem", getFilesystemCommand(repository)},
		{"memory", []string{"node", getNodeModulePath("@modelcontextprotocol/server-memory/dist/index.js")}},
		{"git", []string{getPythonPath("servers"), "-m", "mcp_server_git", "--repository", repository}},
		{"playwright", []string{"node", getNodeModulePath("@playwright/mcp/cli.js")}},
	} {
		original, err := b.startStdioServer(nil, source.command...)
		if err != nil {
			return nil, fmt.Errorf("list the tools of %s: %w", source.name, err)
		}
		original.stop()
		tools := gjson.GetBytes(original.toolList, "result.tools").Array()
		replica := server.NewMCPServer(source.name, "1")
		for _, tool := range tools[:min(len(tools), remainingCount)] {
			definition := mcp.NewToolWithRawSchema(tool.Get("name").Str, tool.Get("description").Str, []byte(tool.Get("inputSchema").Raw))
			definition.Annotations.ReadOnlyHint = new(tool.Get("annotations.readOnlyHint").Bool())
			replica.AddTool(definition, handler)
			remainingCount--
		}
		routes.Handle("/tools/"+source.name, server.NewStreamableHTTPServer(replica))
		serverNames = append(serverNames, source.name)
	}
	if remainingCount > 0 {
		return nil, fmt.Errorf("the servers have %d tools, expected %d", cacheToolCount-remainingCount, cacheToolCount)
	}
	return serverNames, nil
}
