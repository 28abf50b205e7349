// Package documents measures document conversion and retrieval on generated files: a manual, a log, a spreadsheet and notes. Each consists
// of seeded pseudorandom text, in which the facts of questions_test.go are inserted among passages with the same vocabulary.
package documents

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"studio/internal/document"
	"studio/test/documenttest"
)

const (
	pageCount = 200
	// logLineCount is the number of lines in a log of about 10 MB.
	logLineCount = 108_000
	rowCount     = 10_000
	noteCount    = 1000
)

// generator produces pseudorandom text from a fixed seed.
type generator struct{ *rand.Rand }

func newGenerator() generator { return generator{rand.New(rand.NewPCG(1, 2))} }

// chooseItem returns a random element of the "|"-separated options.
func (g generator) chooseItem(options string) string {
	choices := strings.Split(options, "|")
	return choices[g.IntN(len(choices))]
}

const (
	equipment = "bilge pump|main engine|bow thruster|anchor winch|fuel tank|fire door|life raft|radar|generator|rudder|gangway|" +
		"cooling circuit|battery bank|crane|compressor|ballast valve|searchlight|mooring line"
	roles     = "the chief engineer|the deck officer|the master|the electrician|the bosun|the duty steward|the harbour inspector"
	intervals = "every morning|once a week|before each departure|after a storm|every three months|at the annual survey"
	people    = "Anna|Ben|Chloe|David|Elif|Farid|Greta|Hugo|Ines|Jonas|Kaito|Lena|Mateo|Nora|Omar|Priya"
)

func (g generator) newManualSentence() string {
	item, role, interval := g.chooseItem(equipment), g.chooseItem(roles), g.chooseItem(intervals)
	return []string{
		fmt.Sprintf("The %s is inspected by %s %s, and the result is entered in the maintenance record.", item, role, interval),
		fmt.Sprintf("If the pressure or temperature of the %s is outside its normal range, %s must be informed.", item, role),
		fmt.Sprintf("Spare parts for the %s are stored in locker %d and are counted %s.", item, 1+g.IntN(90), interval),
		fmt.Sprintf("Passengers must keep clear of the %s while %s tests it.", item, role),
		fmt.Sprintf("Work on the %s takes about %d minutes and requires a permit from %s.", item, 5+g.IntN(90), role),
		fmt.Sprintf("In an emergency, %s isolates the %s and reports its condition to the bridge.", role, item),
		fmt.Sprintf("The supplier replaces a damaged %s under warranty if it was cleaned %s.", item, interval),
	}[g.IntN(7)]
}

// newManual returns a PDF whose pages have a heading and about 45 lines.
func newManual(count int) []document.File {
	g, facts := newGenerator(), mapFactsByLocation(manualSource)
	pages := make([]string, count)
	for index := range pages {
		content := fmt.Sprintf("BT /F1 16 Tf 60 780 Td (%d. Care of the %s) Tj /F1 10 Tf 14 TL T*\n", index+1, g.chooseItem(equipment))
		for paragraphIndex := range 8 {
			var sentences []string
			for range 4 {
				sentences = append(sentences, g.newManualSentence())
			}
			if fact, found := facts[index+1]; found && paragraphIndex == index%8 {
				sentences[index%4] = fact
			}
			content += "T* (" + strings.Join(wrapLines(strings.Join(sentences, " "), 100), ") Tj T* (") + ") Tj T*\n"
		}
		pages[index] = content + "ET"
	}
	return []document.File{{Name: "manual.pdf", Data: documenttest.BuildPDF(pages)}}
}

func wrapLines(text string, width int) (lines []string) {
	for len(text) > width {
		end := strings.LastIndexByte(text[:width], ' ')
		lines, text = append(lines, text[:end]), text[end+1:]
	}
	return append(lines, text)
}

func newLog(count int) []document.File {
	g, facts := newGenerator(), mapFactsByLocation(logSource)
	var file bytes.Buffer
	for line := 1; line <= count; line++ {
		message, found := facts[line]
		if !found {
			message = g.newLogMessage()
		}
		instant := time.Date(2026, 3, 1, 0, 0, 5*line, 0, time.UTC)
		fmt.Fprintf(&file, "%s %s\n", instant.Format(time.DateTime), message)
	}
	return []document.File{{Name: "server.log", Data: file.Bytes()}}
}

