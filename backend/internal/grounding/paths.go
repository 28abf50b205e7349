package grounding

import (
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"studio/internal/lazyregexp"
)

// FileSystem is read access to the directories of one MCP server. Paths have forward slashes.
type FileSystem interface {
	// Roots returns absolute paths. The first is the base of relative paths.
	Roots() []string
	Exists(path string) bool
	// ListAll returns absolute paths, and false if there are more than limit below a root.
	ListAll(limit int) ([]string, bool)
	ReadText(path string) (string, bool)
}

// maxSearchedEntries is the maximum number of directory entries that a search by base name lists.
const maxSearchedEntries = 2000

var pathParameter = lazyregexp.New(`(?i)(?:^|_)(?:paths?|files?|filename|directory|dir|folder|source|destination|from|to)$|[a-z]Path$`)

// IsPathParameter reports whether a parameter of a server that works in directories takes a path.
func IsPathParameter(name string) bool { return pathParameter().MatchString(name) }

// PathRepairer replaces an invalid path that matches exactly one existing path.
type PathRepairer struct {
	Files FileSystem
	// UserText is the text of the user messages. An absolute path in it is never changed.
	UserText string
	// MayCreate is set for a tool that can create its target, whose path need not exist.
	MayCreate bool
}

// RepairArguments returns arguments with repaired paths, and a note for each repair.
func (r PathRepairer) RepairArguments(arguments string) (string, []string) {
	return replaceStrings(arguments, func(key, value string) string {
		if !IsPathParameter(key) {
			return value
		}
		if key == "destination" {
			value = r.resolveDestination(gjson.Get(arguments, "source").Str, value)
		}
		repairer := r
		repairer.MayCreate = r.MayCreate && key != "source" && key != "from"
		return repairer.repairPath(key, value)
	})
}

// resolveDestination appends the base name of source to a destination that is a directory, as mv and cp do.
func (r PathRepairer) resolveDestination(source, destination string) string {
	entries, _ := r.Files.ListAll(maxSearchedEntries)
	isDirectory := strings.HasSuffix(destination, "/") || slices.Contains(entries, destination+"/") ||
		slices.Contains(entries, path.Join(r.Files.Roots()[0], destination)+"/")
	if !isDirectory || path.Ext(source) == "" {
		return destination
	}
	return path.Join(destination, path.Base(source))
}

