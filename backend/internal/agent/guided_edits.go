package agent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"studio/internal/grounding"
)

// With a general write or edit tool, a small model damages the rest of a file. In guided steps it changes an existing
// file only through these actions, which the studio carries out with the server's write tool.

const (
	appendActionName  = "append_file"
	replaceActionName = "replace_line"
	deleteActionName  = "delete_line"
	copyActionName    = "copy_file"
	// maxEnumeratedLines is the largest number of lines that the schema of a step lists.
	maxEnumeratedLines = 80
)

// getFileActions returns definitions without handlers: expandFileAction replaces their calls.
var getFileActions = sync.OnceValue(func() []*tool {
	newAction := func(name, description string, keys ...string) *tool {
		return newBuiltinTool(name, description, nil, buildStringParameters(keys, nil))
	}
	return []*tool{
		newAction(appendActionName, "Add new lines at the end of a file.", "path", "text"),
		newAction(replaceActionName, "Edit a file: change one of its lines.", "path", "old_line", "new_line"),
		newAction(deleteActionName, "Remove one line from a file.", "path", "old_line"),
		newAction(copyActionName, "Copy a file.", "source", "destination"),
	}
})

// buildStringParameters returns the schema of required string parameters. It is written as text to keep the order of keys.
func buildStringParameters(keys []string, valuesByKey map[string][]string) string {
	properties := make([]string, len(keys))
	for i, key := range keys {
		properties[i] = fmt.Sprintf(`%q:{"type":"string"}`, key)
		if grounding.IsContentParameter(key) {
			properties[i] = fmt.Sprintf(`%q:{"type":"string","minLength":1}`, key)
		}
		if valuesByKey[key] != nil {
			values, _ := json.Marshal(valuesByKey[key]) // strings always encode
			properties[i] = fmt.Sprintf(`%q:{"enum":%s}`, key, values)
		}
	}
	required, _ := json.Marshal(keys) // strings always encode
	return fmt.Sprintf(`{"type":"object","properties":{%s},"required":%s}`, strings.Join(properties, ","), required)
}

// turnWrites summarizes the write calls of the current user turn.
type turnWrites struct {
	count int
	// newLines are the lines that actions have written, and createdNames the base names of the files that were written completely.
	newLines, createdNames []string
}

func (r *run) summarizeWrites() (writes turnWrites) {
	for _, e := range r.history.listExchanges(r.history.questionIndex) {
		t := r.tools.find(e.call.Name)
		if e.hasFailed() || t == nil || !t.writes() || grounding.CreatesDirectory(t.name()) {
			continue
		}
		writes.count++
		action := r.history.actionsByCallID[e.call.ID]
		if action.Name != "" && action.Name != copyActionName || e.call.Name == appendActionName {
			writes.newLines = append(writes.newLines, strings.TrimSpace(grounding.GetContent(cmp.Or(action.Arguments, e.call.Arguments))))
			continue
		}
		for _, filePath := range grounding.ListPaths(e.call.Arguments) {
			writes.createdNames = append(writes.createdNames, path.Base(filePath))
		}
	}
	return writes
}

// listEditTargets returns the existing files that the request may edit, and whether it names a file that is still to be created.
func (r *run) listEditTargets(reader fileTool, writes turnWrites) (targets []string, namesMissingFile bool) {
	intent, namesNewFile := r.history.getIntent(), false
	for _, name := range intent.FileNames {
		filePath := grounding.FindNamedFile(name, reader.directories, false)
		namesMissingFile = namesMissingFile || filePath == ""
		if filePath == "" || slices.Contains(writes.createdNames, path.Base(name)) {
			namesNewFile = true
		} else if !slices.Contains(targets, filePath) {
			targets = append(targets, filePath)
		}
	}
	switch {
	// Beside a new file, an existing one is the source of its content.
	case namesNewFile && !intent.Deletes && !intent.Modifies:
		return nil, namesMissingFile
	// A file that was only found by its content is a source, unless the request has a verb that edits.
	case targets == nil && (intent.Adds || intent.Modifies || intent.Deletes || intent.MentionsFile || r.history.questionIndex > 0):
		targets = r.listReadFiles(reader)
		isFromThisTurn := func(filePath string) bool { return r.history.hasUsedFile(filePath, r.history.questionIndex) }
		if slices.ContainsFunc(targets, isFromThisTurn) {
			targets = slices.DeleteFunc(targets, func(filePath string) bool { return !isFromThisTurn(filePath) })
		}
	}
	return targets, namesMissingFile
}

