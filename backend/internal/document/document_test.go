package document

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/base64"
	"image"
	"image/jpeg"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"studio/internal/apperr"
	"studio/internal/chat"
)

// readFixture reads a file that testdata/generate.sh wrote with LibreOffice or Chromium.
func readFixture(t *testing.T, name string) File {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	require.NoError(t, err)
	return File{Name: name, Data: data}
}

func TestConversionPreservesTheStructureOfExportedFiles(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		mediaType string
		pageCount int
		// expectedParts must occur in this order.
		expectedParts []string
	}{
		"article.pdf": {PDFType, 2, []string{
			"[Page 1]\n# Harbour report\n", "Zürich, which carried crème brûlée", "channel.\nThe right column starts", "## Fares",
			"| Route | Adult fare | Child fare | Remark |", "| Gull Island |  | 4.00 | School trips only |",
			"[Page 2]\n## Supplies", "10^6 litres", "灯塔的高度是四十二米，文件在二月更新。",
		}},
		"contract.pdf": {PDFType, 2, []string{
			"# Supply contract", "Søren delivers 10^6 litres to Besançon.", "| Diesel | Summer | 1.62 |", "|  | Winter | 1.75 |",
			"[Page 2]\n灯塔的高度是四十二米。", "on the same day.\nThe second column",
		}},
		"contract.docx": {DOCXType, 0, []string{
			"# Supply contract", "Søren delivers 10^6 litres to Besançon.[^footnote-", "[terms](https://harbor.example/terms)",
			"2. Payment", "  a) within thirty days", "## Prices", "| Diesel | Winter | 1.75 |", "灯塔", "]: Measured at the pump.",
		}},
		"contract.epub": {EPUBType, 0, []string{"Supply contract", "10^6 litres to Besançon", "|Diesel|Winter|1.75|", "灯塔"}},
		"orders.xlsx": {XLSXType, 0, []string{
			"[Sheet: Orders]\nOrders in 2026,,,,,,,\n\nCustomer,Date,Time,Price (€),Discount,Postcode,Barcode,Total (€)\n",
			`"Müller, Zoë",2026-02-01,14:30:00,1234.5,12.5%,01067,4006381333931,1080.1875`,
			`"Müller, Zoë",2026-12-31,,-0.1,0%,80331,007,-0.3`, "[Sheet: 汇总]\n项目,数值\nCount,2\nError,#DIV/0!\n",
		}},
		"briefing.pptx": {PPTXType, 2, []string{
			"[Slide 1]\n# Season plan\n\nCafé opens in May\n灯塔", "Speaker notes: Mention the new pier.", "[Slide 2]\n# Crew", "| Tern | 12 |",
		}},
		"sources/article.html": {HTMLType, 0, []string{"# Harbour report", "|Gull Island||4.00|School trips only|", "10^6 litres"}},
	} {
		t.Run(name, func(t *testing.T) {
			document, err := Convert(t.Context(), readFixture(t, name), Options{})
			require.NoError(t, err)
			assert.Equal(t, test.mediaType, document.MediaType)
			assert.Equal(t, test.pageCount, document.PageCount)
			assert.NotContains(t, document.Text, "hiddenValue")
			remaining := document.Text
			for _, part := range test.expectedParts {
				require.Contains(t, remaining, part)
				_, remaining, _ = strings.Cut(remaining, part)
			}
		})
	}
}

func TestScannedPageBecomesAnImageForAVisionModel(t *testing.T) {
	document, err := Convert(t.Context(), readFixture(t, "scanned.pdf"), Options{RenderScannedPages: true})
	require.NoError(t, err)
	assert.Equal(t, []int{1}, document.ScannedPages)
	var message chat.Message
	document.AddToMessage(&message)
	assert.Contains(t, message.Files[0].Text, "scanned image")
	require.Len(t, message.Images, 1)
	encoded := strings.TrimPrefix(message.Images[0], "data:image/jpeg;base64,")
	page, err := jpeg.Decode(base64.NewDecoder(base64.StdEncoding, strings.NewReader(encoded)))
	require.NoError(t, err)
	assert.Equal(t, 1600, page.Bounds().Dy())
	red, _, _, _ := page.At(2, 2).RGBA()
	assert.Greater(t, red, uint32(0xF000), "the margin is white")
}

func newArchive(t *testing.T, entryName string) []byte {
	var buffer bytes.Buffer
	writer := zip.NewWriter(&buffer)
	_, err := writer.Create(entryName)
	require.NoError(t, err)
	require.NoError(t, writer.Close())
	return buffer.Bytes()
}

