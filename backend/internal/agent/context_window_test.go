package agent_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"studio/internal/agent"
	"studio/internal/chat"
	"studio/internal/event"
	"studio/internal/llm"
	"studio/test/modeltest"
)

// newLongReport returns 60 kB of text with a fact in the middle and another at the end.
func newLongReport() string {
	filler := strings.Repeat("The tide came in and went out again, as it does on most days of the year.\n", 400)
	return filler + "The keeper of the lighthouse is Orla.\n" + filler + "The password is kelp."
}

func TestALargeResultIsTruncatedAndCanBeRead(t *testing.T) {
	f := newFixture(t, testTool{name: "report", handler: newTextHandler(newLongReport())})
	f.Model.SetModels(modeltest.Model{Name: modeltest.DefaultModel, Capabilities: listOf("tools"), Window: 4096, Unloaded: true})
	record := f.run(
		newRequest("Who keeps the lighthouse?"),
		nil,
		callTurn("report", "{}"),
		callTurn("read_result", `{"id":1,"query":"password"}`),
		callTurn(
			"read_result",
			fmt.Sprintf(`{"id":1,"start":%d}`, len(newLongReport())-30),
		),
		callTurn("read_result", `{"id":9}`),
		textTurn("Orla."),
	)

	assert.Contains(t, record.requests[1].Last(), "The tide came in")
	assert.Contains(t, record.requests[1].Last(), "Orla")
	assert.Contains(t, record.requests[1].Last(), "read_result with id=1")
	assert.Contains(t, record.requests[2].Last(), "kelp")
	assert.Equal(t, newLongReport()[len(newLongReport())-30:], record.requests[3].Last())
	assert.Contains(t, record.requests[4].Last(), "no result 9")
	assert.Contains(t, record.filterEvents(event.KindContext)[0].Summary, "Cut result 1 from 59259 bytes")
	assert.Equal(t, len(newLongReport()), len(record.terminal.Messages[1].Content))
	for _, round := range record.filterEvents(event.KindRound)[1:] {
		if b := round.Budget; b.ContextLength != 4096 || b.Answer < 1000 || b.PromptTokens()+b.Answer > b.ContextLength ||
			len(round.Body) > 4*3072 {
			t.Errorf("round %d has the budget %+v and %d bytes", round.Round, b, len(round.Body))
		}
	}
}

func TestALongConversationIsTrimmedRarely(t *testing.T) {
	f := newFixture(t)
	f.setModel(4096, "tools")
	request := agent.Request{Messages: []chat.Message{{Role: chat.RoleSystem, Content: "Be a pirate."}}}
	previous, moves := "", 0
	for turn := range 60 {
		request.Messages = append(request.Messages, newUserMessage(fmt.Sprintf("Question %d: %s", turn, strings.Repeat("what then? ", 20))))
		record := f.run(request, nil, textTurn(strings.Repeat("Then the ship sails on. ", 10)))
		sent := record.requests[0]
		assert.Contains(t, sent.Get("messages.0.content").Str, "Be a pirate.")
		assert.Contains(t, sent.Last(), fmt.Sprintf("Question %d:", turn))
		trimmed := !strings.Contains(string(sent.Body), "Question 0:")
		assert.Equal(t, trimmed, slices.Contains(record.getCodes(), "history_trimmed"))
		if !strings.HasPrefix(sent.Get("messages").Raw, previous) {
			moves++
		}
		previous = strings.TrimSuffix(sent.Get("messages").Raw, "]")
		request.Messages = append(request.Messages, record.terminal.Messages...)
	}
	if moves < 2 || moves > 8 {
		t.Errorf("the start of the prompt moved %d times in 60 turns", moves)
	}
}

