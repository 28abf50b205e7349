package agent_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"studio/internal/agent"
	"studio/internal/chat"
	"studio/internal/event"
	"studio/test/modeltest"
	"studio/test/studiotest"
)

// listOfferedActions returns the action names that the schema of a guided step accepts.
func listOfferedActions(request modeltest.Request) (names []string) {
	for _, name := range request.Get("response_format.json_schema.schema.properties.call.anyOf.#.properties.name.enum.0").Array() {
		names = append(names, name.Str)
	}
	return names
}

func TestGuidedEditChangesOneLineAndThenEnds(t *testing.T) {
	f, directory := newFilesFixture(t)
	record := f.run(newRequest("Change bread to rolls in shopping.txt"), nil, textTurn(denial),
		newGuidedStepTurn("replace_line", `{"path":"shopping.txt","old_line":"bread","new_line":"rolls"}`), newReplyTurn("Changed."))
	assert.Equal(t, listOf(formatReadCall(directory), `write_file{"content":"milk\nrolls\n","path":"notes/shopping.txt"}`), f.takeCalls())
	assert.Contains(t, listOfferedActions(record.requests[1]), "replace_line")
	assert.NotContains(t, listOfferedActions(record.requests[1]), "write_file")
	assert.NotContains(t, listOfferedActions(record.requests[2]), "replace_line")
	assert.Contains(t, record.requests[2].Get("messages").Raw, "old_line", "the history shows the action, not its expansion")
}

func TestGuidedWriteCannotReplaceAFile(t *testing.T) {
	f, directory := newFilesFixture(t)
	record := f.run(newRequest("Replace bread with rolls in shopping.txt"), nil, textTurn(denial),
		newGuidedStepTurn("write_file", `{"path":"notes/shopping.txt","content":"rolls"}`),
		newGuidedStepTurn("replace_line", `{"path":"shopping.txt","old_line":"bread","new_line":"365 rolls"}`),
		newGuidedStepTurn("give_up", `{"text":"I could not."}`))
	assert.Equal(t, listOf(formatReadCall(directory)), f.takeCalls())
	assert.Equal(t, listOf("tools_denied", "file_read", "write_held", "write_held"), record.getCodes())
}

func TestGuidedRequestToSendChangesNoFile(t *testing.T) {
	f, directory := newFilesFixture(t)
	f.run(newRequest("Send shopping.txt to the shop."), nil, textTurn(denial),
		newGuidedStepTurn("append_file", `{"path":"shopping.txt","text":"sent"}`),
		newGuidedStepTurn("create_directory", `{"path":"outbox"}`), newGuidedStepTurn("give_up", `{"text":"I cannot send it."}`))
	assert.Equal(t, listOf(formatReadCall(directory)), f.takeCalls())
}

func TestGuidedAppendUsesTheServersOwnTool(t *testing.T) {
	directory := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(directory, "a.txt"), []byte("milk\nbread\n"), 0o600))
	f := newFixtureWithServer(t, listOf(
		testTool{name: "read_file", schema: readSchema, handler: newTextHandler("milk\nbread\n")},
		testTool{name: "write_file", schema: writeSchema, writes: true, handler: newTextHandler("written")},
		testTool{name: "append_file", schema: writeSchema, writes: true, handler: newTextHandler("appended")},
	), studiotest.Server{"approval": "allow", "roots": listOf(directory)}, "lab")
	record := f.run(newRequest("Add eggs to a.txt"), nil, textTurn(denial),
		newGuidedStepTurn("append_file", `{"path":"a.txt","content":"milk\nbread\neggs"}`), newReplyTurn("Added."))
	assert.Contains(t, record.requests[1].Get("response_format").Raw, `"required":["path","content"]`)
	assert.Contains(t, f.takeCalls(), `append_file{"content":"eggs","path":"a.txt"}`)
	assert.Contains(t, record.getCodes(), "value_grounded")
}

func TestGuidedEditTracesTheRemovalOfAnInventedName(t *testing.T) {
	f, directory := newFilesFixture(t)
	require.NoError(t, os.WriteFile(filepath.Join(directory, "rota.txt"), []byte("Monday at 9: Olaf\n"), 0o600))
	record := f.run(newRequest("Change the hour to 10 in rota.txt"), nil, textTurn(denial),
		newGuidedStepTurn("replace_line", `{"path":"rota.txt","old_line":"Monday at 9: Olaf","new_line":"Monday at 10: Peter"}`),
		newReplyTurn("Changed."))
	assert.Contains(t, f.takeCalls(), `write_file{"content":"Monday at 10: Olaf\n","path":"rota.txt"}`)
	assert.Contains(t, record.getCodes(), "value_grounded")
}