// restrictFileWrites records in c the parameter schemas with which the file actions and the write tool may be called.
func (r *run) restrictFileWrites(c *guidedChoices, writer fileTool) {
	intent, writes := r.history.getIntent(), r.summarizeWrites()
	targets, namesMissingFile := r.listEditTargets(c.reader, writes)
	isFinished := writes.count > 0 && !intent.HasSeveralParts
	for _, name := range []string{appendActionName, replaceActionName, deleteActionName} {
		c.schemasByTool[name] = nil
	}
	hasOtherWriter := slices.ContainsFunc(r.tools.visible, func(t *tool) bool { return t.writes() && !writer.sharesServerWith(t) })
	asksForNewFile := len(targets) == 0 || intent.Creates && !intent.IsClassified
	needsUnnamedFile := len(intent.FileNames) == 0 && asksForNewFile && (intent.MentionsFile || !hasOtherWriter)
	mayCreate := namesMissingFile || !isFinished && (intent.Overwrites || needsUnnamedFile)
	copiesCompletely := intent.Copies && !intent.Filters
	transfersFile := (copiesCompletely || intent.Moves && !intent.Filters) && len(intent.FileNames) > 1 && !intent.HasSeveralParts
	if !mayCreate || transfersFile {
		c.schemasByTool[writer.name()] = nil
	} else if c.hasFileContext && !intent.Overwrites {
		// A file that is derived from another is not empty.
		c.addSchema(writer.name(), []string{writer.pathKey, writer.contentKey}, nil)
	}
	if isFinished || !copiesCompletely && (!intent.IsClassified || len(intent.FileNames) < 2) {
		c.schemasByTool[copyActionName] = nil
	}
	if isFinished || intent.Moves && !intent.HasSeveralParts {
		return
	}
	r.allowEdits(c, targets, writes)
}

// allowEdits adds to c the append, replace and delete actions that the request permits on each of targets.
func (r *run) allowEdits(c *guidedChoices, targets []string, writes turnWrites) {
	intent, readFiles, appender := r.history.getIntent(), r.listReadFiles(c.reader), r.tools.findAppendTool()
	for _, target := range targets {
		// The schema must not show the lines of a file whose read was denied.
		var lines grounding.EditableLines
		if slices.Contains(readFiles, target) {
			text, _ := c.reader.directories.ReadText(target)
			lines = intent.ListEditableLines(target, text, r.history.getUserText())
		}
		if intent.Adds || !intent.Deletes && (!intent.Modifies || lines.HasNoMatchingRecord) {
			c.addSchema(appendActionName, []string{appender.pathKey, appender.contentKey}, map[string][]string{appender.pathKey: {target}})
		}
		if !intent.OnlyAdds() || intent.Modifies {
			c.addLineSchema(replaceActionName, []string{"path", "old_line", "new_line"}, target, lines.Replaceable, writes)
		}
		c.addLineSchema(deleteActionName, []string{"path", "old_line"}, target, lines.Deletable, writes)
	}
}

func (c *guidedChoices) addSchema(toolName string, keys []string, valuesByKey map[string][]string) {
	c.schemasByTool[toolName] = append(c.schemasByTool[toolName], buildStringParameters(keys, valuesByKey))
}

func (c *guidedChoices) addLineSchema(toolName string, keys []string, target string, lines []string, writes turnWrites) {
	lines = slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(writes.newLines, line) })
	switch {
	case len(lines) > maxEnumeratedLines:
		c.addSchema(toolName, keys, map[string][]string{"path": {target}})
	case len(lines) > 0:
		c.addSchema(toolName, keys, map[string][]string{"path": {target}, "old_line": lines})
	}
}