func TestUserMessageExceedingTheContextWindowIsRejected(t *testing.T) {
	f := newFixture(t)
	f.Model.SetModels(modeltest.Model{Name: modeltest.DefaultModel, Capabilities: listOf("tools"), Window: 4096, Unloaded: true})
	record := f.run(newRequest(newLongReport()), nil)
	assert.Equal(t, llm.CodeContextLengthExceeded, record.terminal.Code)
	assert.Len(t, record.requests, 0)
	assert.Contains(t, record.terminal.Summary, "4096")
	assert.Contains(t, record.terminal.Summary, "OLLAMA_CONTEXT_LENGTH")

	request := agent.Request{Messages: []chat.Message{newUserMessage(newLongReport()), newUserMessage("Forget that.")}}
	assert.Equal(t, "Done.", f.run(request, nil, textTurn("Done.")).text)
	for e := range f.Agent.Complete(t.Context(), request) {
		assert.True(t, !e.IsTerminal() || e.Code == llm.CodeContextLengthExceeded, "the run ended with %s", e.Kind)
	}
}

func TestTokenEstimateIsCalibratedByReportedUsage(t *testing.T) {
	f := newFixture(t)
	f.setModel(4096, "tools")
	request := newRequest(newLongReport()[:3000])
	before := f.run(request, nil, modeltest.Turn{Text: "Yes.", PromptTokens: 2000}).filterEvents(event.KindRound)[0].Budget.PromptTokens()
	after := f.run(request, nil, textTurn("Yes.")).filterEvents(event.KindRound)[0].Budget.PromptTokens()
	if before > 1500 || after < 2000 || after > 2300 {
		t.Errorf("the estimate went from %d to %d for a prompt of 2000 tokens", before, after)
	}
}

func newLargeCatalog() []testTool {
	var tools []testTool
	const things = "invoice customer ticket album recipe flight hotel parcel meeting contact password backup printer sensor playlist"
	for thing := range strings.FieldsSeq(things) {
		for verb := range strings.FieldsSeq("create delete list rename") {
			tools = append(tools, testTool{name: verb + "_" + thing, description: verb + " a " + thing, handler: newTextHandler("ok")})
		}
	}
	return tools
}

func TestALargeCatalogIsPreselected(t *testing.T) {
	f := newFixtureWithServer(t, newLargeCatalog(), nil, "lab")
	request := newRequest("What about my old invoices?")
	request.ClientTools = []chat.ToolDefinition{weatherTool}
	first := f.run(request, nil, textTurn("Shall I delete the invoice?"))
	if offered := first.requests[0].Tools(); len(offered) > 17 || !slices.Contains(offered, "delete_invoice") ||
		!slices.Contains(offered, "weather") {
		t.Errorf("offered %v", offered)
	}
	assert.Equal(t, listOf("tools_selected"), first.getCodes())

	request.Messages = append(request.Messages, first.terminal.Messages[0], newUserMessage("yes, do it"))
	second := f.run(request, nil, callTurn("find_tools", `{"query":"printers"}`), callTurn("rename_printer", "{}"), textTurn("Done."))
	assert.Equal(t, first.requests[0].Tools(), second.requests[0].Tools())
	assert.Contains(t, fmt.Sprint(second.requests[1].Tools()), strings.Trim(fmt.Sprint(first.requests[0].Tools()), "]"))
	assert.Contains(t, fmt.Sprint(second.requests[1].Tools()), "rename_printer")
	assert.Equal(t, listOf("rename_printer{}"), f.takeCalls())

	request.Messages = slices.Concat(request.Messages, second.terminal.Messages, []chat.Message{newUserMessage("Now list my flights.")})
	assert.Contains(t, f.run(request, nil, textTurn("None.")).requests[0].Last(), "- list_flight: ")
	assert.Contains(t, fmt.Sprint(f.run(request, nil, textTurn("None.")).requests[0].Tools()), "rename_printer")
}