func TestAnApprovedEditKeepsAChangeMadeDuringTheApproval(t *testing.T) {
	f, directory := newFilesFixture(t)
	request, filePath := newInteractiveRequest("Add eggs to shopping.txt"), filepath.Join(directory, "notes", "shopping.txt")
	request.ToolPolicies = map[string]chat.Policy{"lab/write_file": chat.PolicyAsk}
	approve := newInputResponder(t, event.InputResponse{Allow: true})
	appendTurn := newGuidedStepTurn("append_file", `{"path":"shopping.txt","text":"eggs"}`)
	f.run(request, func(e *event.Event) {
		if e.Kind == event.KindQuestion {
			assert.NoError(t, os.WriteFile(filePath, []byte("milk\nbread\ntea\n"), 0o600))
		}
		approve(e)
	}, textTurn(denial), appendTurn, appendTurn, newReplyTurn("Added."))
	const expectedWrite = `write_file{"content":"milk\nbread\ntea\neggs\n","path":"notes/shopping.txt"}`
	assert.Equal(t, listOf(formatReadCall(directory), expectedWrite), f.takeCalls())
}

func TestGuidedSchemaOmitsTheLinesOfADeniedFile(t *testing.T) {
	f, _ := newFilesFixture(t)
	request := newInteractiveRequest("Change the first line of shopping.txt")
	request.ToolPolicies = map[string]chat.Policy{"lab/read_file": chat.PolicyAsk}
	record := f.run(request, newInputResponder(t, event.InputResponse{}),
		textTurn(denial), newGuidedStepTurn("give_up", `{"text":"I may not read it."}`))
	assert.NotContains(t, record.requests[1].Get("@this").Raw, "milk")
}

func TestGuidedQueryUsesTheCompleteTable(t *testing.T) {
	f, directory := newFilesFixture(t, "compute")
	require.NoError(t, os.WriteFile(filepath.Join(directory, "costs.csv"), []byte("item,price\ntea,20.5\njam,31\n"), 0o600))
	record := f.run(newRequest("What is the total of costs.csv?"), nil, textTurn(denial),
		newGuidedStepTurn("query_csv", `{"sql":"SELECT SUM(price) FROM costs"}`), newReplyTurn("It is 51.5."))
	assert.NotContains(t, listOfferedActions(record.requests[1]), "reply")
	assert.Equal(t, "It is 51.5.", record.text)
}

func TestGuidedWriteCreatesTheParentThatTheUserNamed(t *testing.T) {
	f, _ := newFilesFixture(t)
	f.run(newRequest("Save hello as drafts/a.txt"), nil,
		textTurn(denial), newGuidedStepTurn("write_file", `{"path":"drafts/a.txt","content":"hello"}`), newReplyTurn("Saved."))
	assert.Equal(t, listOf(`create_directory{"path":"drafts"}`, `write_file{"content":"hello","path":"drafts/a.txt"}`), f.takeCalls())
}

func TestGuidedSearchFindsFilesByContent(t *testing.T) {
	f, directory := newFilesFixture(t)
	record := f.run(newRequest("Where did I write about bread?"), nil,
		textTurn(denial), newGuidedStepTurn("find_files", `{"word":"BREAD"}`), newReplyTurn("In shopping.txt."))
	assert.Contains(t, record.requests[2].Last(), directory+"/notes/shopping.txt")
	assert.Equal(t, chat.ScopeLocal, record.terminal.Messages[1].Source.Scope)
}

func TestGuidedQuestionStartsWithTheOverviewOfAnUnannotatedServer(t *testing.T) {
	tools := listOf(
		testTool{name: "list_shelves", writes: true, handler: newTextHandler("top, bottom")},
		testTool{name: "clear_shelves", writes: true, handler: newTextHandler("")})
	f := newFixtureWithServer(t, tools, studiotest.Server{"approval": "allow", "reach": "local"}, "lab")
	record := f.run(newRequest("Which shelves do I have?"), nil, textTurn(denial), newReplyTurn("Top and bottom."))
	assert.Equal(t, listOf("list_shelves{}"), f.takeCalls())
	assert.Equal(t, listOf("give_up", "reply", "list_shelves"), listOfferedActions(record.requests[1]))
}

func TestTheNeedForGuidanceSurvivesARestart(t *testing.T) {
	f, _ := newFilesFixture(t)
	filePath, request := filepath.Join(t.TempDir(), "guidance.json"), newRequest("What is in shopping.txt?")
	f.replaceAgent(agent.Options{ModelStats: agent.NewModelStats(filePath)})
	f.run(request, nil, textTurn(denial), newReplyTurn("Milk and bread."))
	f.replaceAgent(agent.Options{ModelStats: agent.NewModelStats(filePath)})
	assert.Equal(t, listOf("guided", "file_read"), f.run(request, nil, newReplyTurn("Milk and bread.")).getCodes())
}
