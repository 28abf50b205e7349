package agent

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"studio/internal/chat"
	"studio/internal/event"
	"studio/internal/grounding"
)

// fileTool is a tool of a server that works in directories, with the parameters that it requires.
type fileTool struct {
	*tool
	pathKey, contentKey string
}

func (s *toolset) findFileTool(verb string) fileTool { return findFileTool(s.visible, verb) }

// findFileTool returns the first of tools that has verb and "file" in its name and
// requires only a path, and for a write also the content. It prefers one for text.
func findFileTool(tools []*tool, verb string) (found fileTool) {
	for _, t := range tools {
		name := strings.ToLower(t.name())
		if len(t.directories) == 0 || !strings.Contains(name, verb) || !strings.Contains(name, "file") || strings.Contains(name, "media") {
			continue
		}
		candidate := fileTool{tool: t}
		required := gjson.GetBytes(t.compact.Parameters, "required").Array()
		for _, key := range required {
			switch {
			case gjson.GetBytes(t.compact.Parameters, "properties."+gjson.Escape(key.Str)+".type").Str != "string":
			case grounding.IsPathParameter(key.Str):
				candidate.pathKey = key.Str
			case grounding.IsContentParameter(key.Str):
				candidate.contentKey = key.Str
			}
		}
		isSimple := !t.writes() && len(required) == 1 || t.writes() && len(required) == 2 && candidate.contentKey != ""
		if candidate.pathKey != "" && isSimple && (found.tool == nil || strings.Contains(name, "text")) {
			found = candidate
		}
	}
	return found
}

// sharesServerWith reports whether t belongs to the same MCP server as f. It is false for the zero fileTool.
func (f fileTool) sharesServerWith(t *tool) bool {
	return f.tool != nil && t.mcp != nil && t.mcp.Server == f.mcp.Server
}

func (f fileTool) formatArguments(filePath, content string) string {
	arguments := fmt.Sprintf(`{%q: %s`, f.pathKey, gjson.AppendJSONString(nil, filePath))
	if f.contentKey != "" {
		arguments += fmt.Sprintf(`, %q: %s`, f.contentKey, gjson.AppendJSONString(nil, content))
	}
	return arguments + "}"
}

// isReadCall reports whether t is a tool of the server of f that returns the content of files.
func (f fileTool) isReadCall(t *tool) bool {
	return t != nil && f.sharesServerWith(t) && (t == f.tool || strings.HasPrefix(t.name(), "read_"))
}

// listGuidedTools returns the visible tools and the studio's actions, without the file tools that those replace.
func (s *toolset) listGuidedTools() []*tool {
	reader, writer := s.findFileTool("read"), s.findFileTool("write")
	hasFindFiles := slices.Contains(s.visible, getFindFilesTool())
	tools := slices.DeleteFunc(slices.Clone(s.visible), func(t *tool) bool {
		// The prompt names the directories.
		isRedundant := reader.isReadCall(t) || hasFindFiles && isNameSearch(t) || t.name() == "list_allowed_directories" ||
			writer.tool != nil && t.name() == "edit_file"
		return reader.sharesServerWith(t) && t != reader.tool && isRedundant
	})
	var actions []*tool
	if s.findComputeTool() != nil {
		actions = append(actions, getCalculateAction(), getQueryAction())
	}
	if writer.tool != nil && reader.tool != nil {
		actions = append(actions, getFileActions()...)
	}
	return append(tools, slices.DeleteFunc(actions, func(action *tool) bool { return s.find(action.name()) != nil })...)
}

// createParentDirectories calls the server's directory tool for each missing parent of a path that the user named.
func (r *run) createParentDirectories(call *toolCall, turn *turnReader) {
	index := slices.IndexFunc(r.tools.visible, func(t *tool) bool {
		return t.mcp != nil && t.mcp.Server == call.tool.mcp.Server && grounding.CreatesDirectory(t.name())
	})
	if index < 0 || r.tools.visible[index] == call.tool || r.request.SingleCall {
		return
	}
	creator := r.tools.visible[index]
	pathKey := gjson.GetBytes(creator.compact.Parameters, "required.0").Str
	for _, directory := range grounding.ListMissingParents(call.Arguments, r.history.getUserText(), call.tool.directories) {
		r.events.emitNoticef(event.KindRepair, event.CodeValueGrounded, "Creating %s first, because the request needs it.", directory)
		r.dispatchCall(chat.ToolCall{Name: creator.name(), Arguments: fileTool{pathKey: pathKey}.formatArguments(directory, "")}, turn)
		r.executor.waitForToolCalls()
	}
}

// hasUsedFile reports whether a successful call from the message at startIndex on has a path with the base name of filePath.
func (h *history) hasUsedFile(filePath string, startIndex int) bool {
	return slices.ContainsFunc(h.listExchanges(startIndex), func(e exchange) bool { return !e.hasFailed() && e.usesFile(filePath) })
}

func (e exchange) usesFile(filePath string) bool {
	return slices.ContainsFunc(grounding.ListPaths(e.call.Arguments), func(used string) bool { return path.Base(used) == path.Base(filePath) })
}

// listReadFiles returns the absolute paths of the existing files that the server of reader has read in this conversation.
func (r *run) listReadFiles(reader fileTool) (paths []string) {
	for _, e := range r.history.listExchanges(0) {
		if e.hasFailed() || !reader.isReadCall(r.tools.find(e.call.Name)) {
			continue
		}
		for _, name := range grounding.ListPaths(e.call.Arguments) {
			filePath := grounding.FindNamedFile(name, reader.directories, false)
			if filePath != "" && !slices.Contains(paths, filePath) {
				paths = append(paths, filePath)
			}
		}
	}
	return paths
}
