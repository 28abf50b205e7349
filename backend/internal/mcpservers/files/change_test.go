package files

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func newEdit(path, oldText, newText string) arguments {
	return arguments{"path": path, "old_text": oldText, "new_text": newText}
}

func TestEveryChangeCanBeUndoneAfterARestart(t *testing.T) {
	const removed = "(removed)"
	for name, test := range map[string]struct {
		tool      string
		arguments arguments
		// expected is the difference from the initial tree.
		expected map[string]string
	}{
		"create": {
			"write_file", arguments{"path": "x/y/new.txt", "content": "New"}, map[string]string{"x/": "", "x/y/": "", "x/y/new.txt": "New"},
		},
		"write keeps CRLF": {"write_file", arguments{"path": "dos.txt", "content": "a\nb"}, map[string]string{"dos.txt": "a\r\nb"}},
		"append starts a line": {
			"append_file", arguments{"path": "list.txt", "content": "Eggs"}, map[string]string{"notes/list.txt": "Milk\nTea\nEggs\n"},
		},
		"append creates": {"append_file", arguments{"path": "new.txt", "content": "A"}, map[string]string{"new.txt": "A\n"}},
		"edit keeps CRLF and Windows-1252": {
			"edit_file", newEdit("dos.txt", "café\nend", "thé\nstop"), map[string]string{"dos.txt": "th\xe9\r\nstop\r\n"},
		},
		"edit keeps UTF-16":   {"edit_file", newEdit("wide.txt", "a", "é"), map[string]string{"wide.txt": "\xff\xfe\xe9\x00"}},
		"edit deletes a line": {"edit_file", newEdit("notes/list.txt", "Milk", ""), map[string]string{"notes/list.txt": "Tea"}},
		"copy into a directory": {
			"copy_file", arguments{"source": "wide.txt", "destination": "notes"}, map[string]string{"notes/wide.txt": "\xff\xfea\x00"},
		},
		"copy a directory": {
			"copy_file", arguments{"source": "notes", "destination": "old"}, map[string]string{"old/": "", "old/list.txt": "Milk\nTea"},
		},
		"rename by bare names": {
			"move_file",
			arguments{"source": "list.txt", "destination": "shop.txt"},
			map[string]string{"notes/list.txt": removed, "notes/shop.txt": "Milk\nTea"},
		},
		"move into a new directory": {
			"move_file",
			arguments{"source": "notes/list.txt", "destination": "old/"},
			map[string]string{"notes/list.txt": removed, "old/": "", "old/list.txt": "Milk\nTea"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, map[string]string{"notes/list.txt": "Milk\nTea", "dos.txt": "caf\xe9\r\nend\r\n", "wide.txt": "\xff\xfea\x00"})
			before := f.readTree()
			expected := maps.Clone(before)
			maps.Copy(expected, test.expected)
			maps.DeleteFunc(expected, func(_, content string) bool { return content == removed })

			undoArguments := arguments{"id": f.requireChange(test.tool, test.arguments).Get("id").Str}
			assert.Equal(t, expected, f.readTree())
			f.restart()
			assert.Equal(t, "undoable", f.requireText("get_change_status", undoArguments))
			f.requireText("undo_change", undoArguments)
			assert.Equal(t, "undone", f.requireText("get_change_status", undoArguments))
			assert.Equal(t, before, f.readTree())
			assert.Contains(t, f.requireError("undo_change", undoArguments), "already undone")
		})
	}
}

func TestChangeWithoutARecordIsExpired(t *testing.T) {
	assert.Equal(t, "expired", newFixture(t, nil).requireText("get_change_status", arguments{"id": "ABSENT"}))
}

func TestChangeHasAUnifiedDiff(t *testing.T) {
	f := newFixture(t, map[string]string{"a.txt": "one\ntwo\n"})
	description := f.requireChange("edit_file", newEdit("a.txt", "two", "2"))
	assert.Equal(t, "--- a/a.txt\n+++ b/a.txt\n@@ -1,2 +1,2 @@\n one\n-two\n+2\n", description.Get("diff").Str)
}

