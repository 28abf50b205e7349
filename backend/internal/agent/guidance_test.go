package agent_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"studio/internal/agent"
	"studio/internal/chat"
	"studio/internal/event"
	"studio/test/modeltest"
	"studio/test/studiotest"
)

const (
	denial      = "I'm sorry, but I cannot access files on your computer."
	readSchema  = `{"type":"object","properties":{"path":{"type":"string"}},"required":["path"]}`
	writeSchema = `{"type":"object","properties":{"path":{"type":"string"},"content":{"type":"string"}},"required":["path","content"]}`
)

// newFilesFixture returns a fixture whose server works in a directory with notes/shopping.txt.
func newFilesFixture(t *testing.T, otherServers ...string) (f *fixture, directory string) {
	directory = t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(directory, "notes"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(directory, "notes", "shopping.txt"), []byte("milk\nbread\n"), 0o600))
	tools := append(newBasicTools(),
		testTool{name: "read_file", schema: readSchema, handler: newTextHandler("milk\nbread\n")},
		testTool{name: "search_files", schema: `{"type":"object","properties":{"pattern":{"type":"string"}}}`, handler: newTextHandler("")},
		testTool{name: "create_directory", schema: readSchema, writes: true, handler: newTextHandler("created")},
		testTool{name: "write_file", schema: writeSchema, writes: true, handler: newTextHandler("written")})
	entry := studiotest.Server{"approval": "allow", "roots": listOf(directory)}
	return newFixtureWithServer(t, tools, entry, append(otherServers, "lab")...), directory
}

func newGuidedStepTurn(name, arguments string) modeltest.Turn {
	return textTurn(fmt.Sprintf(`{"thought": "Next.", "call": {"name": %q, "arguments": %s}}`, name, arguments))
}

func newReplyTurn(text string) modeltest.Turn {
	return newGuidedStepTurn("reply", fmt.Sprintf(`{"text": %q}`, text))
}

func formatReadCall(directory string) string {
	return fmt.Sprintf(`read_file{"path":%q}`, directory+"/notes/shopping.txt")
}

func TestADefectiveDraftIsDiscardedAndGuided(t *testing.T) {
	for code, draft := range map[string]string{
		"tools_denied":    denial,
		"call_announced":  "I will use read_file to look.",
		"invented_result": "Your list has apples and pears.",
	} {
		t.Run(code, func(t *testing.T) {
			f, directory := newFilesFixture(t)
			record := f.run(newRequest("What is in shopping.txt?"), nil, textTurn(draft), newReplyTurn("Milk and bread."))
			assert.Equal(t, "Milk and bread.", record.text)
			assert.Equal(t, listOf(code, "file_read"), record.getCodes())
			assert.Equal(t, listOf(formatReadCall(directory)), f.takeCalls())
			assert.NotContains(t, fmt.Sprint(record.terminal.Messages), draft)
		})
	}
}

func TestABareCallOfAnUnknownToolIsNotTheAnswer(t *testing.T) {
	f, _ := newFilesFixture(t)
	const call = `{"name": "lookup", "arguments": {"query": "milk"}}`
	assert.Equal(t, "Yes.", f.run(newRequest("Do I need milk?"), nil, textTurn(call), newReplyTurn("Yes.")).text)
	assert.Equal(t, call, f.run(newRequest("Show a tool call in JSON."), nil, textTurn(call)).text)
}

func TestValidTurnStreamsWithoutAnExtraRequest(t *testing.T) {
	f, directory := newFilesFixture(t)
	openBarrier := func(e *event.Event) {
		if e.Kind == event.KindText {
			f.Model.ReleaseBarrier(e.Text)
		}
	}
	record := f.run(newRequest("What is in shopping.txt?"), openBarrier,
		callTurn("read_file", `{"path":"notes/shopping.txt"}`), modeltest.Turn{Text: "Milk and bread.", Barrier: "Milk "})
	assert.Len(t, record.requests, 2)
	assert.Empty(t, record.getCodes())
	assert.Contains(t, record.requests[0].Get("messages.0.content").Str, directory+": notes/shopping.txt")

	record = f.run(newRequest("Write a poem about rain."), openBarrier, modeltest.Turn{Text: "Rain falls.", Barrier: "Rain "})
	assert.Len(t, record.requests, 1)
}

func TestGuidedModeRejectsWritesForAReadOnlyRequest(t *testing.T) {
	f, directory := newFilesFixture(t)
	record := f.run(newRequest("What is in shopping.txt?"), nil,
		textTurn(denial), newGuidedStepTurn("write_file", `{"path":"new.txt","content":"x"}`), newReplyTurn("Milk and bread."))
	assert.NotContains(t, record.requests[1].Get("response_format").Raw, "write_file")
	assert.Equal(t, listOf(formatReadCall(directory)), f.takeCalls())
}

