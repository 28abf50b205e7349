package grounding_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"studio/internal/event"
	"studio/internal/grounding"
	"studio/internal/workspace"
)

func TestParseIntentClassifiesTheEffect(t *testing.T) {
	for expected, requests := range map[grounding.Effect][]string{
		grounding.EffectRead: {
			"What is in notes.txt?", "Why did the delete fail? See app.log", "How do I copy and delete files?", "show me the save file",
			`Explain the line "remove all rows" in plan.md`, "¿Qué dice notas.txt?", "東京は何時ですか？",
			"Add the prices together in a.csv",
		},
		grounding.EffectChange: {
			"Add tea to list.txt", "could you please rename a.md to b.md?", "Fetch http://a.example/x and save it", "Remember that I like tea",
			"Lösche die Zeile in a.txt",
		},
		grounding.EffectUnknown: {"Write a poem about rain.", "Make it 16.", "yes, do it", "The list needs eggs."},
	} {
		for _, request := range requests {
			assert.Equal(t, expected, grounding.ParseIntent(request).Effect, request)
		}
	}
}

func TestPermitsWriteRequiresAMatchingRequest(t *testing.T) {
	assert.False(t, grounding.ParseIntent("What is in a.txt?").PermitsWrite("write_file"))
	assert.False(t, grounding.ParseIntent("Copy a.txt to b.txt").PermitsWrite("move_file"))
	assert.False(t, grounding.ParseIntent("Add tea to a.txt").PermitsWrite("deleteEntities"))
	assert.True(t, grounding.ParseIntent("Forget my address").PermitsWrite("deleteEntities"))
}

func TestFindDefect(t *testing.T) {
	for _, c := range []struct {
		request, draft string
		facts          grounding.Facts
		expected       event.Code
	}{
		{request: "Time?", draft: "I don't have access to real-time data.", expected: event.CodeToolsDenied},
		{request: "Time?", draft: "Let me check the clock.", expected: event.CodeCallAnnounced},
		{request: "Add tea to a.txt", draft: "Tea has been added.", expected: event.CodeFalseClaim},
		{request: "Add tea to a.txt", draft: "Open the file and type tea.", expected: event.CodeUnfinished},
		{request: "Read a.txt", draft: "It failed.", facts: grounding.Facts{LastError: "path must be absolute"}, expected: event.CodeGaveUp},
		{request: "Read a.txt", draft: "It lists tea.", facts: grounding.Facts{UnreadReference: "a.txt"}, expected: event.CodeInventedResult},
		{request: "Read a.txt", draft: "There is no such file.", facts: grounding.Facts{LastError: "ENOENT"}},
		{request: "Add tea to a.txt", draft: "Green or black?"},
		{request: "Add tea to a.txt", draft: "Tea was not added.", facts: grounding.Facts{WasDenied: true}},
		{request: "Add tea to a.txt", draft: "I've added tea.", facts: grounding.Facts{SuccessCount: 1, WriteCount: 1}},
		{request: "Who made Go?", draft: "It was created at Google."},
	} {
		facts := c.facts
		facts.Intent, facts.ToolNames, facts.CanWrite, facts.HasRelevantTool = grounding.ParseIntent(c.request), []string{"a"}, true, true
		assert.Equal(t, c.expected, facts.FindDefect(c.draft), c.draft)
		if c.expected != "" {
			assert.True(t, facts.MustBuffer(c.draft[:2]), "a defective draft must not stream: %s", c.draft)
		}
	}
}

func TestFindUngroundedNumber(t *testing.T) {
	sources := []string{"rent,1200.50\nfood,80,95", "average 33.3333"}
	for text, expected := range map[string]string{
		"Rent is $1,200.5.": "", "Miete: 1.200,50": "", "About 33.33, in 3 rows.": "", "95 for food": "",
		"3 months at 80 are 240.": "", "The total is 1280.50.": "1280.50",
	} {
		assert.Equal(t, expected, grounding.FindUngroundedNumber(text, sources), text)
	}
}