func TestUndoIsRejectedAfterALaterChange(t *testing.T) {
	f := newFixture(t, map[string]string{"a.txt": "one", "b.txt": "B", "notes/c.txt": "C"})
	edited := f.requireChange("edit_file", newEdit("a.txt", "one", "two"))
	moved := f.requireChange("move_file", arguments{"source": "b.txt", "destination": "moved.txt"})
	copied := f.requireChange("copy_file", arguments{"source": "notes", "destination": "copy"})
	f.writeFile("a.txt", "three")
	f.writeFile("b.txt", "another")
	f.writeFile("copy/new.txt", "New")
	before := f.readTree()
	assert.Contains(t, f.requireError("undo_change", arguments{"id": edited.Get("id").Str}), "was changed")
	assert.Contains(t, f.requireError("undo_change", arguments{"id": moved.Get("id").Str}), "b.txt exists again")
	assert.Contains(t, f.requireError("undo_change", arguments{"id": copied.Get("id").Str}), "was changed")
	assert.Equal(t, before, f.readTree())
}

func TestRejectedChangeNamesTheCauseAndChangesNothing(t *testing.T) {
	f := newFixture(t, map[string]string{
		"a.ini": "port = 80\nhost = a\nbackup_port = 80\n", "dos.txt": "caf\xe9 noir", "notes/b.txt": "B",
		"contract.docx": readDocumentFixture(t, "contract.docx"),
	})
	before := f.readTree()
	for _, test := range []struct {
		tool      string
		arguments arguments
		cause     string
	}{
		{"edit_file", newEdit("a.ini", "host=a", "host=b"), "most similar text is:\nhost = a"},
		{"edit_file", newEdit("a.ini", "80", "81"), "line 1: port = 80\nline 3: backup_port = 80"},
		{"edit_file", newEdit("a.ini", "", "x"), "append_file"},
		{"edit_file", newEdit("dos.txt", "noir", "東京"), "windows-1252"},
		{"edit_file", newEdit("/invented/a.ini", "host", "x"), "outside"},
		{"append_file", arguments{"path": "contract.docx", "content": "x"}, "not a text file"},
		{"write_file", arguments{"path": "new.pdf", "content": "x"}, "text format"},
		{"write_file", arguments{"path": "notes", "content": "x"}, "is a directory"},
		{"move_file", arguments{"source": "a.ini", "destination": "dos.txt"}, "already exists"},
		{"copy_file", arguments{"source": "notes", "destination": "notes/copy"}, "inside the source"},
		{"undo_change", arguments{"id": "../x"}, "not the id"},
		{"get_change_status", arguments{"id": "../x"}, "not the id"},
	} {
		assert.Contains(t, f.requireError(test.tool, test.arguments), test.cause)
	}
	assert.Equal(t, before, f.readTree())
}

func TestEditPreservesPermissionsAndLinks(t *testing.T) {
	f := newFixture(t, map[string]string{"run.sh": "echo 1"})
	scriptPath := filepath.Join(f.directory, "run.sh")
	require.NoError(t, os.Chmod(scriptPath, 0o775))
	require.NoError(t, os.Symlink("run.sh", filepath.Join(f.directory, "link.sh")))
	f.requireChange("edit_file", newEdit("run.sh", "1", "2"))
	f.requireChange("edit_file", newEdit("link.sh", "2", "3"))
	assert.Equal(t, map[string]string{"run.sh": "echo 3"}, f.readTree())
	info, err := os.Stat(scriptPath)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o775), info.Mode())
}

func TestConcurrentAppendsAreAllWritten(t *testing.T) {
	f := newFixture(t, map[string]string{"log.txt": ""})
	var group sync.WaitGroup
	for number := range 8 {
		group.Go(func() { f.callTool("append_file", arguments{"path": "log.txt", "content": fmt.Sprint(number)}) })
	}
	group.Wait()
	assert.ElementsMatch(t, strings.Fields("0 1 2 3 4 5 6 7"), strings.Fields(f.readTree()["log.txt"]))
}

func TestToolsDeclareAnnotationsAndVisibility(t *testing.T) {
	tools := newFixture(t, nil).sendRequest("tools/list", nil).Get("tools")
	assert.JSONEq(t, `["get_change_status","list_files","read_file","search_files"]`, tools.Get("#(annotations.readOnlyHint==true)#.name").Raw)
	assert.JSONEq(t, `["edit_file","move_file","undo_change","write_file"]`, tools.Get("#(annotations.destructiveHint==true)#.name").Raw)
	assert.JSONEq(t, `["get_change_status","undo_change"]`, tools.Get(`#(_meta.ui.visibility.0=="app")#.name`).Raw)
}
