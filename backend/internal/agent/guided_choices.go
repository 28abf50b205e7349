package agent

import (
	"path"
	"slices"
	"strings"

	"studio/internal/grounding"
)

// The prompt of a guided step lists every tool, so that it stays cached. The schema of the step accepts only those
// that can advance the request, because a small model calls any tool that is available.

// guidedChoices is the state of a run that determines the actions of its next guided step.
type guidedChoices struct {
	reader fileTool
	// schemasByTool replaces the parameter schema of a tool by these alternatives. With none, the tool cannot be called.
	schemasByTool map[string][]string
	// hasReadFile is set if reader has returned a file in this user turn, and hasFileContext if in any turn.
	hasReadFile, hasFileContext bool
	// hasTables is set if the query action has a table, and requiresQuery if the request needs a figure that was not yet computed from it.
	hasTables, requiresQuery bool
	// isGeneralQuestion is set if nothing relates the request to the user's files.
	isGeneralQuestion bool
	// isListingComplete is set if the prompt lists every file.
	isListingComplete bool
	// mentionsWeb is set if a message or a result contains a URL or mentions the web.
	mentionsWeb bool
	// hasRejectedNumber is set if a call or a draft of this user turn was rejected for a number that must be computed.
	hasRejectedNumber bool
	// hasQueried is set if the query action has succeeded in this user turn.
	hasQueried bool
	// calledNames are the tools that this user turn has called, and failureCount is the number of its failed calls.
	calledNames  []string
	failureCount int
	// lastToolName is the tool of this user turn's last call, if that call succeeded.
	lastToolName string
	// requiredTool, if not nil, is the only tool that the step may call.
	requiredTool *tool
}

func (r *run) buildGuidedChoices() guidedChoices {
	choices := guidedChoices{reader: r.tools.findFileTool("read"), schemasByTool: map[string][]string{}}
	intent, reader, writer := r.history.getIntent(), choices.reader, r.tools.findFileTool("write")
	hasComputed := false
	for _, e := range r.history.listExchanges(r.history.questionIndex) {
		t := r.tools.find(e.call.Name)
		choices.hasReadFile = choices.hasReadFile || !e.hasFailed() && reader.isReadCall(t)
		choices.hasRejectedNumber = choices.hasRejectedNumber || e.wasRejected() && strings.Contains(e.result.Content, ungroundedNumberPrefix)
		hasComputed = hasComputed || t != nil && t.isFromBuiltinServer("compute")
		choices.lastToolName, choices.calledNames = "", append(choices.calledNames, e.call.Name)
		if e.hasFailed() {
			choices.failureCount++
		} else {
			choices.lastToolName = e.call.Name
			choices.hasQueried = choices.hasQueried || r.history.actionsByCallID[e.call.ID].Name == queryActionName
		}
	}
	r.requireSource(&choices)
	if reader.tool != nil {
		choices.hasFileContext = len(r.listReadFiles(reader)) > 0
		paths := r.listReadablePaths(reader, choices.hasFileContext || len(intent.URLs) > 0)
		choices.isListingComplete = paths != nil
		if paths != nil {
			choices.schemasByTool[reader.name()] = nil
		}
		if len(paths) > 0 {
			choices.addSchema(reader.name(), []string{reader.pathKey}, map[string][]string{reader.pathKey: paths})
		}
	}
	if reader.tool != nil && writer.tool != nil {
		r.restrictFileWrites(&choices, writer)
	}
	tables := r.readTableFiles()
	choices.hasTables = r.tools.findComputeTool() != nil && (len(tables) > 0 || r.history.hasTableAttachment())
	choices.requiresQuery = choices.hasTables && choices.hasReadFile && intent.Effect != grounding.EffectChange && !hasComputed &&
		(intent.Aggregates || r.asksForUnmatchedRow(tables))
	choices.isGeneralQuestion = intent.IsImpersonal && len(r.history.listExchanges(0)) == 0
	choices.mentionsWeb = slices.ContainsFunc(r.history.listSourceTexts(), grounding.MentionsWeb)
	return choices
}

func (c guidedChoices) requiresCall() bool { return c.requiresQuery || c.requiredTool != nil }