func TestSelectionIncludesEveryServerWhenNoToolMatches(t *testing.T) {
	const searchDescription = `tools.#(function.name=="find_tools").function.description`
	var tools []testTool
	for i := range 30 {
		tools = append(tools, testTool{name: fmt.Sprint("graph_", i), handler: newTextHandler("ok")})
	}
	record := newFixtureWithServer(
		t,
		tools,
		nil,
		"lab",
		"time",
	).run(newRequest("Remember Rex."), nil, callTurn("find_tools", `{"query":"lab"}`), textTurn("Done."))

	assert.Contains(t, fmt.Sprint(record.requests[0].Tools()), "graph_0")
	assert.Contains(t, fmt.Sprint(record.requests[0].Tools()), "get_current_time")
	assert.Contains(t, record.requests[0].Get(searchDescription).Str, "lab")
	assert.Contains(t, record.requests[0].Get(searchDescription).Str, "time")
	assert.Contains(t, record.requests[1].Last(), "graph_")
}

func TestTheContextWindowIsCheckedEachRound(t *testing.T) {
	f := newFixture(t, testTool{name: "report", handler: newTextHandler(newLongReport())})
	f.setModel(32768, "tools")
	record := f.run(newRequest("Go."), func(e *event.Event) {
		if e.Kind == event.KindToolResult {
			f.setModel(2048, "tools")
		}
	}, callTurn("report", "{}"), textTurn("Done."))
	assert.Equal(t, 2048, record.filterEvents(event.KindRound)[1].Budget.ContextLength)
	assert.Less(t, len(record.requests[1].Body), 4*2048)
}

func TestTheTruncationNoticeDoesNotNameAClientsTool(t *testing.T) {
	f := newFixture(t, testTool{name: "report", handler: newTextHandler(newLongReport())})
	f.setModel(4096, "tools")
	request := newRequest("Go.")
	request.ClientTools = []chat.ToolDefinition{{Name: "read_result"}}
	assert.NotContains(t, f.run(request, nil, callTurn("report", "{}"), textTurn("Done.")).requests[1].Last(), "read_result")
}

func TestAnOversizedAttachmentIsSearchedAndKeepsTheHistory(t *testing.T) {
	f := newFixture(t)
	f.setModel(4096, "tools")
	question := newUserMessage("Who is the keeper of the lighthouse?")
	question.Files = []chat.Attachment{{Name: "tides.txt", Text: newLongReport()}}
	request := agent.Request{
		Messages: []chat.Message{newUserMessage("My server is db7."), {Role: chat.RoleAssistant, Content: "Noted."}, question},
	}

	record := f.run(request, nil, callTurn("read_attachment", `{"query":"password"}`), textTurn("Orla."))
	assert.Contains(t, record.requests[0].Last(), "Orla")
	assert.Contains(t, string(record.requests[0].Body), "db7")
	assert.Contains(t, record.requests[1].Last(), "kelp")
	assert.Contains(t, record.getCodes(), "attachment_partial")
	assert.True(t, slices.ContainsFunc(record.filterEvents(event.KindSources)[0].Sources, func(source chat.Citation) bool {
		return source.Name == "tides.txt" && source.Line > 0 && strings.Contains(source.Text, "Orla")
	}))

	request.Messages = append(request.Messages, chat.Message{Role: chat.RoleAssistant, Content: "Orla."}, newUserMessage("And the password?"))
	assert.Contains(t, f.run(request, nil, textTurn("Kelp.")).requests[0].Last(), "kelp")
}

func TestASummaryCoversTheCompleteAttachment(t *testing.T) {
	f := newFixture(t)
	f.setModel(4096, "tools")
	f.replaceAgent(agent.Options{MaxRuns: 1})
	request := newRequest("Summarise this.")
	request.Messages[0].Files = []chat.Attachment{{Name: "tides.txt", Text: newLongReport()}}
	record := f.run(request, nil)

	var sentText strings.Builder
	for _, sent := range f.Model.Requests() {
		sentText.WriteString(sent.Last())
	}
	assert.Equal(t, 800, strings.Count(sentText.String(), "The tide came in"))
	assert.Len(t, record.filterEvents(event.KindProgress), len(f.Model.Requests())-1)
	assert.Equal(t, event.KindDone, record.terminal.Kind)
}
