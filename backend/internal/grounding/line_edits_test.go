package grounding_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"studio/internal/grounding"
)

func TestEditableLinesAreTheMentionedRecords(t *testing.T) {
	const table = "name,age\nAnn,17\nBo,40\nCyrus,17\n"
	lines := grounding.ParseIntent("Ann is 40 now, update people.csv").ListEditableLines("people.csv", table, "")
	assert.Equal(t, grounding.EditableLines{Replaceable: []string{"Ann,17"}}, lines)

	lines = grounding.ParseIntent("Make that 18.").ListEditableLines("people.csv", table, "How old is Cyrus?")
	assert.Equal(t, []string{"Cyrus,17"}, lines.Replaceable)

	lines = grounding.ParseIntent("Remove Dora from people.csv").ListEditableLines("people.csv", table, "")
	assert.True(t, lines.HasNoMatchingRecord)
	assert.Empty(t, lines.Deletable)

	lines = grounding.ParseIntent("take the salt off my list").ListEditableLines("list.txt", "tea\n  salt\n", "")
	assert.Equal(t, []string{"salt"}, lines.Deletable)
	assert.Empty(t, lines.Replaceable)
}

func TestReplaceLineKeepsTheLayout(t *testing.T) {
	text, err := grounding.ReplaceLine("{\r\n  \"a\": 1,\r\n  \"b\": 2\r\n}", `"a": 1,`, `"a": 3`)
	require.NoError(t, err)
	assert.Equal(t, "{\r\n  \"a\": 3,\r\n  \"b\": 2\r\n}", text)

	_, err = grounding.ReplaceLine("on\noff\non\n", "on", "off")
	assert.ErrorContains(t, err, "several lines")
	_, err = grounding.ReplaceLine("on\n", "", "off")
	assert.ErrorContains(t, err, "no line")
}

func TestReplaceLineChangesOnlyOneLine(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		lines := rapid.SliceOfNDistinct(rapid.StringMatching(`[ab]{1,4}`), 1, 8, rapid.ID).Draw(t, "lines")
		index := rapid.IntRange(0, len(lines)-1).Draw(t, "index")
		newLines := rapid.SampledFrom([][]string{nil, {"new"}}).Draw(t, "newLines")
		text, err := grounding.ReplaceLine(strings.Join(lines, "\n")+"\n", lines[index], strings.Join(newLines, ""))
		require.NoError(t, err)
		assert.Equal(t, strings.Join(slices.Replace(lines, index, index+1, newLines...), "\n"), strings.TrimSuffix(text, "\n"))
	})
}

func TestDamagingEditsAreRejected(t *testing.T) {
	intent := grounding.ParseIntent("Set the timeout to 5")
	assert.ErrorContains(t, intent.CheckReplacement("port = 80", "timeout = 5"), "discard the setting")
	assert.ErrorContains(t, intent.CheckReplacement("Buy milk", "timeout = 5"), "unrelated line")
	assert.ErrorContains(t, intent.CheckReplacement("timeout = 9", " "), "delete the line")
	assert.NoError(t, intent.CheckReplacement("timeout = 9", "timeout = 5"))
	assert.ErrorContains(t, grounding.CheckFormat("a.json", `{"a":1}`, `{"a":}`, ""), "valid JSON")
	assert.ErrorContains(t, grounding.CheckFormat("a.csv", "name,age,city\r\nAnn,17,Rome", "", "Bo,Oslo\n"), "name,age,city")
	assert.NoError(t, grounding.CheckFormat("a.csv", "name,city", "", `"Bo, Jr.",Oslo`))
}

func TestToolNamesAndStatementsShowWrites(t *testing.T) {
	for name, expected := range map[string]bool{
		"read_query": true, "getCommit": true, "list_tables": true,
		"write_query": false, "execute_query": false, "search_and_replace": false, "get_or_create": false, "git_checkout": false,
	} {
		assert.Equal(t, expected, grounding.HasReadOnlyName(name), name)
	}
	assert.True(t, grounding.HasWriteStatement(`{"sql":"WITH t AS (SELECT 1) DELETE FROM a"}`))
	assert.False(t, grounding.HasWriteStatement(`{"query":"SELECT updated FROM a"}`))
}

func TestStatementsMustStayWithinTheRequest(t *testing.T) {
	for _, c := range []struct{ request, statement, expectedError string }{
		{"Set the price of tea to 3", "UPDATE items SET price = 3 WHERE name = 'tea'", ""},
		{"Set the price of tea to 3", "UPDATE items SET price = (SELECT 3 FROM t WHERE (a = ')'))", "every row"},
		{"Set all prices to 3", "UPDATE items SET price = 3", ""},
		{"Add tea to the items table", "INSERT INTO item(name) VALUES ('tea')", ""},
		{"Add tea to the items table", "INSERT INTO orders VALUES ('tea')", "named another"},
		{"Rename tea to chai", "DELETE FROM items WHERE name = 'tea'", "did not ask"},
		{"Remove tea", "DROP TABLE items", "did not ask"},
	} {
		err := grounding.ParseIntent(c.request).CheckStatement(`{"query":"` + c.statement + `"}`)
		if c.expectedError == "" {
			assert.NoError(t, err, c.statement)
		} else {
			assert.ErrorContains(t, err, c.expectedError, c.statement)
		}
	}
}

func TestAnAppendNeedsANewRowInTheColumnOrder(t *testing.T) {
	const table = "item,price\ntea,2\njam,3\n"
	assert.Equal(t, "oil,4", grounding.RemoveLeadingRows(table, "item,price\ntea,2\noil,4"))
	assert.False(t, grounding.ParseIntent("Add oil for 4").AddsNewLine(table, "tea,2"))
	assert.True(t, grounding.ParseIntent("Add tea for 2 again").AddsNewLine(table, "tea,2"))
	require.Error(t, grounding.CheckFormat("a.csv", table, table+"4,oil\n", "4,oil"))
	assert.NoError(t, grounding.CheckFormat("a.csv", table, table+"oil,unknown\n", "oil,unknown"))
}

func TestAReplacementCannotReduceALineToAMark(t *testing.T) {
	require.Error(t, grounding.ParseIntent("Mark the laundry as done").CheckReplacement("- [ ] laundry", "x"))
	assert.NoError(t, grounding.ParseIntent("Change twelve to 12.").CheckReplacement("twelve", "12"))
}

func TestFindOwnedFile(t *testing.T) {
	for question, expected := range map[string]string{
		"What is on my shopping list?": "notes/shopping.txt", "Where is my shopping list?": "", "How do I cut my shopping costs?": "",
	} {
		assert.Equal(t, expected, grounding.ParseIntent(question).FindOwnedFile([]string{"notes/shopping.txt", "todo.txt"}), question)
	}
}

func TestAnAnswerAboutAMissingFileMustAdmitIt(t *testing.T) {
	facts := grounding.Facts{Intent: grounding.ParseIntent("Summarize plan.txt"), LastError: "no such file: /data/plan.txt"}
	assert.True(t, facts.ConcealsFailure("It describes a journey."))
	assert.True(t, facts.ConcealsFailure("It says nothing about a journey."))
	assert.False(t, facts.ConcealsFailure("That file does not exist."))
}
