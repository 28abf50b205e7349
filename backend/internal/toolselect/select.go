package toolselect

import (
	"context"
	"slices"

	"studio/internal/chat"
	"studio/internal/textsearch"
)

const (
	// replayInterval limits the number of replayed turns: the replay starts at the last turn index that is a multiple of it.
	replayInterval = 16
	// contextDecay is the weight of the earlier messages relative to the newest one.
	contextDecay = 0.5
	// maxRequiredTools is the number of best tools that a selection must contain to be reused for a turn.
	maxRequiredTools = 3
	// extensionSize is the number of best tools that a turn adds to a selection that lacks a required one.
	extensionSize = 5
	// minRequiredScore and minRelativeScore are the least score of a required tool, absolute and relative to the best.
	minRequiredScore = 0.3
	minRelativeScore = 0.7
)

// turn is a user message with the assistant's response.
type turn struct {
	messageIndex int
	// previousAnswer is the assistant's text before the user message, to which "yes, do it" refers.
	previousAnswer string
	clauses        []string
	calledTools    []int
}

// Group contains the tools that one turn has added to a selection.
type Group struct {
	// MessageIndex is the index in the history of the turn's user message.
	MessageIndex int
	Tools        []int
}

// Select returns the tools of SelectGroups in one list.
func (x *Index) Select(ctx context.Context, history []chat.Message, limits Limits, embed EmbedFunc) []int {
	return flattenGroups(x.SelectGroups(ctx, history, limits, embed))
}

// SelectGroups returns the indices of the tools to send for history. It replays the turns. The first group is a new selection in
// catalog order. A later turn appends a group of the tools that it lacks, so that the prompt's prefix stays cached.
// The tools that were called most recently are included. The best tool is returned even if it exceeds limits.MaxTokens.
// If embed is nil or fails, SelectGroups ranks by keywords only.
func (x *Index) SelectGroups(ctx context.Context, history []chat.Message, limits Limits, embed EmbedFunc) []Group {
	catalog := x.listToolsRoundRobin()
	selected := x.applyLimits(limits, catalog)
	if len(selected) < len(catalog) {
		turns := x.listReplayedTurns(history)
		if len(turns) > 0 {
			return x.replayTurns(ctx, turns, limits, embed)
		}
	}
	slices.Sort(selected)
	return []Group{{Tools: selected}}
}

func flattenGroups(groups []Group) (tools []int) {
	for _, group := range groups {
		tools = append(tools, group.Tools...)
	}
	return tools
}

func (x *Index) replayTurns(ctx context.Context, turns []turn, limits Limits, embed EmbedFunc) []Group {
	var queries []string
	for _, t := range turns {
		queries = append(queries, t.clauses...)
	}
	similarities := x.vectors.computeSimilarities(ctx, queries, embed)

	var groups []Group
	var called []int
	contextScores := make([]float64, len(x.tools))
	for _, t := range turns {
		scores := x.scoreMessage(t.clauses, similarities)
		answerScores := x.scoreKeywords(textsearch.KeepHeadAndTail(t.previousAnswer))
		required := listRequiredTools(scores)
		if len(required) == 0 {
			// A user message such as "yes" refers to the question at the end of the previous answer.
			required = listRequiredTools(x.scoreKeywords(textsearch.KeepHeadAndTail(extractLastQuestion(t.previousAnswer))))
		}
		for i, score := range scores {
			contextScores[i] = max(score, contextDecay*max(contextScores[i], answerScores[i]))
		}
		required = x.applyLimits(limits, required)
		if groups == nil || !containsAll(flattenGroups(groups), required) {
			recentlyCalled := called[:min(len(called), maxRequiredTools)]
			ranking := x.rankWithRelatedTools(contextScores)
			addition := Group{t.messageIndex, slices.Concat(required, ranking[:min(len(ranking), extensionSize)])}
			groups = x.extendOrReplaceSelection(limits, groups, addition, required, recentlyCalled, ranking, x.listToolsRoundRobin())
		}
		called = slices.Concat(t.calledTools, called)
		selected := flattenGroups(groups)
		if !containsAll(selected, t.calledTools) {
			groups = x.extendOrReplaceSelection(limits, groups, Group{t.messageIndex, t.calledTools}, t.calledTools, selected)
		}
	}
	return groups
}

