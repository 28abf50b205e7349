package agent

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"studio/internal/approval"
	"studio/internal/chat"
	"studio/internal/event"
	"studio/internal/grounding"
)

// A small model often fails to locate the data that a request is about, so the studio reads it first and offers a search.

const (
	// maxOverviewCount limits the servers whose overview is read for one request.
	maxOverviewCount = 2
	maxFoundFiles    = 20
)

var getFindFilesTool = sync.OnceValue(func() *tool {
	return newBuiltinTool("find_files", "List the files whose name or content contains a word.", findFiles,
		`{"type":"object","properties":{"word":{"type":"string"}},"required":["word"]}`)
})

// isNameSearch reports whether t searches by a glob pattern, which small models mistake for a search by content.
func isNameSearch(t *tool) bool {
	return t.name() == "search_files" && gjson.GetBytes(t.compact.Parameters, "properties.pattern").Exists()
}

func (r *run) requiresApproval(t *tool) bool {
	return approval.Policy{Overrides: r.request.ToolPolicies}.AlwaysAsks(toApprovalTool(t.mcp))
}

// offerFileTools completes a selection of the file server's tools by those that guided steps depend on. It adds find_files
// if the server searches only by name and may read without an approval.
func (r *run) offerFileTools() {
	for _, verb := range []string{"read", "write"} {
		required := findFileTool(r.tools.registry.tools, verb)
		if slices.ContainsFunc(r.tools.visible, required.sharesServerWith) {
			r.tools.addVisibleTool(required.tool)
		}
	}
	reader := r.tools.findFileTool("read")
	hasNameSearch := slices.ContainsFunc(r.tools.visible, func(t *tool) bool { return reader.sharesServerWith(t) && isNameSearch(t) })
	if hasNameSearch && !r.requiresApproval(reader.tool) {
		r.tools.add(getFindFilesTool())
	}
}

func findFiles(r *run, arguments string) (chat.ToolResult, []chat.Citation) {
	paths, isComplete := grounding.SearchFiles(gjson.Get(arguments, "word").Str, r.tools.findFileTool("read").directories)
	text := "No file matches."
	if len(paths) > 0 {
		text = strings.Join(paths[:min(len(paths), maxFoundFiles)], "\n")
	}
	if !isComplete || len(paths) > maxFoundFiles {
		text += "\nThere may be more: the directory is too large to search or list completely."
	}
	return chat.ToolResult{Text: text}, nil
}

// readRequestData makes the reads that the request needs, as the first guided step. It needs no model request.
func (r *run) readRequestData(config RoundConfig) {
	r.offerFileTools()
	turn := r.newTurnReader(config, &builtRound{})
	reader, intent := r.tools.findFileTool("read"), r.history.getIntent()
	var filePaths []string
	if reader.tool != nil && !intent.Moves && (!intent.Copies || intent.Filters) {
		filePaths = grounding.FindRelevantFiles(intent, reader.directories)
	}
	for _, filePath := range filePaths {
		if !r.history.hasUsedFile(filePath, r.history.questionIndex) {
			r.events.emitNoticef(event.KindRepair, event.CodeFileRead, "Reading %s first, because the request refers to it.", path.Base(filePath))
			r.dispatchCall(chat.ToolCall{Name: reader.name(), Arguments: reader.formatArguments(filePath, "")}, turn)
		}
	}
	if len(filePaths)+len(intent.FileNames)+len(intent.URLs) == 0 {
		for _, t := range r.listOverviewTools() {
			r.events.emitNoticef(event.KindRepair, event.CodeFileRead, "Calling %s first, to show the model what the server stores.", t.name())
			r.dispatchCall(chat.ToolCall{Name: t.name(), Arguments: "{}"}, turn)
		}
	}
	r.executor.waitForToolCalls()
	r.history.addTurn(turn.getResult())
}

// listOverviewTools returns, for each local server that the conversation has not used and whose data the prompt does not
// list, a tool that reads or lists its data without arguments or an approval.
func (r *run) listOverviewTools() (tools []*tool) {
	isCovered := map[string]bool{}
	for _, e := range r.history.listExchanges(0) {
		t := r.tools.find(e.call.Name)
		if t != nil && t.mcp != nil && !e.hasFailed() {
			isCovered[t.mcp.Server] = true
		}
	}
	for _, t := range r.tools.visible {
		isLocal := t.mcp != nil && t.mcp.Scope == chat.ScopeLocal && t.mcp.Builtin == "" && len(t.directories) == 0
		if !isLocal || isCovered[t.mcp.Server] || len(tools) == maxOverviewCount {
			continue
		}
		isOverview := grounding.IsOverviewName(t.name()) && !gjson.GetBytes(t.compact.Parameters, "required.0").Exists()
		if isOverview && !t.writes() && !r.requiresApproval(t) {
			tools, isCovered[t.mcp.Server] = append(tools, t), true
		}
	}
	return tools
}
