package converter

import (
	"archive/zip"
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func newArchive(tb testing.TB, entries map[string]string) []byte {
	var buffer bytes.Buffer
	writer := zip.NewWriter(&buffer)
	for name, content := range entries {
		entry, err := writer.CreateHeader(&zip.FileHeader{Name: name})
		require.NoError(tb, err)
		_, err = entry.Write([]byte(content))
		require.NoError(tb, err)
	}
	require.NoError(tb, writer.Close())
	return buffer.Bytes()
}

func newOfficeFile(tb testing.TB, mainPart string) []byte {
	return newArchive(tb, map[string]string{
		"_rels/.rels":       `<Relationships><Relationship Id="1" Type="x/officeDocument" Target="/word/document.xml"/></Relationships>`,
		"word/document.xml": mainPart,
	})
}

const wordBody = `<w:document><w:body>
<w:p><w:r><w:t xml:space="preserve">Pay </w:t></w:r><w:del><w:r><w:delText>10</w:delText></w:r></w:del>
<w:ins><w:r><w:t>20</w:t></w:r></w:ins><w:r><w:instrText>PAGE</w:instrText></w:r></w:p>
<w:p><w:pPr><w:outlineLvl w:val="1"/></w:pPr><w:r><w:lastRenderedPageBreak/><w:t>Stock</w:t></w:r></w:p>
<w:p><mc:AlternateContent><mc:Choice><w:txbxContent><w:p><w:r><w:t>Box</w:t></w:r></w:p></w:txbxContent></mc:Choice>
<mc:Fallback><w:txbxContent><w:p><w:r><w:t>Box</w:t></w:r></w:p></w:txbxContent></mc:Fallback></mc:AlternateContent></w:p>
<w:tbl><w:tr><w:tc><w:tcPr><w:gridSpan w:val="2"/></w:tcPr><w:p><w:r><w:t>a|b</w:t></w:r></w:p></w:tc></w:tr>
<w:tr><w:tc><w:p><w:r><w:lastRenderedPageBreak/><w:t>1</w:t></w:r></w:p></w:tc><w:tc><w:p><w:r><w:t>2</w:t></w:r></w:p></w:tc></w:tr>
</w:tbl></w:body></w:document>`

func TestWordPageBreaksAndTrackedChanges(t *testing.T) {
	result, err := convertDOCX(newOfficeFile(t, wordBody))
	require.NoError(t, err)
	const header = "| a\\|b |  |\n| --- | --- |\n"
	assert.Equal(t, "[Page 1]\n\nPay 20\n\n[Page 2]\n## Stock\n\nBox\n\n"+header+"\n[Page 3]\n\n"+header+"| 1 | 2 |\n", result.Text)
	assert.Equal(t, 3, result.PageCount)
}

func TestEPUBFollowsTheSpineAndReportsCopyProtection(t *testing.T) {
	entries := map[string]string{
		"META-INF/container.xml": `<container><rootfiles><rootfile full-path="book/content.opf"/></rootfiles></container>`,
		"book/content.opf": `<package><item id="a" href="a.xhtml" media-type="application/xhtml+xml"/>
			<item id="b" href="b%20c.xhtml" media-type="application/xhtml+xml"/><itemref idref="b"/><itemref idref="a"/></package>`,
		"book/a.xhtml":   `<html><head><title/></head><body><p>Last</p></body></html>`,
		"book/b c.xhtml": `<h1>First</h1>`,
	}
	text, err := convertEPUB(newArchive(t, entries))
	require.NoError(t, err)
	assert.Equal(t, "# First\n\nLast\n", text)

	entries["META-INF/encryption.xml"] = `<encryption><CipherReference URI="book/a.xhtml"/></encryption>`
	_, err = Convert(t.Context(), newArchive(t, entries), Options{Format: EPUB})
	assert.ErrorIs(t, err, ErrEncrypted)
}

func TestChartIsConvertedToATable(t *testing.T) {
	chart, err := parseXML([]byte(`<c:chart><c:ser><c:tx><c:pt idx="0"><c:v>Sales</c:v></c:pt></c:tx>
		<c:cat><c:pt idx="0"><c:v>May</c:v></c:pt><c:pt idx="1"><c:v>June</c:v></c:pt></c:cat>
		<c:val><c:pt idx="1"><c:v>7</c:v></c:pt></c:val></c:ser></c:chart>`))
	require.NoError(t, err)
	assert.Equal(t, "|  | Sales |\n| --- | --- |\n| May |  |\n| June | 7 |", formatChartData(chart))
}

func TestHyphenAtLineEndIsRemovedOnlyFromAKnownWord(t *testing.T) {
	assert.Equal(t, "Information: information is well-known", resolveHyphens("Information: infor\uFFFEmation is well\uFFFEknown"))
}

func TestTimeoutCancelsOnlyOneConversion(t *testing.T) {
	defaultWorker := worker
	t.Cleanup(func() { worker = defaultWorker })

	worker.Timeout = 200 * time.Millisecond
	_, err := Convert(t.Context(), bytes.Repeat([]byte("<p><b>word</b>"), 1<<20), Options{Format: HTML})
	require.ErrorContains(t, err, "exceeded its timeout")

	worker = defaultWorker
	result, err := Convert(t.Context(), newOfficeFile(t, wordBody), Options{Format: DOCX})
	require.NoError(t, err)
	assert.Contains(t, result.Text, "Pay 20")
}

func TestEntryOverTheLimitIsRejectedWithoutDecompressingIt(t *testing.T) {
	var buffer bytes.Buffer
	writer := zip.NewWriter(&buffer)
	_, err := writer.CreateRaw(&zip.FileHeader{Name: "META-INF/container.xml", Method: zip.Deflate, UncompressedSize64: maxEntryBytes + 1})
	require.NoError(t, err)
	require.NoError(t, writer.Close())
	_, err = convertEPUB(buffer.Bytes())
	assert.ErrorIs(t, err, errEntryTooLarge)
}

func FuzzOfficeXML(f *testing.F) {
	f.Add(wordBody)
	f.Add(`<p:presentation><p:sldIdLst><p:sldId id="1" r:id="x"/></p:sldIdLst></p:presentation>`)
	f.Fuzz(func(t *testing.T, mainPart string) {
		for _, format := range []Format{DOCX, PPTX} {
			result, err := convertInProcess(newOfficeFile(t, mainPart), request{Format: format})
			if err == nil {
				assert.Equal(t, strings.ToValidUTF8(result.Text, ""), result.Text)
				assert.NotContains(t, result.Text, pageBreak)
			}
		}
	})
}

func FuzzEPUB(f *testing.F) {
	f.Add(`<package><item id="a" href="a.xhtml" media-type="application/xhtml+xml"/><itemref idref="a"/></package>`,
		`<p>10<span class="up">6</span><a/></p>`, `.up { vertical-align: super }`)
	f.Fuzz(func(t *testing.T, manifest, chapter, stylesheet string) {
		text, err := convertEPUB(newArchive(t, map[string]string{
			"META-INF/container.xml": `<container><rootfile full-path="a.opf"/></container>`,
			"a.opf":                  manifest, "a.xhtml": chapter, "a.css": stylesheet,
		}))
		assert.Equal(t, err == nil, strings.HasSuffix(text, "\n"))
	})
}
