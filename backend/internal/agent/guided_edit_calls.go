package agent

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"studio/internal/event"
	"studio/internal/grounding"
)

// expandFileAction rewrites a file action as a call of the server's write tool, which then passes the same checks and
// approval as any other.
func expandFileAction(call *toolCall, scope *callScope) (string, []*event.Notice) {
	isAction := slices.ContainsFunc(getFileActions(), func(action *tool) bool { return action.name() == call.Name })
	if !isAction || scope.config.Format != formatGuided {
		return "", nil
	}
	if scope.tools.find(call.Name) != nil {
		return checkServerAppend(call, scope)
	}
	writer := scope.tools.findFileTool("write")
	if writer.tool == nil {
		return "", nil
	}
	isCopy := call.Name == copyActionName
	repairer := grounding.PathRepairer{Files: writer.directories, UserText: scope.history.getUserText(), MayCreate: isCopy}
	arguments, _ := repairer.RepairArguments(call.Arguments)
	sourcePath := gjson.Get(arguments, "source").Str + gjson.Get(arguments, "path").Str
	content, isText := writer.directories.ReadText(sourcePath)
	if !isText && (call.Name != appendActionName || writer.directories.Exists(sourcePath)) {
		return fmt.Sprintf("%s did not run: %s is not an existing text file of at most 256 KiB.", call.Name, sourcePath), nil
	}
	call.readsLocalData = true
	var notices []*event.Notice
	if !isCopy {
		var err error
		arguments, notices = repairEditAction(call.Name, arguments, content, scope)
		content, err = applyEditAction(call.Name, arguments, content, scope)
		if err != nil {
			return rejectWrite(call, err.Error(), "Change only what the user asked for.")
		}
	}
	notices = append(notices, newRepairNotices(event.CodeToolName, "Carried out %s through %s.", call.Name, writer.name())...)
	call.Name, call.hasCopiedContent = writer.name(), true
	call.Arguments = writer.formatArguments(cmp.Or(gjson.Get(arguments, "destination").Str, sourcePath), content)
	return "", notices
}

// findAppendTool returns the server's own tool in place of the append action, or else only the keys of that action.
func (s *toolset) findAppendTool() fileTool {
	appender := s.findFileTool("append")
	if appender.tool == nil || appender.name() != appendActionName {
		return fileTool{pathKey: "path", contentKey: "text"}
	}
	return appender
}

// checkServerAppend applies the checks of the append action to a call of the server's own append tool.
func checkServerAppend(call *toolCall, scope *callScope) (string, []*event.Notice) {
	appender := scope.tools.findAppendTool()
	if appender.tool == nil || call.Name != appendActionName {
		return "", nil
	}
	filePath := gjson.Get(call.Arguments, appender.pathKey).Str
	oldText, _ := appender.directories.ReadText(filePath)
	arguments, notices := repairEditAction(call.Name, call.Arguments, oldText, scope)
	_, err := applyEditAction(call.Name, arguments, oldText, scope)
	if err != nil {
		call.readsLocalData = true
		return rejectWrite(call, err.Error(), "Change only what the user asked for.")
	}
	call.Arguments = appender.formatArguments(filePath, grounding.GetContent(arguments))
	return "", notices
}

// repairEditAction removes from arguments an invented name, or the lines of oldText that an append repeats.
func repairEditAction(name, arguments, oldText string, scope *callScope) (string, []*event.Notice) {
	inventedName := grounding.FindInventedName(arguments, scope.listGroundingTexts())
	restored, isRestored := grounding.RestoreReplacedWord(arguments, inventedName)
	if isRestored {
		return restored,
			newRepairNotices(event.CodeValueGrounded, "Repaired the arguments of %s: removed the invented name %s.", name, inventedName)
	}
	if name != appendActionName {
		return arguments, nil
	}
	addition := grounding.GetContent(arguments)
	newLines := grounding.RemoveRepeatedLines(oldText, addition)
	if slices.ContainsFunc(grounding.ListPaths(arguments), grounding.IsTableFile) {
		newLines = grounding.RemoveLeadingRows(oldText, newLines)
	}
	if newLines == addition {
		return arguments, nil
	}
	return grounding.ReplaceContent(arguments, newLines),
		newRepairNotices(event.CodeValueGrounded, "Repaired the arguments of %s: omitted the lines that the file already has.", name)
}

// applyEditAction returns the new text of a file, or the reason why the action must not run.
func applyEditAction(name, arguments, oldText string, scope *callScope) (newText string, err error) {
	oldLine, newLine := grounding.GetOldText(arguments), grounding.GetContent(arguments)
	number := grounding.FindUngroundedNumber(newLine, scope.listGroundingTexts())
	switch {
	case number != "":
		return "", errors.New(ungroundedNumberPrefix + number + " is made up; use the exact value that the user gave, or compute it with a tool")
	case name == appendActionName:
		newText = grounding.AppendLines(oldText, newLine)
		if !scope.history.getIntent().AddsNewLine(oldText, newLine) {
			err = errors.New("it has no new line")
		}
	case name == replaceActionName:
		err = scope.history.getIntent().CheckReplacement(oldLine, newLine)
	}
	if err == nil && name != appendActionName {
		newText, err = grounding.ReplaceLine(oldText, oldLine, newLine)
	}
	return newText, cmp.Or(err, grounding.CheckFormat(gjson.Get(arguments, "path").Str, oldText, newText, newLine))
}
