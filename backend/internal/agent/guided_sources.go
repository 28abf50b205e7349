package agent

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"studio/internal/grounding"
)

// A small model invents a value instead of getting it. While the request depends on a page or on the current time, a
// guided step accepts only the tool that returns it.

// maxEnumeratedURLs is the largest number of URLs that the schema of a step lists.
const maxEnumeratedURLs = 20

// requireSource sets c.requiredTool if the request depends on a source that no tool call of this user turn has used.
func (r *run) requireSource(c *guidedChoices) {
	intent := r.history.getIntent()
	for _, t := range r.tools.visible {
		if t.mcp == nil || t.writes() || slices.Contains(c.calledNames, t.name()) {
			continue
		}
		if intent.AsksForCurrentTime && strings.HasSuffix(t.name(), "current_time") && len(intent.URLs) == 0 {
			c.requiredTool = t
		}
		if !t.mcp.Fetches || gjson.GetBytes(t.compact.Parameters, "required|@ugly").Raw != `["url"]` {
			continue
		}
		urls := r.listRequiredURLs(intent)
		if len(urls) > 0 && len(urls) <= maxEnumeratedURLs {
			c.requiredTool = t
			c.addSchema(t.name(), []string{"url"}, map[string][]string{"url": urls})
			return
		}
	}
}

// listRequiredURLs returns the URLs of which the request needs one: its own, or the links in its results if it asks to open one.
func (r *run) listRequiredURLs(intent grounding.Intent) (urls []string) {
	if intent.ReadsURL {
		return slices.DeleteFunc(slices.Clone(intent.URLs), r.history.hasArgument)
	}
	if !intent.OpensLink {
		return nil
	}
	for _, e := range r.history.listExchanges(r.history.questionIndex) {
		if !e.hasFailed() {
			urls = append(urls, grounding.ListURLs(e.result.Content)...)
		}
	}
	return urls
}

// hasArgument reports whether the arguments of any tool call of the conversation contain text, ignoring case.
func (h *history) hasArgument(text string) bool {
	text = strings.ToLower(strings.TrimRight(text, "/"))
	return slices.ContainsFunc(h.listExchanges(0), func(e exchange) bool { return strings.Contains(strings.ToLower(e.call.Arguments), text) })
}
