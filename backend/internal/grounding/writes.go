package grounding

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"studio/internal/lazyregexp"
)

var oldTextParameter = lazyregexp.New(`(?i)^old_?(?:text|string|content|line)$`)

var contentParameter = lazyregexp.New(`(?i)^(?:contents?|text|body|message|data|new_?(?:text|string|content|line))$`)

// GetContent returns the free text that a tool call would store, at any depth of its arguments.
func GetContent(arguments string) string { return joinStrings(arguments, contentParameter()) }

// ReplaceContent returns arguments with content as the value of each parameter that takes text to store.
func ReplaceContent(arguments, content string) string {
	replaced, _ := replaceStrings(arguments, func(key, value string) string {
		if IsContentParameter(key) {
			return content
		}
		return value
	})
	return replaced
}

func joinStrings(arguments string, keyPattern *regexp.Regexp) string {
	var texts []string
	var visit func(key string, value gjson.Result)
	visit = func(key string, value gjson.Result) {
		if value.Type == gjson.String && keyPattern.MatchString(key) {
			texts = append(texts, value.Str)
		}
		if value.Type == gjson.JSON {
			for memberKey, member := range value.ForEach {
				visit(memberKey.Str, member)
			}
		}
	}
	visit("", gjson.Parse(arguments))
	return strings.Join(texts, "\n")
}

// MayDependOnResult reports whether a write stores text that is not in the user message, and so may depend on the
// result of a tool call in the same turn.
func MayDependOnResult(arguments, userText string) bool {
	content := strings.TrimSpace(GetContent(arguments))
	return content != "" && (strings.HasSuffix(content, ":") || !strings.Contains(userText, content))
}

// Overwrite is a tool call that replaces the complete content of an existing text file.
type Overwrite struct {
	Path, OldText, NewText string
}

var overwriteToolVerbs = newWordSet(`write create save put overwrite`)

// FindOverwrite returns the file that a call of the named tool would replace.
func FindOverwrite(toolName, arguments string, files FileSystem) (Overwrite, bool) {
	var overwrite Overwrite
	hasContent := false
	if !overwriteToolVerbs.containsAny(splitName(toolName)) {
		return overwrite, false
	}
	for key, value := range gjson.Parse(arguments).ForEach {
		switch {
		case value.Str == "append" && key.Str == "mode", key.Str == "append" && value.Bool():
			return overwrite, false
		case value.Type == gjson.String && IsPathParameter(key.Str):
			overwrite.Path = value.Str
		case value.Type == gjson.String && contentParameter().MatchString(key.Str):
			hasContent, overwrite.NewText = true, value.Str
		}
	}
	if overwrite.Path == "" || !hasContent {
		return overwrite, false
	}
	oldText, exists := files.ReadText(overwrite.Path)
	overwrite.OldText = oldText
	return overwrite, exists && strings.TrimSpace(oldText) != ""
}

// CountLostLines returns how many non-blank lines of the file the new text lacks, and how many the file has.
func (o Overwrite) CountLostLines() (lostCount, lineCount int) {
	newLines := map[string]bool{}
	for line := range strings.Lines(o.NewText) {
		newLines[strings.TrimSpace(line)] = true
	}
	for line := range strings.Lines(o.OldText) {
		line = strings.TrimSpace(line)
		if line == "" {
			continue
		}
		lineCount++
		if !newLines[line] && !strings.Contains(o.NewText, line) {
			lostCount++
		}
	}
	return lostCount, lineCount
}

// OnlyAdds reports whether the request adds to stored data and permits no removal.
func (i Intent) OnlyAdds() bool {
	return i.Effect != EffectRead && i.Adds && !i.Replaces && !i.Deletes && !i.Moves
}

// DeletesUnrelatedLine reports whether replacing oldText by newText leaves fewer lines and removes one that
// shares no word with the request, although the request has no verb that deletes or replaces.
func (i Intent) DeletesUnrelatedLine(oldText, newText string) bool {
	oldLines, newLines := listNonBlankLines(oldText), listNonBlankLines(newText)
	if i.Deletes || i.Replaces || i.Moves || len(newLines) >= len(oldLines) {
		return false
	}
	requestWords := slices.DeleteFunc(splitWords(i.Text), func(word string) bool { return determiners[word] })
	return slices.ContainsFunc(oldLines, func(line string) bool {
		isMentioned := slices.ContainsFunc(splitWords(line), func(word string) bool { return slices.Contains(requestWords, word) })
		return !isMentioned && !strings.Contains(newText, line)
	})
}

func listNonBlankLines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) != "" {
			lines = append(lines, strings.TrimSpace(line))
		}
	}
	return lines
}

// GetOldText returns the text that the arguments of an edit replace.
func GetOldText(arguments string) string { return joinStrings(arguments, oldTextParameter()) }