// isToolIrrelevant reports whether t cannot advance the request. After a tool error, more tools may be needed.
func (c guidedChoices) isToolIrrelevant(t *tool, facts grounding.Facts) bool {
	intent := facts.Intent
	// The subject of the request is known if it is a file that was read, a page, or general knowledge.
	hasSubject := c.hasFileContext || c.isGeneralQuestion || intent.ReadsURL
	schemas, isRestricted := c.schemasByTool[t.name()]
	switch {
	case c.requiredTool != nil:
		return t != c.requiredTool
	case isRestricted && len(schemas) == 0:
		return true
	case t == getQueryAction():
		return !c.hasTables || intent.Effect == grounding.EffectChange && !intent.Aggregates
	case t == getCalculateAction():
		return c.isCalculationIrrelevant(intent)
	case t.isFromBuiltinServer("compute"):
		return c.hasTables || hasSubject && !intent.MentionsTime
	case !t.writes() && isTimeTool(t.name()):
		return c.isTimeToolIrrelevant(t, intent, hasSubject)
	case t.mcp != nil && t.mcp.Fetches:
		return !c.mentionsWeb
	case c.reader.sharesServerWith(t) || t == getFindFilesTool():
		return c.isFileToolIrrelevant(t, facts)
	}
	return false
}

func (c guidedChoices) isCalculationIrrelevant(intent grounding.Intent) bool {
	hasNumber := strings.ContainsAny(intent.Text, "0123456789")
	switch {
	case c.requiresQuery:
		return true
	case c.hasRejectedNumber:
		return false
	case c.isGeneralQuestion, c.hasQueried:
		return !hasNumber
	case intent.Effect == grounding.EffectChange:
		return !intent.Aggregates
	}
	return !intent.Calculates
}

func isTimeTool(name string) bool { return strings.HasSuffix(name, "_time") }

func (c guidedChoices) isTimeToolIrrelevant(t *tool, intent grounding.Intent, hasSubject bool) bool {
	if c.lastToolName == t.name() && !intent.HasSeveralParts && !intent.Polls && !strings.Contains(intent.Text, ",") {
		return true
	}
	// A follow-up question about the time may name only a place.
	return (c.hasReadFile || c.isGeneralQuestion || hasSubject && intent.Effect == grounding.EffectChange) && !intent.MentionsTime
}

func (c guidedChoices) isFileToolIrrelevant(t *tool, facts grounding.Facts) bool {
	intent := facts.Intent
	switch {
	case c.isGeneralQuestion:
		// A large directory has not been searched for the words of the request.
		return c.isListingComplete || t != getFindFilesTool() && !strings.HasPrefix(t.name(), "search")
	case isTimeTool(c.lastToolName) && intent.Effect != grounding.EffectChange && !intent.MentionsFile && !intent.HasSeveralParts:
		return true
	case t == c.reader.tool || facts.LastError != "":
		return false
	case !t.writes():
		hasFoundFile := len(intent.FileNames) > 0 && facts.SuccessCount > 0 || c.hasReadFile && c.isListingComplete ||
			c.hasFileContext && intent.Effect == grounding.EffectChange
		return hasFoundFile && !intent.AsksForMetadata
	}
	return intent.CreatesUnrequestedDirectory(t.name())
}

// listReadablePaths returns the unread files that the text reader may be called with. It returns
// nil, for no restriction, if the directories are large or the user named a file that does not exist.
func (r *run) listReadablePaths(reader fileTool, hasSource bool) []string {
	entries, isComplete := reader.directories.ListAll(maxListedEntries)
	files := slices.DeleteFunc(entries, func(entry string) bool { return strings.HasSuffix(entry, "/") })
	intent := r.history.getIntent()
	hasUnknownName := slices.ContainsFunc(intent.FileNames, func(name string) bool {
		return !slices.Contains(files, grounding.FindNamedFile(name, reader.directories, true))
	})
	if !isComplete || hasUnknownName && intent.Effect != grounding.EffectChange {
		return nil
	}
	// Once the request has a source, only the files that the request or a tool result mentions, or their directory, remain readable.
	sources := []string{intent.Text}
	for _, e := range r.history.listExchanges(r.history.questionIndex) {
		// A directory listing mentions every file.
		if !e.hasFailed() && !strings.Contains(e.call.Name, "directory") && !strings.HasPrefix(e.call.Name, "list") {
			sources = append(sources, e.result.Content)
		}
	}
	return slices.DeleteFunc(files, func(file string) bool {
		stem := strings.TrimSuffix(path.Base(file), path.Ext(file))
		isMentioned := slices.ContainsFunc(sources, func(source string) bool { return strings.Contains(source, path.Base(file)) })
		isMentioned = isMentioned || len(intent.URLs) == 0 && grounding.MentionsName(intent.Text, stem) ||
			len(intent.FileNames) == 0 && grounding.MentionsName(intent.Text, path.Base(path.Dir(file)))
		return r.history.hasUsedFile(file, r.history.questionIndex) || hasSource && !isMentioned
	})
}
