package agent

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"studio/internal/chat"
	"studio/internal/grounding"
)

const (
	// findingLength is the maximum number of characters that a fallback answer quotes from one result.
	findingLength = 600
	// maxLookupAnswerBytes distinguishes an answer that states a fact from a text that the user may ask to revise.
	maxLookupAnswerBytes = 160
)

// buildGroundingFacts returns the state of the current user turn. It is the zero value, under
// which no draft has a defect, if guidance is disabled or there are no tools.
func (r *run) buildGroundingFacts() grounding.Facts {
	if !r.isGuidanceEnabled() || len(r.tools.visible) == 0 {
		return grounding.Facts{}
	}
	facts := grounding.Facts{Intent: r.history.getIntent(), ToolNames: getToolNames(r.tools.visible), WasDenied: r.executor.wasDenied}
	facts.MayAnswerInJSON = len(r.history.instructions) > 0 || strings.Contains(strings.ToLower(facts.Intent.Text), "json")
	for _, t := range r.tools.visible {
		facts.CanWrite = facts.CanWrite || t.mcp != nil && t.writes()
		facts.HasRelevantTool = facts.HasRelevantTool || !t.isClientTool() || grounding.MentionsName(facts.Intent.Text, t.name())
	}
	for _, e := range r.history.listExchanges(r.history.questionIndex) {
		switch t := r.tools.find(e.call.Name); {
		case !e.hasFailed():
			facts.LastError = ""
			facts.SuccessCount++
			if t != nil && t.writes() && !facts.Intent.IsPreparation(t.name()) {
				facts.WriteCount++
			}
		case !e.isFromAgent():
			facts.LastError = summarizeText(e.result.Content, findingLength)
		}
	}
	facts.UnreadReference = r.findUnreadReference(facts.Intent)
	if facts.Intent.IsClassified && r.history.questionIndex > 0 {
		isShort := len(r.history.messages[r.history.questionIndex-1].Content) <= maxLookupAnswerBytes
		facts.FollowsFileLookup = isShort && len(r.listReadFiles(r.tools.findFileTool("read"))) > 0
	}
	return facts
}

// findUnreadReference returns an existing file or a URL that the user named and that no tool call has used.
func (r *run) findUnreadReference(intent grounding.Intent) string {
	ownedFile := intent.FindOwnedFile(r.window.context.fileNames)
	if len(intent.FileNames)+len(intent.URLs)+len(ownedFile) == 0 || len(r.history.listAttachments()) > 0 {
		return ""
	}
	if ownedFile != "" && !r.history.hasArgument(path.Base(ownedFile)) {
		return ownedFile
	}
	directories := r.listReadableDirectories()
	for _, name := range intent.FileNames {
		isListed := slices.ContainsFunc(
			r.window.context.fileNames,
			func(listed string) bool { return strings.EqualFold(path.Base(listed), name) },
		)
		if (isListed || directories.Exists(name)) && !r.history.hasArgument(path.Base(name)) {
			return name
		}
	}
	canFetch := slices.ContainsFunc(
		r.tools.visible,
		func(t *tool) bool { return t.mcp != nil && (t.mcp.Fetches || t.mcp.Scope == chat.ScopeWeb) },
	)
	for _, url := range intent.URLs {
		if canFetch && (intent.ReadsURL || intent.Effect != grounding.EffectChange) && !r.history.hasArgument(url) {
			return url
		}
	}
	return ""
}

// assessTurn sets the fields of turn that the recovery rules need from the history.
func (r *run) assessTurn(config RoundConfig, turn *TurnResult) {
	for _, call := range turn.calls {
		turn.Calls = append(turn.Calls, call.summarize())
	}
	turn.Facts = r.buildGroundingFacts()
	if len(turn.calls) > 0 || turn.EmittedText != "" {
		return
	}
	turn.ToolNames = formatToolNames(r.tools.visible)
	turn.Findings = r.listResultSummaries()
	turn.DraftViolatesFormat = turn.Draft != "" && !r.matchesResponseFormat(turn.Draft)
	if config.Format == formatGuided && turn.Facts.SuccessCount > 0 {
		turn.UngroundedNumber = grounding.FindUngroundedNumber(turn.Draft, r.listGroundingTexts())
	}
}

// listGroundingTexts returns the texts that count as valid sources of a value in the model's output.
func (r *run) listGroundingTexts() []string {
	texts := append(r.history.listSourceTexts(), r.window.context.environment)
	for _, message := range r.window.sentMessages {
		if message.Role == chat.RoleUser {
			texts = append(texts, message.Content)
		}
	}
	return texts
}

func (r *run) matchesResponseFormat(text string) bool {
	if r.request.ResponseFormat == nil {
		return true
	}
	expected := r.agent.schemas.get(json.RawMessage(gjson.GetBytes(r.request.ResponseFormat, "json_schema.schema").Raw))
	return isJSONObject(text) && expected.Validate(text) == nil
}

func isJSONObject(text string) bool { return gjson.Valid(text) && gjson.Parse(text).IsObject() }

// listResultSummaries returns one Markdown list item for each distinct successful result of the current user turn.
func (r *run) listResultSummaries() (findings []string) {
	for _, e := range r.history.listExchanges(r.history.questionIndex) {
		finding := "- `" + e.call.Name + "`: " + summarizeText(e.result.Content, findingLength)
		if !e.isFromAgent() && !e.hasFailed() && strings.TrimSpace(e.result.Content) != "" && !slices.Contains(findings, finding) {
			findings = append(findings, finding)
		}
	}
	return findings
}

// recordGuidance records in the model statistics whether a run that started with native tool calls required guided mode.
func (r *run) recordGuidance(state recoveryState, turn *TurnResult) {
	switch {
	case state.hasUsedFallback:
	case state.firstEscalation != nil:
		if state.round.Format == formatGuided && turn.Facts.SuccessCount > state.firstEscalation.successCount {
			r.agent.options.ModelStats.guidance.addPoints(r.window.model, getDefectPoints(state.firstEscalation.code))
		}
	case state.round.Format == formatNative && state.round.Mode == modeNativeTools && state.toolRoundCount > 0 && turn.Facts.SuccessCount > 0:
		r.agent.options.ModelStats.guidance.addPoints(r.window.model, nativeSuccessPoints)
	}
}
