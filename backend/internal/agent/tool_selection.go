package agent

import (
	"slices"

	"studio/internal/event"
	"studio/internal/toolselect"
)

const (
	// maxToolsWithoutSelection is the maximum tool count at which all tools are sent to the model.
	maxToolsWithoutSelection = 24
	// maxSelectedTools is the size limit of a selection. It reserves one of 16 entries for the search tool.
	maxSelectedTools = 15
	// minToolsForSelection is the minimum tool count at which a catalog is reduced to fit the context window.
	minToolsForSelection = 4
)

// selectRelevantTools makes all tools of a small catalog visible, or the tools of a large catalog that match the conversation.
func selectRelevantTools(r *run) {
	registry := r.tools.registry
	current := slices.DeleteFunc(slices.Clone(registry.tools), func(t *tool) bool {
		return t.mcp.Deprecated && t.name() != r.request.ToolChoice.Name
	})
	// A selection changes between user messages and invalidates the prompt cache, which is slower than sending a few more tools.
	tokenBudget := r.window.profile.ContextLength * 2 / 5
	fitsBudget := tokenBudget == 0 || registry.tokenCount <= tokenBudget
	if len(current) < minToolsForSelection || len(current) <= maxToolsWithoutSelection && fitsBudget {
		r.tools.prependVisibleTools(current)
		return
	}
	r.tools.add(registry.getSearchTool())
	limits := toolselect.Limits{MaxTools: maxSelectedTools, MaxExtendedTools: 2 * maxSelectedTools, MaxTokens: tokenBudget}
	// Inline tools are spread over the history, so the model does not choose from one long list.
	if r.modelAcceptsInlineTools() {
		limits.MaxExtendedTools += maxSelectedTools
	}
	r.tools.addSelection(registry.getIndex().SelectGroups(r.ctx, r.history.messages, limits, r.agent.options.Embed), current)
	r.tools.addVisibleTool(registry.byName[r.request.ToolChoice.Name])
	selected := slices.DeleteFunc(slices.Clone(r.tools.visible), func(t *tool) bool { return t.mcp == nil })
	if len(current) <= maxToolsWithoutSelection {
		r.events.emitNoticef(event.KindContext, event.CodeToolsExceedWindow,
			"The enabled tools need about %d of the context window's %d tokens. %s",
			registry.tokenCount, r.window.profile.ContextLength, r.window.profile.ContextLengthHint)
	}
	r.events.emitNoticef(event.KindContext, event.CodeToolsSelected, "The model is shown %d of %s, and can search for the rest. It sees %s.",
		len(selected), formatCount(len(registry.tools), "tool"), formatToolNames(selected))
}

// addSelection makes the tools of groups visible, if they are among candidates. The first extension changes the request's tools and
// adds the proxy tool, which a conversation on one topic thus never contains. Later extensions are defined inline.
func (s *toolset) addSelection(groups []toolselect.Group, candidates []*tool) {
	for groupIndex, group := range groups {
		var tools []*tool
		for _, index := range group.Tools {
			if slices.Contains(candidates, s.registry.tools[index]) {
				tools = append(tools, s.registry.tools[index])
			}
		}
		if groupIndex == 0 {
			s.prependVisibleTools(tools)
			continue
		}
		for _, t := range tools {
			s.addInlineTool(t, group.MessageIndex)
		}
		s.enableInlineTools()
	}
}

func (r *toolRegistry) newIndex() *toolselect.Index {
	entries := make([]toolselect.Tool, len(r.tools))
	for i, t := range r.tools {
		entries[i] = toolselect.Tool{Definition: t.original, Server: t.mcp.Server, Tokens: t.tokenCount}
	}
	return toolselect.NewIndex(entries)
}

// newSearchTool returns the tool search function. Its description lists the names of the searchable servers.
func (r *toolRegistry) newSearchTool() *tool {
	var servers []string
	for _, t := range r.tools {
		servers = append(servers, t.mcp.Server)
	}
	description := "Find more tools when none of these suits the task."
	servers = slices.Compact(servers)
	if len(servers) > 1 {
		description += " There are tools for: " + joinNames(servers, maxToolsWithoutSelection) + "."
	}
	return newBuiltinTool("find_tools", description, findTools,
		`{"type":"object","properties":{"query":{"type":"string","description":"What the tool should do"}},"required":["query"]}`)
}