func TestAClaimOfAChangeThatDidNotHappenIsReplaced(t *testing.T) {
	f, _ := newFilesFixture(t)
	claim := textTurn("I have added eggs to the list.")
	record := f.run(newRequest("Add eggs to shopping.txt"), nil, claim, newReplyTurn(claim.Text))
	assert.Equal(t, "I could not make that change, so nothing was changed.", record.text)
}

func TestTheFallbackModelContinuesAFailedRun(t *testing.T) {
	f, _ := newFilesFixture(t)
	f.Model.SetModels(
		modeltest.Model{Name: modeltest.DefaultModel, Capabilities: listOf("tools"), Window: 8192},
		modeltest.Model{Name: "large", Capabilities: listOf("tools"), Window: 8192})
	f.replaceAgent(agent.Options{FallbackModel: "large"})
	claim := textTurn("I have saved it.")
	record := f.run(newRequest("Save hello as a.txt"), nil,
		claim, newReplyTurn(claim.Text), callTurn("write_file", `{"path":"a.txt","content":"hello"}`), textTurn("Saved."))
	assert.Equal(t, "large", record.requests[2].Get("model").Str)
	assert.Equal(t, "Saved.", record.text)
}

func TestAModelThatNeededGuidanceTwiceStartsWithIt(t *testing.T) {
	f, _ := newFilesFixture(t)
	request, guided := newRequest("What is in shopping.txt?"), listOf(newReplyTurn("Milk and bread."))
	for range 2 {
		f.run(request, nil, append(listOf(textTurn("I will use read_file to look.")), guided...)...)
	}
	record := f.run(request, nil, guided...)
	assert.Equal(t, listOf("guided", "file_read"), record.getCodes())
	assert.Equal(t, "Milk and bread.", record.text)

	record = f.run(newRequest("Who wrote Hamlet?"), nil, newReplyTurn("Shakespeare."))
	assert.NotContains(t, listOfferedActions(record.requests[0]), "read_file", "a general question needs no file")
}

func TestAGuidedAppendKeepsTheFileAndPassesApproval(t *testing.T) {
	f, _ := newFilesFixture(t)
	request := newInteractiveRequest("Add eggs to shopping.txt")
	request.ToolPolicies = map[string]chat.Policy{"lab/write_file": chat.PolicyAsk}
	record := f.run(request, newInputResponder(t, event.InputResponse{Allow: true}),
		textTurn(denial), newGuidedStepTurn("append_file", `{"path":"shopping.txt","text":"eggs"}`), newReplyTurn("Added."))
	assert.Contains(t, f.takeCalls(), `write_file{"content":"milk\nbread\neggs\n","path":"notes/shopping.txt"}`)
	assert.Equal(t, "milk\nbread\n", record.filterEvents(event.KindQuestion)[0].Question.Replaces.Text)
}

func TestUngroundedNumberIsOmittedFromTheAnswer(t *testing.T) {
	f, _ := newFilesFixture(t)
	record := f.run(
		newRequest("What does shopping.txt cost?"),
		nil,
		textTurn(denial),
		newReplyTurn("It costs 12.34."),
		newReplyTurn("It has no prices."),
	)
	assert.Equal(t, "It has no prices.", record.text)
}

func TestNonexistentPathIsRepaired(t *testing.T) {
	f, directory := newFilesFixture(t)
	f.run(newRequest("Go."), nil, callTurn("read_file", `{"path":"/path/to/your/notes/Shopping.txt"}`), textTurn("Done."))
	assert.Equal(t, listOf(formatReadCall(directory)), f.takeCalls())
}

func TestWriteInTheSameTurnAsItsReadIsRejected(t *testing.T) {
	f, _ := newFilesFixture(t)
	calls := slices.Concat(
		callTurn("get_current_time", utcArguments).Calls,
		callTurn("write_file", `{"path":"t.txt","content":"Time: "}`).Calls,
	)
	record := f.run(newRequest("Save the time in t.txt"), nil,
		modeltest.Turn{Calls: calls}, callTurn("write_file", `{"path":"t.txt","content":"Time: 12:00"}`), textTurn("Saved."))
	assert.Equal(t, listOf("get_current_time"+utcArguments, `write_file{"content":"Time: 12:00","path":"t.txt"}`), f.takeCalls())
	assert.Equal(t, listOf("write_held"), record.getCodes())
}

func TestOverwritingAnUnreadFileIsRejected(t *testing.T) {
	f, _ := newFilesFixture(t)
	record := f.run(newRequest("Add eggs to shopping.txt"), nil, callTurn("write_file", `{"path":"notes/shopping.txt","content":"eggs"}`),
		callTurn("write_file", `{"path":"notes/shopping.txt","content":"milk\nbread\neggs"}`), textTurn("Added."))
	assert.Contains(t, record.requests[1].Last(), "milk\nbread")
	assert.Equal(t, listOf(`write_file{"content":"milk\nbread\neggs","path":"notes/shopping.txt"}`), f.takeCalls())
}
