package agent

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"studio/internal/chat"
	"studio/internal/event"
	"studio/internal/grounding"
	"studio/internal/prompt"
)

// maxQuotedFileTokens is the maximum token count of the file content in the correction for a rejected write.
const maxQuotedFileTokens = 1000

// ungroundedNumberPrefix starts the reason why a write with a number that is in no source was rejected.
const ungroundedNumberPrefix = "the number "

const repeatedCallCorrection = " did not run again: you already made this call. Use its result, or do something else."

// groundArguments replaces a path or identifier argument that matches exactly one known value.
func groundArguments(call *toolCall, scope *callScope) (string, []*event.Notice) {
	if call.tool.mcp == nil {
		return "", nil
	}
	var pathNotes, identifierNotes []string
	if len(call.tool.directories) > 0 {
		repairer := grounding.PathRepairer{
			Files: call.tool.directories, UserText: scope.history.getUserText(), MayCreate: grounding.MayCreatePath(call.Name, call.tool.writes()),
		}
		call.Arguments, pathNotes = repairer.RepairArguments(call.Arguments)
	}
	// The arguments of a write may intentionally contain a new identifier.
	if !call.tool.writes() || scope.config.IsInduced {
		call.Arguments, identifierNotes = grounding.RepairIdentifiers(call.Arguments, scope.history.listSourceTexts())
	}
	notes := slices.Concat(pathNotes, identifierNotes)
	if len(notes) == 0 {
		return "", nil
	}
	return "", newRepairNotices(event.CodeValueGrounded, "Repaired the arguments of %s: %s.", call.Name, joinNames(notes, 6))
}

func rejectWrite(call *toolCall, reason, advice string) (string, []*event.Notice) {
	return fmt.Sprintf("%s did not run: %s. %s", call.Name, reason, advice),
		newRepairNotices(event.CodeWriteHeld, "Held the call of %s: %s.", call.Name, reason)
}

// checkInducedCall rejects a write that the user did not request, if the studio prompted the model to call a tool (IsInduced).
func checkInducedCall(call *toolCall, scope *callScope) (string, []*event.Notice) {
	if !scope.config.IsInduced {
		return "", nil
	}
	intent := scope.history.getIntent()
	if (call.tool.writes() || grounding.HasWriteStatement(call.Arguments)) && !intent.PermitsWrite(call.Name) {
		return rejectWrite(call, "the user did not ask for this change", "Do only what the user asked.")
	}
	err := intent.CheckStatement(call.Arguments)
	if err != nil {
		return rejectWrite(call, err.Error(), "Change only what the user asked for.")
	}
	if !intent.Polls && scope.isRedundant(call) {
		call.isRepeat = true
		return call.Name + repeatedCallCorrection, nil
	}
	return "", nil
}

// checkInducedContent checks the content of a write for unrequested removals and ungrounded numbers, if IsInduced is set.
func checkInducedContent(call *toolCall, scope *callScope) (string, []*event.Notice) {
	if !scope.config.IsInduced || !call.tool.writes() {
		return "", nil
	}
	intent, content, sources := scope.history.getIntent(), grounding.GetContent(call.Arguments), scope.listGroundingTexts()
	if intent.OnlyAdds() && grounding.RemovesText(call.Arguments) {
		return rejectWrite(call, "it would replace existing text, and the user asked only to add", "Keep the existing text.")
	}
	if intent.DeletesUnrelatedLine(grounding.GetOldText(call.Arguments), content) {
		return rejectWrite(call, "it would delete a line that the user did not mention", "Change only the line that the user means.")
	}
	if !call.hasCopiedContent && grounding.IsTruncatedJSON(content) {
		return rejectWrite(call, "its content is incomplete JSON", "Write the requested value as plain text.")
	}
	if intent.IsClassified && scope.createsUnnamedFile(call) {
		return rejectWrite(call, "the user did not ask for a new file", "If no tool can do what the user asked, say so.")
	}
	// The checks for names and numbers have false positives, so they are skipped for a repeated tool call.
	if scope.wasCalledBefore(call) {
		return "", nil
	}
	name := grounding.FindInventedName(call.Arguments, sources)
	if name != "" {
		return rejectWrite(call, "the name "+name+" is not in the request or in any result", "Change only what the user asked for.")
	}
	number := grounding.FindUngroundedNumber(content, sources)
	if number != "" && !call.hasCopiedContent && len(scope.history.listExchanges(0)) > 0 {
		return rejectWrite(
			call,
			ungroundedNumberPrefix+number+" is not in the request or in any result",
			"Use calculate, or another tool, to get the value first.",
		)
	}
	return "", nil
}