func (g generator) newLogMessage() string {
	switch g.IntN(12) {
	case 0:
		return fmt.Sprintf("WARN database slow query on table %s took %d ms", g.chooseItem("bookings|users|payments|routes"), 500+g.IntN(900))
	case 1:
		return fmt.Sprintf("ERROR payment failed for booking B%d: %s", 100_000+g.IntN(800_000), g.chooseItem("card declined|gateway timeout"))
	case 2:
		return fmt.Sprintf("INFO auth user %s logged in from 10.%d.%d.%d",
			strings.ToLower(g.chooseItem(people)), g.IntN(9), g.IntN(99), g.IntN(250))
	case 3:
		return fmt.Sprintf("INFO worker job %s finished, %d items, memory %d MB, disk ok",
			g.chooseItem("backup|cleanup|mail|export|sync"), g.IntN(900), 200+g.IntN(300))
	}
	return fmt.Sprintf("INFO http request_id=%08x GET /api/%s/%d status=%s duration=%dms",
		g.Uint32(), g.chooseItem("bookings|routes|tickets|users"), g.IntN(9999), g.chooseItem("200|200|200|304|404|500"), g.IntN(400))
}

func newSpreadsheet(tb testing.TB, count int) []document.File {
	g, facts := newGenerator(), mapFactsByLocation(spreadsheetSource)
	file := excelize.NewFile()
	require.NoError(tb, file.SetSheetName("Sheet1", "Orders"))
	writer, err := file.NewStreamWriter("Orders")
	require.NoError(tb, err)
	require.NoError(tb, writer.SetRow("A1", []any{"Order", "Date", "Customer", "City", "Product", "Quantity", "Status", "Comment"}))
	for row := 2; row <= count+1; row++ {
		values := []any{
			fmt.Sprintf("SO-%d", 20_000+row), time.Date(2025, 1, 1+row/28, 0, 0, 0, 0, time.UTC),
			g.chooseItem(people) + " " + g.chooseItem("Berg|Costa|Dubois|Evans|Fischer|Garcia|Hansen|Ito|Jensen|Kaya"),
			g.chooseItem("Bergen|Cork|Gdansk|Kiel|Porto|Riga|Split|Turku"), g.chooseItem(equipment),
			1 + g.IntN(40), g.chooseItem("shipped|open|paid|returned"),
			g.chooseItem("|||||urgent|call before delivery|invoice by mail|damaged in transit"),
		}
		if fact, found := facts[row]; found {
			for column, value := range strings.Split(fact, "|") {
				values[2+column] = value
			}
		}
		require.NoError(tb, writer.SetRow(fmt.Sprintf("A%d", row), values))
	}
	require.NoError(tb, writer.Flush())
	buffer, err := file.WriteToBuffer()
	require.NoError(tb, err)
	return []document.File{{Name: "orders.xlsx", Data: buffer.Bytes()}}
}

func formatNoteName(number int) string {
	return fmt.Sprintf("notes/%02d/note-%d.md", number/100, number)
}

func newNotes(count int) []document.File {
	g, facts := newGenerator(), mapFactsByLocation(notesSource)
	files := make([]document.File, count)
	for index := range files {
		sentences := make([]string, 4+g.IntN(6))
		for position := range sentences {
			sentences[position] = g.newNoteSentence()
		}
		if fact, found := facts[index+1]; found {
			sentences[index%len(sentences)] = fact
		}
		text := fmt.Sprintf("# %s\n\n%s\n", g.chooseItem("Journal|Meeting|Ideas|To do|Weekend|Phone call"), strings.Join(sentences, " "))
		files[index] = document.File{Name: formatNoteName(index + 1), Data: []byte(text)}
	}
	return files
}

func (g generator) newNoteSentence() string {
	person, day := g.chooseItem(people), g.chooseItem("Monday|Tuesday|Wednesday|Thursday|Friday|Saturday")
	subject := g.chooseItem(
		"the budget|the garden|the car|the insurance|the holiday|the kitchen|the bike|the flat|the website|the wedding|the cat")
	return []string{
		fmt.Sprintf("Talked to %s about %s on %s.", person, subject, day),
		fmt.Sprintf("%s recommended a %s, which I should try.", person, g.chooseItem("book|restaurant|recipe|film|hotel|podcast")),
		fmt.Sprintf("I paid %d euros for %s.", 10+g.IntN(400), subject),
		fmt.Sprintf("Need to find the %s for %s before %s.", g.chooseItem("password|number|key|receipt|code|contract"), subject, day),
		fmt.Sprintf("The appointment with %s was moved to %s.", g.chooseItem("the dentist|the bank|the landlord|the vet|the plumber"), day),
		fmt.Sprintf("We decided to think about %s again next month.", subject),
		fmt.Sprintf("Remember to buy a present for the birthday of %s.", person),
	}[g.IntN(7)]
}

// generateFiles returns the files of a source at scale times their standard size.
func generateFiles(tb testing.TB, source string, scale float64) []document.File {
	switch source {
	case manualSource:
		return newManual(int(pageCount * scale))
	case logSource:
		return newLog(int(logLineCount * scale))
	case spreadsheetSource:
		return newSpreadsheet(tb, int(rowCount*scale))
	}
	return newNotes(int(noteCount * scale))
}