func newDirectories(t *testing.T) workspace.Directories {
	root := t.TempDir()
	for _, name := range []string{"notes/trip.md", "a/log.txt", "b/log.txt", "prices.csv"} {
		require.NoError(t, os.MkdirAll(filepath.Join(root, filepath.Dir(name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(root, name), []byte("one\r\ntwo\r\n"), 0o600))
	}
	return workspace.Directories{root}
}

func TestPathsAreRepairedOnlyWhenUnambiguous(t *testing.T) {
	directories := newDirectories(t)
	for _, c := range []struct {
		path, expected string
		mayCreate      bool
	}{
		{path: "trip.md", expected: "notes/trip.md"},
		{path: "Prices", expected: "prices.csv"},
		{path: "/home/user/a/log.txt", expected: "ROOT/a/log.txt"},
		{path: "/", expected: "ROOT"},
		{path: "log.txt", expected: "log.txt"},
		{path: "/etc/prices.csv", expected: "/etc/prices.csv"},
		{path: "../prices.csv", expected: "../prices.csv"},
		{path: "trip.md", mayCreate: true, expected: "trip.md"},
		{path: "/path/to/notes/new.md", mayCreate: true, expected: "ROOT/notes/new.md"},
	} {
		repairer := grounding.PathRepairer{Files: directories, UserText: "see /etc/prices.csv", MayCreate: c.mayCreate}
		repaired, _ := repairer.RepairArguments(`{"n": 12345678901234567890, "paths": ["` + c.path + `"]}`)
		assert.Equal(t, `{"n": 12345678901234567890, "paths": ["`+strings.Replace(c.expected, "ROOT", directories[0], 1)+`"]}`, repaired)
	}
}

func TestADirectoryAsDestinationReceivesTheFile(t *testing.T) {
	repairer := grounding.PathRepairer{Files: newDirectories(t), MayCreate: true}
	repaired, _ := repairer.RepairArguments(`{"source":"prices.csv","destination":"notes"}`)
	assert.JSONEq(t, `{"source":"prices.csv","destination":"notes/prices.csv"}`, repaired)
}

func TestIdentifiersAreRepairedOnlyWhenUnambiguous(t *testing.T) {
	repaired, _ := grounding.RepairIdentifiers(`{"table_name":"order items","id":"ab"}`, []string{`["Order_Items", "AB", "A-B"]`})
	assert.JSONEq(t, `{"table_name":"Order_Items","id":"ab"}`, repaired)
}

func TestWritesThatLoseTextAreDetected(t *testing.T) {
	overwrite, isFound := grounding.FindOverwrite("write_file", `{"path":"prices.csv","content":"two\nthree"}`, newDirectories(t))
	require.True(t, isFound)
	lostCount, lineCount := overwrite.CountLostLines()
	assert.Equal(t, []int{1, 2}, []int{lostCount, lineCount})
	assert.True(t, grounding.RemovesText(`{"edits":[{"oldText":"two","newText":"three"}]}`))
	assert.False(t, grounding.RemovesText(`{"old_text":"two","new_text":"two\nthree"}`))
	assert.Equal(t, "four", grounding.RemoveRepeatedLines("one\ntwo\nthree\n", "ones\ntwo\nthree\nfour"))
	assert.Equal(t, "two\nfour", grounding.RemoveRepeatedLines("one\ntwo\n", "two\nfour"))
	assert.Equal(t, "one\r\ntwo\r\nthree\r\n", grounding.AppendLines("one\r\ntwo", "\nthree"))
}

func TestInventedValuesInWritesAreFound(t *testing.T) {
	const arguments = `{"oldText":"Ann,17,Rome","newText":"Ann,18,Paris"}`
	name := grounding.FindInventedName(arguments, []string{"Ann,17,Rome", "Ann is 18 now"})
	restored, isRestored := grounding.RestoreReplacedWord(arguments, name)
	assert.True(t, isRestored)
	assert.JSONEq(t, `{"oldText":"Ann,17,Rome","newText":"Ann,18,Rome"}`, restored)
}

func TestOnlyMentionedLinesMayBeDeleted(t *testing.T) {
	const oldText = "tea\nthe rice\nsalt\n"
	assert.False(t, grounding.ParseIntent("tick tea on the list").DeletesUnrelatedLine(oldText, "the rice\nsalt"))
	assert.True(t, grounding.ParseIntent("tick tea on the list").DeletesUnrelatedLine(oldText, "salt"))
	assert.False(t, grounding.ParseIntent("remove the grains").DeletesUnrelatedLine(oldText, "tea\nsalt"))
}

func TestFindRelevantFiles(t *testing.T) {
	directories := newDirectories(t)
	require.NoError(t, os.WriteFile(filepath.Join(directories[0], "may.md"), []byte("Rent: 900"), 0o600))
	for request, expected := range map[string][]string{
		"What is on my trip list?": {directories[0] + "/notes/trip.md"},
		"How high is the rent?":    {directories[0] + "/may.md"},
		"How high is the tower?":   nil,
		"Is the rent in june.md?":  nil,
	} {
		assert.Equal(t, expected, grounding.FindRelevantFiles(grounding.ParseIntent(request), directories), request)
	}
}

func TestFindNamedFileAcceptsOneTypingError(t *testing.T) {
	directories := newDirectories(t)
	assert.Equal(t, directories[0]+"/prices.csv", grounding.FindNamedFile("price.csv", directories, true))
	assert.Equal(t, directories[0]+"/notes/trip.md", grounding.FindNamedFile("Trip.md", directories, false))
	assert.Empty(t, grounding.FindNamedFile("price.csv", directories, false))
	assert.Empty(t, grounding.FindNamedFile("log.txt", directories, true))
}

func TestRepairedArgumentsAreValidAndInsideTheDirectories(t *testing.T) {
	directories := newDirectories(t)
	rapid.Check(t, func(t *rapid.T) {
		components := rapid.SliceOfN(rapid.SampledFrom([]string{"", "..", ".", "notes", "trip.md", "a", "~", "é\"", `\`}), 1, 5).
			Draw(t, "components")
		original := strings.Join(components, "/")
		arguments, _ := json.Marshal(map[string]string{"path": original})
		repaired, _ := grounding.PathRepairer{Files: directories, MayCreate: rapid.Bool().Draw(t, "mayCreate")}.RepairArguments(string(arguments))
		var decoded map[string]string
		require.NoError(t, json.Unmarshal([]byte(repaired), &decoded))
		if decoded["path"] != original {
			assert.True(t, filepath.IsLocal(decoded["path"]) || strings.HasPrefix(decoded["path"]+"/", directories[0]+"/"), decoded["path"])
		}
	})
}

func FuzzParseIntent(f *testing.F) {
	f.Add("Add 1,200.50 to \"a.txt\" and fetch http://a.example/")
	f.Fuzz(func(t *testing.T, text string) {
		intent := grounding.ParseIntent(text)
		assert.False(t, intent.PermitsWrite("write_file") && intent.Effect != grounding.EffectChange)
		assert.Empty(t, grounding.FindUngroundedNumber(text, []string{text}))
	})
}
