package agent_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"studio/internal/agent"
	"studio/test/modeltest"
	"studio/test/studiotest"
)

func TestGuidedStepRequiresTheCurrentTimeBeforeAWrite(t *testing.T) {
	f, _ := newFilesFixture(t)
	record := f.run(newRequest("Write the current time to now.txt"), nil, textTurn(denial),
		newGuidedStepTurn("get_current_time", utcArguments),
		newGuidedStepTurn("write_file", `{"path":"now.txt","content":"12:00"}`), newReplyTurn("Saved."))
	assert.Equal(t, listOf("give_up", "get_current_time"), listOfferedActions(record.requests[1]))
	assert.Contains(t, listOfferedActions(record.requests[2]), "write_file")
}

func TestGuidedStepRequiresOnlyAURLThatIsASource(t *testing.T) {
	directory := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(directory, "links.txt"), []byte("menu: http://site.invalid/menu\n"), 0o600))
	f := newFixtureWithServer(t, listOf(
		testTool{name: "read_file", schema: readSchema, handler: newTextHandler("menu: http://site.invalid/menu\n")},
		testTool{name: "write_file", schema: writeSchema, writes: true, handler: newTextHandler("written")},
	), studiotest.Server{"approval": "allow", "roots": listOf(directory)}, "lab", "fetch")
	giveUp := newGuidedStepTurn("give_up", `{"text":"I could not."}`)

	step := f.run(newRequest("Open the menu link in links.txt"), nil, textTurn(denial), giveUp).requests[1]
	assert.Equal(t, listOf("give_up", "fetch"), listOfferedActions(step))
	assert.Contains(t, step.Get("response_format").Raw, `"enum":["http://site.invalid/menu"]`)

	f.replaceAgent(agent.Options{})
	record := f.run(newRequest("Add http://site.invalid/news to links.txt"), nil, textTurn(denial),
		newGuidedStepTurn("append_file", `{"path":"links.txt","text":"http://site.invalid/news"}`), newReplyTurn("Added."))
	assert.Contains(t, listOfferedActions(record.requests[2]), "reply")
}

func TestFailedNativeCallsContinueInGuidedSteps(t *testing.T) {
	for code, turns := range map[string][]modeltest.Turn{
		"empty_turn":    {textTurn("")},
		"repeated_call": slices.Repeat(listOf(callTurn("get_current_time", utcArguments)), 3),
	} {
		t.Run(code, func(t *testing.T) {
			f, _ := newFilesFixture(t)
			record := f.run(newRequest("What is on my shopping list?"), nil, append(turns, newReplyTurn("Milk and bread."))...)
			assert.Equal(t, listOf(code, "file_read"), record.getCodes())
			assert.Equal(t, "Milk and bread.", record.text)
		})
	}
}

func TestAnIncompleteReplyIsRequestedAgainAsText(t *testing.T) {
	f, _ := newFilesFixture(t)
	record := f.run(newRequest("What is in shopping.txt?"), nil, textTurn(denial), newReplyTurn("It contains "), textTurn("Milk and bread."))
	assert.Equal(t, listOf("tools_denied", "file_read", "unfinished"), record.getCodes())
	assert.Equal(t, "Milk and bread.", record.text)
}

func TestAReplyStepInPlaceOfTheAnswerIsTheAnswer(t *testing.T) {
	f, _ := newFilesFixture(t)
	record := f.run(newRequest("What is in shopping.txt?"), nil, textTurn(denial), newReplyTurn(""),
		textTurn("{\"thought\": \"Done.\",\n\"call\": {\"name\": \"reply\", \"arguments\": {\"text\": \"Milk and bread.\"}}}"))
	assert.Equal(t, "Milk and bread.", record.text)
	assert.Len(t, record.requests, 3)
}

func TestAStepInPlaceOfTheAnswerIsRetriedUnderASchema(t *testing.T) {
	f, _ := newFilesFixture(t)
	record := f.run(newRequest("What is in shopping.txt?"), nil, textTurn(denial), newReplyTurn(""),
		newGuidedStepTurn("load", `{"path":"a"}`), newReplyTurn("Milk and bread."))
	assert.Equal(t, listOf("reply"), listOfferedActions(record.requests[3]))
	assert.Equal(t, "Milk and bread.", record.text)
}

func TestAGuidedWriteOfTruncatedJSONIsHeld(t *testing.T) {
	f, _ := newFilesFixture(t)
	record := f.run(newRequest("Save the city to a.txt"), nil, textTurn(denial),
		newGuidedStepTurn("write_file", `{"path":"a.txt","content":"{\"city\": \""}`), newGuidedStepTurn("give_up", `{"text":"I could not."}`))
	assert.Contains(t, record.getCodes(), "write_held")
	assert.Empty(t, f.takeCalls())
}

func TestAnAnswerAboutAMissingFileIsReplaced(t *testing.T) {
	failRead := func(context.Context, mcp.CallToolRequest) *mcp.CallToolResult {
		return mcp.NewToolResultError("no such file")
	}
	f := newFixture(t, testTool{name: "read_file", schema: readSchema, handler: failRead})
	record := f.run(newRequest("What does plan.txt say?"), nil, textTurn(denial),
		newGuidedStepTurn("read_file", `{"path":"plan.txt"}`), newReplyTurn(""), textTurn("It describes a journey."))
	assert.Equal(t, "I could not read that. The tool reported: no such file", record.text)
}

func TestAGuidedClaimOfSendingIsReplaced(t *testing.T) {
	f, _ := newFilesFixture(t)
	record := f.run(newRequest("Email shopping.txt to the shop"), nil, textTurn(denial), textTurn(`{"type":"creative"}`),
		newReplyTurn("Email sent."))
	assert.Contains(t, record.getCodes(), "false_claim")
	assert.NotContains(t, record.text, "sent")
}

func TestTheFinalGuidedStepOmitsARejectedRepeat(t *testing.T) {
	f, _ := newFilesFixture(t)
	load := newGuidedStepTurn("load", `{"path":"a"}`)
	record := f.run(newRequest("What is in my archive?"), nil, textTurn(denial), load, load, newReplyTurn("It is loaded."))
	assert.NotContains(t, record.requests[3].Get("messages").Raw, "did not run again")
}
