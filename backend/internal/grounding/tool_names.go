package grounding

import (
	"slices"
	"strings"

	"studio/internal/lazyregexp"
)

var (
	camelCaseBoundary = lazyregexp.New(`(\p{Ll})(\p{Lu})`)
	readToolVerbs     = newWordSet(`get list search read find lookup query fetch show calculate calculator convert check describe translate`)
	fileToolNouns     = newWordSet(`file directory folder line`)
	executeToolVerbs  = newWordSet(`run exec execute post publish`)
	moveToolVerbs     = newWordSet(`move rename`)
	deleteToolVerbs   = newWordSet(`delete remove drop reset clear purge destroy`)
)

func splitName(name string) []string {
	return splitWords(camelCaseBoundary().ReplaceAllString(name, "$1 $2"))
}

// HasReadOnlyName reports whether the name of a tool without annotations has only a verb that reads.
func HasReadOnlyName(toolName string) bool {
	words := splitName(toolName)
	// The word after the verb is its object, as in get_commit.
	index := slices.IndexFunc(words, func(word string) bool { return readToolVerbs[word] || isChangeVerb(word) })
	return index >= 0 && readToolVerbs[words[index]] && !slices.Contains(words, "and") && !slices.Contains(words, "or") &&
		!deleteToolVerbs.containsAny(words) && !editToolVerbs.containsAny(words)
}

func isChangeVerb(word string) bool {
	verbSets := []wordSet{addVerbs, replaceVerbs, copyVerbs, moveVerbs, deleteVerbs, storageVerbs, textVerbs, executeToolVerbs}
	return slices.ContainsFunc(verbSets, func(verbs wordSet) bool { return verbs[word] })
}

// PermitsWrite reports whether the studio may induce a call of the named tool, which is not read-only. A move or a
// deletion must be requested explicitly.
func (i Intent) PermitsWrite(toolName string) bool {
	words := splitName(toolName)
	switch {
	case i.Effect != EffectChange, i.IsExternalAction && fileToolNouns.containsAny(words) && !externalVerbs.containsAny(words):
		return false
	case moveToolVerbs.containsAny(words):
		return i.Moves || !i.Copies && !i.Deletes && !i.Modifies && !i.Filters && !i.Creates && (!i.Adds || i.AsksForMetadata)
	case copyVerbs.containsAny(words):
		return i.Copies || i.IsClassified
	case editToolVerbs.containsAny(words) && slices.Contains(words, "file"):
		// An edit tool requires an exact copy of the old text, which small models often get wrong. Append, move and copy do not.
		return !i.OnlyAdds() && (!i.Moves && !i.Copies || len(i.FileNames) < 2)
	case deleteToolVerbs.containsAny(words) && slices.Contains(words, "line"):
		return i.Deletes || i.IsClassified
	case deleteToolVerbs.containsAny(words):
		return i.Deletes || i.Replaces
	}
	return true
}

var newDirectoryPattern = lazyregexp.New(
	`(?i)\b(?:a|an|new)\s+(?:\S+\s+)?(?:sub)?(?:folder|director)|(?:folder|directory) (?:called|named)|mkdir`,
)

// CreatesUnrequestedDirectory reports whether the named tool creates a directory although the request is about a file.
func (i Intent) CreatesUnrequestedDirectory(toolName string) bool {
	return i.IsPreparation(toolName) && !newDirectoryPattern().MatchString(i.Text)
}

// IsPreparation reports whether the named tool only creates a directory, and so cannot complete the request.
func (i Intent) IsPreparation(toolName string) bool {
	return CreatesDirectory(toolName) && len(i.FileNames) > 0
}

// CreatesDirectory reports whether the named tool creates a directory.
func CreatesDirectory(toolName string) bool {
	words := splitName(toolName)
	return slices.Contains(words, "create") && (slices.Contains(words, "directory") || slices.Contains(words, "folder"))
}

// IsOverviewName reports whether the name of a tool starts with "read" or "list".
func IsOverviewName(toolName string) bool {
	words := splitName(toolName)
	return len(words) > 1 && (words[0] == "read" || words[0] == "list")
}

// ReplacesCopyWithMove reports whether a call of the named tool would remove a source that the user asked to copy.
func (i Intent) ReplacesCopyWithMove(toolName string) bool {
	return i.Effect == EffectChange && i.Copies && !i.Moves && !i.Deletes && moveToolVerbs.containsAny(splitName(toolName))
}

// MentionsName reports whether text contains a word of the identifier name, other than a generic verb.
func MentionsName(text, name string) bool {
	text = strings.ToLower(text)
	for _, word := range splitName(name) {
		if len(word) > 2 && !readToolVerbs[word] && strings.Contains(text, word) {
			return true
		}
	}
	return false
}
