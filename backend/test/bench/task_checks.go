//go:build linux

package main

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"
)

// answerCheck reports whether answer solves a task that was started at startTime.
type answerCheck func(answer string, startTime time.Time) bool

// task is a request that is judged by its answer and by the final state of the workspace.
type task struct {
	name, prompt string
	// checkAnswer is nil if any answer is accepted.
	checkAnswer answerCheck
	// expectedFiles maps a path to a pattern for its final text, or to absentFile. Other initial files must not change.
	expectedFiles map[string]string
}

const absentFile = ""

func (t task) isSolved(answer string, startTime time.Time, workspace string) bool {
	patterns := map[string]string{}
	for path, text := range initialFiles {
		patterns[path] = "^" + regexp.QuoteMeta(text) + "$"
	}
	maps.Copy(patterns, t.expectedFiles)
	for path, pattern := range patterns {
		text, err := os.ReadFile(filepath.Join(workspace, path))
		if (err != nil) != (pattern == absentFile) || !matchesPattern(string(text), pattern) {
			return false
		}
	}
	return t.checkAnswer == nil || t.checkAnswer(answer, startTime)
}

// resetWorkspace restores initialFiles. It keeps the directory, which the filesystem server is using.
func resetWorkspace(workspace string) error {
	entries, err := os.ReadDir(workspace)
	for _, entry := range entries {
		err = cmp.Or(err, os.RemoveAll(filepath.Join(workspace, entry.Name())))
	}
	for name, text := range initialFiles {
		path := filepath.Join(workspace, name)
		err = cmp.Or(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600))
	}
	return err
}

func matchesPattern(text, pattern string) bool {
	return regexp.MustCompile("(?is)" + pattern).MatchString(text)
}

// newPatternCheck requires the answer to match each of patterns.
func newPatternCheck(patterns ...string) answerCheck {
	return func(answer string, _ time.Time) bool {
		return !slices.ContainsFunc(patterns, func(pattern string) bool { return !matchesPattern(answer, pattern) })
	}
}

// newTimeCheck requires the answer to contain the current time in each of zones.
func newTimeCheck(zones ...string) answerCheck {
	return func(answer string, startTime time.Time) bool {
		return !slices.ContainsFunc(zones, func(name string) bool {
			zone, _ := time.LoadLocation(name) // The names are constants, and the zone database is embedded.
			return !containsTimeSince(answer, startTime.In(zone))
		})
	}
}

// containsTimeSince reports whether answer contains a minute between startTime and now, in 12-hour or 24-hour format.
func containsTimeSince(answer string, startTime time.Time) bool {
	const format = `(?i)(^|[^\d:+-])(0?%d:%s|0?%s(:\d\d)? ?%s)`
	for minute := startTime.Truncate(time.Minute); minute.Before(time.Now()); minute = minute.Add(time.Minute) {
		pattern := fmt.Sprintf(format, minute.Hour(), minute.Format("04"), minute.Format("3:04"), minute.Format("PM"))
		if regexp.MustCompile(pattern).MatchString(answer) {
			return true
		}
	}
	return false
}
