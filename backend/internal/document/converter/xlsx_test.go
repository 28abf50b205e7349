package converter

import (
	"bytes"
	"encoding/csv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
)

const (
	sharedStrings = `<si><t>Price</t></si><si><r><t>東</t></r><r><t>京</t></r><rPh><t>トウキョウ</t></rPh></si><si><t/></si>`
	// Style 1 is a currency, and style 2 a date.
	cellStyles = `<numFmts><numFmt numFmtId="164" formatCode="[$€-407]0.00"/></numFmts>
		<cellStyleXfs><xf numFmtId="9"/></cellStyleXfs><cellXfs><xf/><xf numFmtId="164"/><xf numFmtId="14"/></cellXfs>`
)

// newWorkbook returns a workbook with one sheet. The arguments are the contents of the root elements of three parts.
func newWorkbook(tb testing.TB, worksheet, stringTable, styles string) []byte {
	return newArchive(tb, map[string]string{
		"_rels/.rels":     `<Relationships><Relationship Id="1" Type="x/officeDocument" Target="xl/workbook.xml"/></Relationships>`,
		"xl/workbook.xml": `<workbook><sheets><sheet name="A" r:id="1"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels": `<Relationships><Relationship Id="1" Type="x/worksheet" Target="a.xml"/>
			<Relationship Id="2" Type="x/sharedStrings" Target="sharedStrings.xml"/>
			<Relationship Id="3" Type="x/styles" Target="styles.xml"/></Relationships>`,
		"xl/a.xml":             "\uFEFF<worksheet>" + worksheet + "</worksheet>",
		"xl/SharedStrings.xml": "<sst>" + stringTable + "</sst>",
		"xl/styles.xml":        "<styleSheet>" + styles + "</styleSheet>",
	})
}

func TestSpreadsheetValuesAreUnambiguous(t *testing.T) {
	file := excelize.NewFile()
	require.NoError(t, file.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: new(true)}))
	var expectedRows []string
	for index, test := range []struct {
		value            any
		format, expected string
	}{
		{44592.5, "m/d/yy h:mm", "2026-02-01 12:00:00"},
		{44592, `mmm`, "2026-02-01"},
		{1.5, "[h]:mm", "36:00:00"},
		{-1234.567, "#,##0.00_);(#,##0.00)", "-1234.567"},
		{0.1 + 0.2, "0.0", "0.3"},
		{0.07, "0%", "7%"},
		{1500000, `#,##0,"k"`, "1500000"},
		{12.5, `"$"0.00`, "12.5 $"},
		{12.5, `[$£-809]0.00`, "12.5 £"},
		{true, "0", "TRUE"},
		{"1.50", "0.00", "1.50"},
		{"two\nlines", "@", "two lines"},
	} {
		name, _ := excelize.CoordinatesToCellName(1, index+1)
		style, err := file.NewStyle(&excelize.Style{CustomNumFmt: &test.format})
		require.NoError(t, err)
		require.NoError(t, file.SetCellValue("Sheet1", name, test.value))
		require.NoError(t, file.SetCellStyle("Sheet1", name, name, style))
		expectedRows = append(expectedRows, test.expected)
	}
	require.NoError(t, file.SetCellFormula("Sheet1", "A13", "A8*2"))
	buffer, err := file.WriteToBuffer()
	require.NoError(t, err)
	text, err := convertXLSX(buffer.Bytes())
	require.NoError(t, err)
	assert.Equal(t, "[Sheet: Sheet1]\n"+strings.Join(expectedRows, "\n")+"\n25\n", text)
}

var worksheetTests = map[string]struct{ worksheet, expected string }{
	"positions without references": {`<row><c><v>1</v></c><c/><c><v>2</v></c></row><row/><row><c><v>3</v></c></row>`, "1,,2\n\n3,,\n"},
	"positions out of order": {
		`<row r="2"><c r="C2"><v>3</v></c><c r="A2"><v>1</v></c></row><row r="1"><c r="B1"><v>2</v></c></row>`, ",2,\n1,,3\n",
	},
	"styled empty cells":      {`<row><c><v>1</v></c><c r="XFD1" s="1"/></row><row r="1048576"><c t="s"><v>2</v></c></row>`, "1\n"},
	"rich text with furigana": {`<row><c t="s"><v>1</v></c><c t="inlineStr"><is><r><t>a</t></r><r><t>b</t></r></is></c></row>`, "東京,ab\n"},
	"escaped characters":      {`<row><c t="str"><v>a_x000D__x000A_b _x005F_x0041_ _xD83D__xDE00_</v></c></row>`, "a b _x0041_ 😀\n"},
	"other cell types": {
		`<row><c t="b"><v>0</v></c><c t="e"><v>#N/A</v></c><c t="d"><v>2026-02-01</v></c><c t="str" s="2"><v>007</v></c></row>`,
		"FALSE,#N/A,2026-02-01,007\n",
	},
	"a number that is no date":       {`<row><c s="2"><v>4006381333931</v></c><c s="2"><v>46054</v></c></row>`, "4006381333931,2026-02-01\n"},
	"a formula with an empty result": {`<row><c t="str"><f>IF(1,"",2)</f><v></v></c><c><v>1</v></c></row>`, ",1\n"},
	"a shared unit":                  {`<row><c t="s"><v>0</v></c></row><row><c s="1"><v>5</v></c></row>`, "Price (€)\n5\n"},
	"a unit that is not shared": {
		`<row><c t="s"><v>0</v></c></row><row><c s="1"><v>5</v></c></row><row><c><v>6</v></c></row>`, "Price\n5 €\n6\n",
	},
	"merged text and numbers": {
		`<row><c t="s"><v>0</v></c><c><v>5</v></c></row><row><c r="C2"><v>6</v></c></row><mergeCell ref="A1:A9"/><mergeCell ref="B1:B2"/>`,
		"Price,5,\nPrice,,6\n",
	},
}

func TestWorksheetIsConvertedToCSV(t *testing.T) {
	for name, test := range worksheetTests {
		text, err := convertXLSX(newWorkbook(t, test.worksheet, sharedStrings, cellStyles))
		require.NoError(t, err, name)
		assert.Equal(t, "[Sheet: A]\n"+test.expected, text, name)
	}
}

func TestInvalidWorksheetIsRejected(t *testing.T) {
	for worksheet, expected := range map[string]string{
		`<row><c t="s"><v>3</v></c></row>`:       `shared string "3"`,
		`<row r="1048577"><c><v>1</v></c></row>`: "row 1048577",
		`<row><c r="XFE1"><v>1</v></c></row>`:    "column",
		`<row><c><v>1</v></c>`:                   "invalid XML",
	} {
		_, err := convertXLSX(newWorkbook(t, worksheet, sharedStrings, cellStyles))
		assert.ErrorContains(t, err, expected)
	}
}

func TestCorruptWorksheetIsRejected(t *testing.T) {
	data := newWorkbook(t, `<row><c><v>1234</v></c></row>`, "", "")
	_, err := convertXLSX(bytes.Replace(data, []byte("1234"), []byte("4321"), 1))
	assert.ErrorContains(t, err, "checksum")
}

func TestSmallWorkbookWithOversizedTextIsRejected(t *testing.T) {
	longString := "<si><t>" + strings.Repeat("a", 1<<20) + "</t></si>"
	for _, worksheet := range []string{
		strings.Repeat(`<row><c t="s"><v>0</v></c></row>`, 101),
		`<row><c t="s"><v>0</v></c></row><row r="101"><c r="B101"><v>1</v></c></row><mergeCell ref="A1:A101"/>`,
		strings.Repeat(`<row><c r="XFD1"><v>1</v></c></row>`, 7000),
	} {
		_, err := convertXLSX(newWorkbook(t, worksheet, longString, ""))
		assert.ErrorIs(t, err, errTextTooLarge)
	}
}

func TestStreamedElementsAreNotRetained(t *testing.T) {
	rowCount := 0
	root, err := streamXML(strings.NewReader("<sheet>"+strings.Repeat("\n<row/>", 100)+"</sheet>"), elementHandlers{
		"row": func(*element) error { rowCount++; return nil },
	})
	require.NoError(t, err)
	assert.Equal(t, 100, rowCount)
	assert.Empty(t, root.children)
	assert.Empty(t, root.text)
}

func FuzzWorkbook(f *testing.F) {
	for _, test := range worksheetTests {
		f.Add(test.worksheet, sharedStrings, cellStyles)
	}
	f.Fuzz(func(t *testing.T, worksheet, stringTable, styles string) {
		text, err := convertXLSX(newWorkbook(t, worksheet, stringTable, styles))
		if err == nil {
			_, err = csv.NewReader(strings.NewReader(strings.TrimPrefix(text, "[Sheet: A]\n"))).ReadAll()
			require.NoError(t, err, "each row must have the same number of fields")
		}
	})
}