func (r PathRepairer) repairPath(key, value string) string {
	roots := r.Files.Roots()
	cleaned := path.Clean(strings.ReplaceAll(value, `\`, "/"))
	isAbsolute := path.IsAbs(cleaned) || strings.HasPrefix(cleaned, "~") || strings.Contains(cleaned, ":/")
	switch {
	case len(roots) == 1 && strings.Contains(strings.ToLower(key), "repo") && (!isAbsolute || !r.shouldPreservePath(value)):
		return roots[0]
	case strings.Contains(value, "://") || strings.HasPrefix(cleaned, "..") || r.Files.Exists(value):
		return value
	case isAbsolute && len(value) > 1 && strings.Contains(r.UserText, value):
		return value
	case !strings.Contains(cleaned[1:], "/") && len(roots) == 1 && (cleaned == "/" || cleaned == "~" || cleaned == path.Base(roots[0])):
		return roots[0]
	}
	isInside := !isAbsolute || slices.ContainsFunc(roots, func(root string) bool { return strings.HasPrefix(cleaned, root+"/") })
	repeatedRoot := path.Join(roots[0], path.Base(roots[0]))
	if strings.HasPrefix(cleaned, repeatedRoot+"/") && !r.Files.Exists(repeatedRoot) {
		return roots[0] + strings.TrimPrefix(cleaned, repeatedRoot)
	}
	if r.MayCreate {
		if isInside || len(roots) > 1 {
			return value
		}
		return r.rebasePath(cleaned, roots[0])
	}
	matches := r.findBySuffix(cleaned)
	if len(matches) != 1 {
		return value
	}
	if !isAbsolute {
		return strings.TrimPrefix(matches[0], roots[0]+"/")
	}
	return matches[0]
}

func (r PathRepairer) shouldPreservePath(absolute string) bool {
	return r.Files.Exists(absolute) || len(absolute) > 1 && strings.Contains(r.UserText, absolute)
}

// rebasePath moves an invented absolute path below root. It keeps the longest suffix
// that the user typed or whose parent directory exists.
func (r PathRepairer) rebasePath(invented, root string) string {
	components := strings.Split(strings.TrimPrefix(invented, "/"), "/")
	for start := range components {
		suffix := path.Join(components[start:]...)
		if strings.Contains(r.UserText, suffix) || r.Files.Exists(path.Dir(path.Join(root, suffix))) {
			return path.Join(root, suffix)
		}
	}
	return invented
}

// findBySuffix returns the entries that share the most trailing components with
// name, ignoring case. A name without an extension also matches one with an extension.
func (r PathRepairer) findBySuffix(name string) []string {
	entries, isComplete := r.Files.ListAll(maxSearchedEntries)
	components := strings.Split(strings.ToLower(name), "/")
	for start := range components {
		suffix := "/" + path.Join(components[start:]...)
		matches := slices.DeleteFunc(slices.Clone(entries), func(entry string) bool {
			entry = strings.ToLower(strings.TrimSuffix(entry, "/"))
			return !strings.HasSuffix(entry, suffix) && !strings.HasSuffix(strings.TrimSuffix(entry, path.Ext(entry)), suffix)
		})
		// In an incomplete listing, a base name alone may have other matches.
		if len(matches) > 0 && (isComplete || start < len(components)-1) {
			return matches
		}
	}
	return nil
}

var (
	identifierParameter = lazyregexp.New(`(?:^|_)(?:id|name)s?$|[a-z](?:Id|ID|Name)s?$`)
	quotedValue         = lazyregexp.New(`"([^"\\\n]{2,80})"|'([^'\\\n]{2,80})'`)
	identifierSeparator = strings.NewReplacer(" ", "", "_", "", "-", "")
)

// RepairIdentifiers replaces an id or name that appears in none of sources by the
// only quoted value in them that differs just in case or separators.
func RepairIdentifiers(arguments string, sources []string) (string, []string) {
	fold := func(text string) string { return identifierSeparator.Replace(strings.ToLower(text)) }
	return replaceStrings(arguments, func(key, value string) string {
		isKnown := func(source string) bool { return strings.Contains(source, value) }
		if !identifierParameter().MatchString(key) || slices.ContainsFunc(sources, isKnown) {
			return value
		}
		var matches []string
		for _, source := range sources {
			for _, match := range quotedValue().FindAllStringSubmatch(source, 10_000) {
				candidate := match[1] + match[2]
				if fold(candidate) == fold(value) && !slices.Contains(matches, candidate) {
					matches = append(matches, candidate)
				}
			}
		}
		if len(matches) != 1 {
			return value
		}
		return matches[0]
	})
}

// replaceStrings applies replace to each top-level string, and each string in a
// top-level array, of a JSON object. All other bytes are preserved.
func replaceStrings(object string, replace func(key, value string) string) (string, []string) {
	var output []byte
	var notes []string
	copied := 0
	visit := func(key string, value gjson.Result) {
		if value.Type != gjson.String || value.Str == "" {
			return
		}
		replacement := replace(key, value.Str)
		if replacement != value.Str {
			output = gjson.AppendJSONString(append(output, object[copied:value.Index]...), replacement)
			copied = value.Index + len(value.Raw)
			notes = append(notes, key+" "+value.Raw+" is "+replacement)
		}
	}
	for key, value := range gjson.Parse(object).ForEach {
		visit(key.Str, value)
		if value.IsArray() {
			for _, item := range value.ForEach {
				visit(key.Str, item)
			}
		}
	}
	return string(output) + object[copied:], notes
}