func TestErrorNamesTheFileAndTheCause(t *testing.T) {
	t.Parallel()
	const compoundFile = "\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1"
	for _, test := range []struct {
		file        File
		code, cause string
	}{
		{readFixture(t, "encrypted.pdf"), "encrypted_document", "encrypted"},
		{readFixture(t, "scanned.pdf"), "scanned_document", "vision model"},
		{File{Name: "a.pdf", Data: readFixture(t, "article.pdf").Data[:2000]}, "conversion_failed", "not a valid PDF"},
		{File{Name: "a.docx", Data: newArchive(t, "word/document.xml")}, "conversion_failed", "not a valid DOCX"},
		{File{Name: "a.xlsx", Data: readFixture(t, "orders.xlsx").Data[:5000]}, "conversion_failed", "not a valid XLSX"},
		{File{Name: "export.xlsx"}, "conversion_failed", "empty"},
		{File{Name: "a.zip", Data: newArchive(t, "notes.txt")}, "unsupported_attachment", "application/zip"},
		{File{Name: "a.doc", Data: []byte(compoundFile)}, "unsupported_attachment", "save it as .docx"},
		{
			File{Name: "a.xlsx", Data: []byte(compoundFile + strings.Join(strings.Split("EncryptedPackage.", ""), "\x00"))},
			"encrypted_document", "encrypted",
		},
		{File{Name: "a.txt", Data: []byte("a\x00b\x00")}, "unsupported_attachment", "UTF-16 without"},
		{File{Name: "a.log", Data: make([]byte, MaxFileBytes+1)}, "attachment_too_large", "100 MiB"},
	} {
		_, err := Convert(t.Context(), test.file, Options{})
		require.ErrorContains(t, err, test.cause)
		assert.ErrorContains(t, err, test.file.Name)
		assert.Equal(t, test.code, apperr.From(err).Code, test.file.Name)
	}
}

func TestMediaTypeIsDetectedFromContent(t *testing.T) {
	var picture bytes.Buffer
	require.NoError(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 1, 1))))
	for _, test := range []struct {
		file     File
		expected string
	}{
		{File{Name: "picture.txt", Data: picture.Bytes()}, "image/png"},
		{File{Name: "export.pdf", Data: []byte("a,b\n1,2\n")}, TextType},
		{File{Name: "download", Data: readFixture(t, "orders.xlsx").Data}, XLSXType},
		{File{Name: "a.pdf", Data: []byte("\r\n%PDF-1.4")}, PDFType},
		{File{Name: "cars.csv", Data: []byte("BMW;M\xfcnchen\n")}, TextType},
		{File{Name: "colours.log", Data: []byte("\x1b[31merror\x1b[0m\x07")}, TextType},
		{File{Name: "App.vue", Data: []byte("<script>let a</script>")}, TextType},
		{File{Name: "page", Data: []byte("Hello <b>you</b>"), ContentType: "text/html; charset=utf-8"}, HTMLType},
		{File{Name: "empty.txt"}, TextType},
	} {
		assert.Equal(t, test.expected, DetectType(test.file), test.file.Name)
	}
}

func TestTextReportsItsEncoding(t *testing.T) {
	documents, err := ConvertAll(t.Context(), []File{
		{Name: "excel.csv", Data: []byte("Z\xfcrich;5 \x80\r\n")},
		{Name: "app.html", Data: []byte("<script>start()</script>")},
		{Name: "mac.csv", Data: []byte("a\rb\r")},
	}, Options{})
	require.NoError(t, err)
	assert.Equal(t, []Document{
		{Name: "excel.csv", MediaType: TextType, Text: "Zürich;5 €\r\n", Encoding: "windows-1252"},
		{Name: "app.html", MediaType: HTMLType, Text: "<script>start()</script>", Encoding: "utf-8"},
		{Name: "mac.csv", MediaType: TextType, Text: "a\nb\n", Encoding: "utf-8"},
	}, documents)
}

func TestValidateFilesEnforcesTheLimitsOfAMessage(t *testing.T) {
	large := File{Name: "large", Data: make([]byte, MaxFileBytes)}
	assert.NoError(t, ValidateFiles([]File{large, large}))
	assert.ErrorContains(t, ValidateFiles([]File{large, large, large}), "256 MiB")
	assert.ErrorContains(t, ValidateFiles(make([]File, MaxFileCount+1)), "at most 1000")
	assert.ErrorContains(t, ValidateFiles([]File{{Name: "two\nlines"}}), "one line")
}

func TestCancelledConversionReturnsTheContextError(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := Convert(ctx, readFixture(t, "article.pdf"), Options{})
	assert.ErrorIs(t, err, context.Canceled)
}

func FuzzDetectTypeAndDecodeText(f *testing.F) {
	f.Add("a.docx", "", []byte("PK\x03\x04word/document.xmlPK\x05\x06"+strings.Repeat("\x11", 18)))
	f.Add("a.txt", "text/plain; charset=utf-16", []byte("\xFF\xFEa\x00\r\x00"))
	f.Add("a.xml", "", []byte("<?xml encoding='shift_jis'?>\x93\x8C"))
	f.Fuzz(func(t *testing.T, name, contentType string, data []byte) {
		file := File{Name: name, ContentType: contentType, Data: data}
		if DetectType(file) != TextType {
			return
		}
		document, _ := Convert(t.Context(), file, Options{})
		require.Equal(t, strings.ToValidUTF8(document.Text, ""), document.Text)
	})
}