// AppendLines returns text followed by addition on lines of its own, with the line ending that text uses.
func AppendLines(text, addition string) string {
	lineEnding := "\n"
	if strings.Contains(text, "\r\n") {
		lineEnding = "\r\n"
	}
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += lineEnding
	}
	addition = strings.Trim(strings.ReplaceAll(addition, "\r\n", "\n"), "\n")
	return text + strings.ReplaceAll(addition+"\n", "\n", lineEnding)
}

// RemoveRepeatedLines returns the part of addition after its copy of text, which a small model often writes before the new lines.
func RemoveRepeatedLines(text, addition string) string {
	oldLines, lines := listNonBlankLines(text), strings.Split(addition, "\n")
	repeatCount, lastIndex := 0, 0
	for index, line := range lines {
		if slices.Contains(oldLines, strings.TrimSpace(line)) {
			repeatCount, lastIndex = repeatCount+1, index
		}
	}
	if repeatCount < 2 || strings.TrimSpace(lines[lastIndex]) != oldLines[len(oldLines)-1] || 2*repeatCount <= lastIndex {
		return addition
	}
	return strings.Join(lines[lastIndex+1:], "\n")
}

// AddsNewLine reports whether addition has a line that text lacks, or is a single line that the request asks to add again.
func (i Intent) AddsNewLine(text, addition string) bool {
	oldLines, lines := listNonBlankLines(text), listNonBlankLines(addition)
	isNew := func(line string) bool { return !slices.Contains(oldLines, line) }
	if slices.ContainsFunc(lines, isNew) {
		return true
	}
	requestWords := splitWords(i.Text)
	isUnrequested := func(word string) bool { return !slices.Contains(requestWords, word) }
	return len(lines) == 1 && !slices.ContainsFunc(splitWords(lines[0]), isUnrequested)
}

// RepeatsLastLine reports whether the last line of text also appears earlier in it.
func RepeatsLastLine(text string) bool {
	lines := strings.Split(strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n")), "\n")
	return slices.Contains(lines[:len(lines)-1], lines[len(lines)-1])
}

// IsTruncatedJSON reports whether content opens a JSON object and closes none.
func IsTruncatedJSON(content string) bool {
	return strings.HasPrefix(content, `{"`) && !strings.Contains(content, "}")
}

// RemovesText reports whether the arguments of an edit replace a text by one that does not contain it.
func RemovesText(arguments string) bool {
	return !strings.Contains(GetContent(arguments), GetOldText(arguments))
}

var innerNamePattern = lazyregexp.New(`[^\pL\n.!?]\p{Lu}\p{Ll}{2,}`)

// FindInventedName returns a capitalised word that an edit introduces and that is in none of sources, or "".
func FindInventedName(arguments string, sources []string) string {
	if GetOldText(arguments) == "" {
		return ""
	}
	for _, match := range innerNamePattern().FindAllString(GetContent(arguments), 20) {
		name := strings.TrimLeftFunc(match, func(r rune) bool { return !unicode.IsLetter(r) })
		if !slices.ContainsFunc(sources, func(source string) bool { return strings.Contains(strings.ToLower(source), strings.ToLower(name)) }) {
			return name
		}
	}
	return ""
}

var wordPattern = lazyregexp.New(`[\pL\d]+`)

// RestoreReplacedWord undoes the part of an edit that put name in the position of
// another word. It returns false if the old and the new text do not align word by word.
func RestoreReplacedWord(arguments, name string) (string, bool) {
	oldWords := wordPattern().FindAllString(GetOldText(arguments), -1)
	newWords := wordPattern().FindAllString(GetContent(arguments), -1)
	index := slices.Index(newWords, name)
	if len(oldWords) != len(newWords) || index < 0 || strings.Count(arguments, name) != 1 {
		return arguments, false
	}
	// If the edit has no other change, the replacement of this word is intentional.
	newWords[index] = oldWords[index]
	return strings.Replace(arguments, name, oldWords[index], 1), !slices.Equal(oldWords, newWords)
}

// IsContentParameter reports whether a parameter takes text to store.
func IsContentParameter(name string) bool { return contentParameter().MatchString(name) }

var identifierNouns = newWordSet(`name id zone timezone word branch table`)

// IsIdentifierParameter reports whether a parameter takes a name or another short identifier.
func IsIdentifierParameter(name string) bool {
	words := splitName(name)
	return len(words) > 0 && identifierNouns[words[len(words)-1]] && !IsPathParameter(name)
}

// ListPaths returns the values of the path parameters in arguments.
func ListPaths(arguments string) []string {
	var paths []string
	replaceStrings(arguments, func(key, value string) string {
		if IsPathParameter(key) && !slices.Contains(paths, value) {
			paths = append(paths, value)
		}
		return value
	})
	return paths
}

var editToolVerbs = newWordSet(`edit patch replace update`)

// MayCreatePath reports whether the named tool can create its target. The path of any other tool must exist.
func MayCreatePath(toolName string, writes bool) bool {
	return writes && !editToolVerbs.containsAny(splitName(toolName))
}
