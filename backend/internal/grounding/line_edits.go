package grounding

import (
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"studio/internal/lazyregexp"
)

// stopWords are too frequent to relate a line to a request.
var stopWords = newWordSet(`the and for from with that this has have was are now not new its into please file line txt csv`)

var (
	listItemPattern = lazyregexp.New(`^(?:[-*+]|\d+[.)])\s`)
	// keyPattern matches the start of a line that assigns a value to a key.
	keyPattern = lazyregexp.New(`^"?[\w.-]+"? ?[:=]`)
	// structurePattern matches a line that only opens or closes a section.
	structurePattern = lazyregexp.New(`^(?:"?[\w.-]+"?: ?[{\[]?|\[[\w. -]+\]|[{}\[\](),;]+)$`)
)

// listKeywords returns the words of text that have a letter and are not stop words, without a plural s.
func listKeywords(text string) (keywords []string) {
	for _, word := range splitWords(text) {
		word = strings.TrimSuffix(strings.Trim(word, "'"), "'s")
		if len(word) > 1 && !stopWords[word] && strings.ContainsFunc(word, unicode.IsLetter) && (len(word) > 2 || !isAlphabetic(word)) {
			keywords = append(keywords, strings.TrimSuffix(word, "s"))
		}
	}
	return keywords
}

func isAlphabetic(word string) bool { return !strings.ContainsFunc(word, unicode.IsDigit) }

func sharesKeyword(text string, keywords []string) bool {
	return slices.ContainsFunc(listKeywords(text), func(keyword string) bool { return slices.Contains(keywords, keyword) })
}

// ListMentionedRows returns the rows of table, below its header, that share a keyword with request.
func ListMentionedRows(table, request string) []string {
	lines, keywords := listNonBlankLines(table), listKeywords(fileNamePattern().ReplaceAllString(request, ""))
	return slices.DeleteFunc(lines[min(len(lines), 1):], func(row string) bool { return !sharesKeyword(row, keywords) })
}

// EditableLines are the trimmed lines of a file that a request may change.
type EditableLines struct {
	Replaceable, Deletable []string
	// HasNoMatchingRecord is set if the file is a table or a list, or the request sets a key, and no line matches the request.
	HasNoMatchingRecord bool
}

// ListEditableLines returns the lines of the file that the request may change. In a table or a list, these are the
// records that it mentions, or else those that earlierText mentions.
func (i Intent) ListEditableLines(filePath, text, earlierText string) EditableLines {
	lines := listNonBlankLines(text)
	records := slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return !listItemPattern().MatchString(line) })
	if IsTableFile(filePath) && len(lines) > 0 {
		records = lines[1:]
	}
	hasRecords := 2*len(records) >= len(lines)
	if !hasRecords {
		records = lines
	}
	var mentioned []string
	for _, request := range []string{i.Text, earlierText} {
		keywords := listKeywords(fileNamePattern().ReplaceAllString(request, ""))
		if len(mentioned) == 0 {
			mentioned = slices.DeleteFunc(slices.Clone(records), func(line string) bool { return !sharesKeyword(line, keywords) })
		}
	}
	setsKey := slices.Contains(splitWords(i.Text), "set")
	editable := EditableLines{Replaceable: lines, HasNoMatchingRecord: (hasRecords || setsKey) && len(mentioned) == 0}
	if hasRecords && len(mentioned) > 0 {
		editable.Replaceable = mentioned
	} else if !i.Replaces && !i.Moves {
		editable.Replaceable = slices.DeleteFunc(slices.Clone(lines), structurePattern().MatchString)
	}
	switch {
	case i.Deletes && len(mentioned) == 0 && positionWords.containsAny(splitWords(i.Text)):
		editable.Deletable = lines
	case i.Deletes || i.IsClassified && !i.Modifies && !i.Adds:
		editable.Deletable = mentioned
	}
	if i.onlyDeletes() {
		// Only a sentence or a line of code can lose a part.
		editable.Replaceable = slices.DeleteFunc(slices.Clone(mentioned), func(line string) bool {
			return hasRecords || len(splitWords(line)) <= maxItemWords
		})
	}
	return editable
}