func (s *callScope) createsUnnamedFile(call *toolCall) bool {
	return len(call.tool.directories) > 0 && slices.ContainsFunc(grounding.ListPaths(call.Arguments), func(filePath string) bool {
		return !call.tool.directories.Exists(filePath) && !strings.Contains(s.history.getUserText(), path.Base(filePath))
	})
}

// isRedundant reports whether a server has already received call. After another write, a read or a failed call may be repeated.
func (s *callScope) isRedundant(call *toolCall) bool {
	followsWrite := false
	for _, e := range slices.Backward(s.history.listExchanges(s.history.questionIndex)) {
		// A repeated append has different arguments, because its content includes the first append.
		isSecondAppend := call.hasCopiedContent && e.call.Name == call.Name &&
			slices.ContainsFunc(grounding.ListPaths(call.Arguments), e.usesFile) &&
			grounding.RepeatsLastLine(grounding.GetContent(call.Arguments))
		if (call.isSameCall(e) || isSecondAppend) && !e.wasRejected() {
			return !followsWrite || call.tool.writes() && !e.hasFailed()
		}
		t := s.tools.find(e.call.Name)
		followsWrite = followsWrite || t != nil && t.writes() && !e.hasFailed()
	}
	return false
}

// checkWriteOrder rejects a write that may depend on a read in the same turn, and a move when the user requested a copy.
func checkWriteOrder(call *toolCall, scope *callScope) (string, []*event.Notice) {
	if call.tool.mcp == nil || !call.tool.writes() {
		return "", nil
	}
	if scope.history.getIntent().ReplacesCopyWithMove(call.Name) {
		return rejectWrite(call, "the user asked for a copy, and this would remove the original", "Read the original and write the copy.")
	}
	index := slices.IndexFunc(scope.earlierCalls, func(earlier *toolCall) bool { return earlier.tool != nil && !earlier.tool.writes() })
	if index >= 0 && grounding.MayDependOnResult(call.Arguments, scope.history.getUserText()) {
		return rejectWrite(
			call,
			"it was issued before the result of "+scope.earlierCalls[index].Name+" was known",
			"Call it again with the real values.",
		)
	}
	return "", nil
}

// checkOverwrite prevents a write from discarding content that the model has not read or was asked to keep.
func checkOverwrite(call *toolCall, scope *callScope) (string, []*event.Notice) {
	if !call.tool.writes() || len(call.tool.directories) == 0 {
		return "", nil
	}
	overwrite, isFound := grounding.FindOverwrite(call.Name, call.Arguments, call.tool.directories)
	intent := scope.history.getIntent()
	lostCount, lineCount := overwrite.CountLostLines()
	switch {
	case !isFound || lostCount == 0 || intent.Overwrites || intent.Replaces && !scope.config.IsInduced:
		return "", nil
	case !scope.hasReceivedFileContent(overwrite.Path):
		// The correction contains the file, so the result counts as local data.
		call.readsLocalData = true
		return rejectWrite(call, "it would overwrite "+overwrite.Path+", which was not read",
			"Keep what should stay. The file contains:\n"+prompt.TruncateToTokens(overwrite.OldText, maxQuotedFileTokens))
	case scope.config.IsInduced && !call.hasCopiedContent:
		return rejectWrite(call, fmt.Sprintf("it would remove %d of the %d lines of %s", lostCount, lineCount, overwrite.Path),
			"Keep every existing line that the user did not ask to change.")
	}
	return "", nil
}

// hasReceivedFileContent reports whether the model has read or written the file, or received its content in a correction.
func (s *callScope) hasReceivedFileContent(filePath string) bool {
	return slices.ContainsFunc(s.history.listExchanges(0), func(e exchange) bool {
		isShown := e.wasRejected() && e.result.Source.Scope == chat.ScopeLocal
		return (!e.hasFailed() || isShown) && !strings.Contains(e.call.Name, "info") && e.usesFile(filePath)
	})
}