// extendOrReplaceSelection appends the missing tools of addition to groups if they all fit, and otherwise selects anew from rankings.
func (x *Index) extendOrReplaceSelection(limits Limits, groups []Group, addition Group, rankings ...[]int) []Group {
	if groups != nil && limits.MaxExtendedTools > 0 {
		selected := flattenGroups(groups)
		extended := x.applyLimits(Limits{MaxTools: limits.MaxExtendedTools, MaxTokens: limits.MaxTokens}, selected, addition.Tools)
		if containsAll(extended, addition.Tools) {
			return append(groups, Group{addition.MessageIndex, extended[len(selected):]})
		}
	}
	return []Group{{addition.MessageIndex, slices.Sorted(slices.Values(x.applyLimits(limits, rankings...)))}}
}

// listReplayedTurns returns the turns from the last turn index that is a multiple of replayInterval.
func (x *Index) listReplayedTurns(history []chat.Message) []turn {
	var turns []turn
	previousAnswer := ""
	for i := range history {
		message := &history[i]
		switch {
		case message.Role == chat.RoleUser:
			if len(turns) == replayInterval {
				turns = turns[:0]
			}
			turns = append(turns, turn{messageIndex: i, previousAnswer: previousAnswer})
			previousAnswer = ""
		case message.Role == chat.RoleAssistant && len(turns) > 0:
			previousAnswer = message.Content
			current := &turns[len(turns)-1]
			for _, call := range message.ToolCalls {
				toolIndex, exists := x.indexByName[call.Name]
				if exists && !slices.Contains(current.calledTools, toolIndex) {
					current.calledTools = slices.Insert(current.calledTools, 0, toolIndex)
				}
			}
		}
	}
	for i := range turns {
		turns[i].clauses = splitClauses(history[turns[i].messageIndex].Content)
	}
	return turns
}

// listRequiredTools returns the tools that clearly match a message.
func listRequiredTools(scores []float64) []int {
	threshold := max(minRequiredScore, minRelativeScore*maxScore(scores))
	return slices.DeleteFunc(textsearch.SelectTop(scores, maxRequiredTools), func(i int) bool { return scores[i] < threshold })
}

// listToolsRoundRobin lists all tools, alternating between servers. It fills a selection when few tools match.
func (x *Index) listToolsRoundRobin() []int {
	order := make([]int, 0, len(x.tools))
	for position := 0; len(order) < len(x.tools); position++ {
		for _, serverTools := range x.servers {
			if position < len(serverTools) {
				order = append(order, serverTools[position])
			}
		}
	}
	return order
}

// applyLimits returns the distinct tools of the rankings, in order, skipping those that would exceed limits.
func (x *Index) applyLimits(limits Limits, rankings ...[]int) []int {
	var selected []int
	isSelected := make([]bool, len(x.tools))
	tokens := 0
	for _, i := range slices.Concat(rankings...) {
		if limits.MaxTools > 0 && len(selected) == limits.MaxTools {
			break
		}
		exceedsBudget := limits.MaxTokens > 0 && len(selected) > 0 && tokens+x.tools[i].Tokens > limits.MaxTokens
		if !isSelected[i] && !exceedsBudget {
			selected, isSelected[i] = append(selected, i), true
			tokens += x.tools[i].Tokens
		}
	}
	return selected
}

func containsAll(set, elements []int) bool {
	return !slices.ContainsFunc(elements, func(element int) bool { return !slices.Contains(set, element) })
}