// maxItemWords is the word count up to which a line is an item of a list.
const maxItemWords = 3

func (i Intent) onlyDeletes() bool { return i.Deletes && !i.Modifies && !i.Adds }

// positionWords select lines without quoting them.
var positionWords = newWordSet(`first second third last line lines row rows done completed finished duplicate duplicates empty comments`)

// ReplaceLine returns text with newLine in the position of the only line that equals or contains oldLine. It keeps the
// indentation, a trailing comma and the line ending. An empty newLine deletes the line.
func ReplaceLine(text, oldLine, newLine string) (string, error) {
	oldLine, newLine = strings.TrimSpace(oldLine), strings.TrimSpace(newLine)
	lines := slices.Collect(strings.Lines(text))
	isMatch := func(line string) bool { return strings.TrimSpace(line) == oldLine }
	if !slices.ContainsFunc(lines, isMatch) {
		isMatch = func(line string) bool { return strings.Contains(line, oldLine) }
	}
	index := slices.IndexFunc(lines, isMatch)
	switch {
	case index < 0 || oldLine == "":
		return "", fmt.Errorf("no line contains %q", oldLine)
	case slices.ContainsFunc(lines[index+1:], isMatch):
		return "", fmt.Errorf("several lines contain %q", oldLine)
	case newLine == oldLine:
		return "", errors.New("the new line equals the old line")
	case newLine == "":
		return strings.Join(slices.Delete(lines, index, index+1), ""), nil
	case strings.HasSuffix(oldLine, `,`) && !strings.HasSuffix(newLine, ",") && json.Valid([]byte(text)):
		newLine += ","
	}
	lines[index] = strings.Replace(lines[index], oldLine, newLine, 1)
	return strings.Join(lines, ""), nil
}

// CheckReplacement returns an error if newLine discards oldLine instead of changing it, beyond the request.
func (i Intent) CheckReplacement(oldLine, newLine string) error {
	const minCommonPrefixLength = 3
	oldKey, newKey := keyPattern().FindString(oldLine), keyPattern().FindString(newLine)
	switch {
	case strings.TrimSpace(newLine) == "" && !i.Deletes:
		return fmt.Errorf("it would delete the line %q", oldLine)
	case i.onlyDeletes() && len(newLine) >= len(oldLine):
		return errors.New("it would add text, and the user asked only to remove")
	case oldKey != "" && newKey != "" && oldKey != newKey && !i.Replaces && !i.Moves:
		return fmt.Errorf("it would discard the setting %q", oldLine)
	}
	keywords := listKeywords(oldLine)
	hasCommonPrefix := strings.HasPrefix(newLine, oldLine[:min(len(oldLine), minCommonPrefixLength)])
	switch {
	case len(keywords) == 0 || sharesKeyword(newLine, keywords) || hasCommonPrefix:
		return nil
	case !sharesKeyword(i.Text, keywords):
		return fmt.Errorf("it would discard the unrelated line %q", oldLine)
	case strings.TrimSpace(newLine) != "" && len(listKeywords(newLine)) == 0 && !i.containsWordOf(newLine):
		return fmt.Errorf("it would discard the text of the line %q; new_line must be the complete line", oldLine)
	}
	return nil
}

func (i Intent) containsWordOf(text string) bool {
	requestWords := splitWords(i.Text)
	return slices.ContainsFunc(splitWords(text), func(word string) bool { return slices.Contains(requestWords, word) })
}

// CheckFormat returns an error if oldText is valid JSON and newText is not, or if newLine does not match the columns of a CSV file.
func CheckFormat(filePath, oldText, newText, newLine string) error {
	switch strings.ToLower(path.Ext(filePath)) {
	case ".json":
		if json.Valid([]byte(oldText)) && !json.Valid([]byte(newText)) {
			return errors.New("the file would no longer be valid JSON")
		}
	case ".csv":
		header := findMismatchedHeader(oldText, newLine)
		if header != "" {
			return fmt.Errorf("the row needs one value for each of these columns, in this order: %s", header)
		}
	}
	return nil
}
