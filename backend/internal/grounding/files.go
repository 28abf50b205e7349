package grounding

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"studio/internal/lazyregexp"
)

const (
	// maxRelevantFiles (a file count) and maxRelevantBytes (a size in bytes) limit the result of FindRelevantFiles.
	maxRelevantFiles = 3
	maxRelevantBytes = 8 << 10
	// maxContentSearchEntries is the maximum entry count of a directory tree whose file contents are searched.
	maxContentSearchEntries = 200
	// maxCandidateWords limits the words of a request that are looked up.
	maxCandidateWords = 12
)

// FindRelevantFiles returns the small text files that a request refers to: by name, by a name
// without its extension, as in "my shopping list", or else by a rare word of their content.
func FindRelevantFiles(intent Intent, files FileSystem) (paths []string) {
	add := func(filePath string) {
		text, isText := files.ReadText(filePath)
		if isText && len(text) <= maxRelevantBytes && len(paths) < maxRelevantFiles && !slices.Contains(paths, filePath) {
			paths = append(paths, filePath)
		}
	}
	for _, name := range intent.FileNames[:min(len(intent.FileNames), maxCandidateWords)] {
		add(FindNamedFile(name, files, intent.Effect != EffectChange))
	}
	if len(intent.FileNames)+len(intent.URLs) > 0 {
		return paths
	}
	subjects := intent.listSubjectWords()
	subjects = subjects[:min(len(subjects), maxCandidateWords)]
	stems := subjects
	if intent.Effect != EffectChange && !intent.IsImpersonal {
		stems = splitWords(intent.Text)
	}
	entries, _ := files.ListAll(maxSearchedEntries)
	for _, filePath := range findFilesByStem(stems, entries) {
		add(filePath)
	}
	// A question that states a time of day supplies its own data.
	statesTime := intent.Effect == EffectRead && intent.MentionsTime && timestampPattern().MatchString(intent.Text)
	if paths == nil && len(subjects) > 0 && !statesTime {
		for _, filePath := range findFilesByContent(subjects, files) {
			add(filePath)
		}
	}
	return paths
}

// ownedSubjectPattern matches "my NOUN" if NOUN ends the phrase or precedes a word for a file, as in "my shopping list".
var ownedSubjectPattern = lazyregexp.New(`(?i)\b(?:my|our) ([\pL-]+)(?: (?:list|file|notes?|document|sheet|says?)\b|[?.!,]|$)`)

// FindOwnedFile returns the only one of paths whose content a question asks for as "my NAME", or "".
func (i Intent) FindOwnedFile(paths []string) string {
	if len(paths) == 0 || i.Effect != EffectRead || i.AsksForMetadata || len(i.FileNames)+len(i.URLs) > 0 {
		return ""
	}
	match := ownedSubjectPattern().FindStringSubmatch(i.Text)
	if match == nil {
		return ""
	}
	return strings.Join(findFilesByStem([]string{strings.ToLower(match[1])}, paths), "")
}

// findFilesByStem returns each file whose name, without its extension and a plural s, is one of words and is unique.
func findFilesByStem(words, entries []string) (paths []string) {
	pathsByStem := map[string][]string{}
	for _, entry := range entries {
		name := strings.ToLower(entry[strings.LastIndexByte(entry, '/')+1:])
		stem := strings.TrimSuffix(strings.TrimSuffix(name, path.Ext(name)), "s")
		pathsByStem[stem] = append(pathsByStem[stem], entry)
	}
	for _, word := range words {
		matches := pathsByStem[strings.TrimSuffix(word, "s")]
		if len(word) > 3 && len(matches) == 1 {
			paths = append(paths, matches[0])
		}
	}
	return paths
}

// SearchFiles returns the files whose relative path or text contains query, ignoring case and wildcards. isComplete is
// false if the directories have too many entries to read them all.
func SearchFiles(query string, files FileSystem) (paths []string, isComplete bool) {
	query = strings.ToLower(strings.Trim(query, "*/ "))
	entries, isComplete := files.ListAll(maxSearchedEntries)
	return slices.DeleteFunc(entries, func(entry string) bool {
		text, _ := files.ReadText(entry)
		name := strings.TrimPrefix(entry, files.Roots()[0])
		return strings.HasSuffix(entry, "/") || !strings.Contains(strings.ToLower(name+"\n"+text), query)
	}), isComplete
}

// IsTableFile reports whether name has the extension of a table.
func IsTableFile(name string) bool {
	return slices.Contains([]string{".csv", ".tsv", ".xlsx"}, strings.ToLower(path.Ext(name)))
}

// ListMissingParents returns the missing parent directories of the paths in arguments, outermost first, if userText names all of them.
func ListMissingParents(arguments, userText string, files FileSystem) (directories []string) {
	for _, filePath := range ListPaths(arguments) {
		for directory := path.Dir(filePath); !files.Exists(directory); directory = path.Dir(directory) {
			if directory == path.Dir(directory) || !strings.Contains(userText, path.Base(directory)) {
				return nil
			}
			directories = append(directories, directory)
		}
	}
	slices.Reverse(directories)
	return directories
}

// findFilesByContent returns the files that contain one of words, for each word that at most maxRelevantFiles files contain.
func findFilesByContent(words []string, files FileSystem) (paths []string) {
	entries, isComplete := files.ListAll(maxContentSearchEntries)
	if !isComplete {
		return nil
	}
	pathsByWord := map[string][]string{}
	for _, entry := range entries {
		text, _ := files.ReadText(entry)
		contentWords := splitWords(text[:min(len(text), maxRelevantBytes)])
		for _, word := range words {
			if slices.Contains(contentWords, word) {
				pathsByWord[word] = append(pathsByWord[word], entry)
			}
		}
	}
	for _, word := range words {
		if len(pathsByWord[word]) <= maxRelevantFiles {
			paths = append(paths, pathsByWord[word]...)
		}
	}
	return paths
}

// FindNamedFile returns the absolute path of the only file that matches name, or "". With allowsTypo, a base name may
// differ by one letter, but not by a digit.
func FindNamedFile(name string, files FileSystem, allowsTypo bool) string {
	if files.Exists(name) && path.IsAbs(name) {
		return name
	}
	if len(files.Roots()) == 1 && files.Exists(name) {
		return path.Join(files.Roots()[0], name)
	}
	if path.IsAbs(name) {
		return ""
	}
	matches := PathRepairer{Files: files}.findBySuffix(name)
	if len(matches) == 0 && allowsTypo {
		entries, _ := files.ListAll(maxSearchedEntries)
		matches = slices.DeleteFunc(entries, func(entry string) bool { return !differsByOneLetter(path.Base(entry), path.Base(name)) })
	}
	if len(matches) != 1 {
		return ""
	}
	return matches[0]
}

// differsByOneLetter reports whether one letter was inserted or omitted. A replaced letter often names another file.
func differsByOneLetter(a, b string) bool {
	if len(a) < len(b) {
		a, b = b, a
	}
	for i := 0; len(a) == len(b)+1 && i < len(a); i++ {
		if unicode.IsLetter(rune(a[i])) && strings.EqualFold(a[:i]+a[i+1:], b) {
			return true
		}
	}
	return false
}
