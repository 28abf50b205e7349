// Package documenttest builds minimal PDF and Office files for tests.
package documenttest

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
)

// BuildPDF returns a PDF with one page per content stream. The font F1 is Helvetica.
func BuildPDF(contents []string) []byte {
	objects := []string{"<< /Type /Catalog /Pages 2 0 R >>", "", "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>"}
	var pageReferences []string
	for _, content := range contents {
		pageReferences = append(pageReferences, fmt.Sprintf("%d 0 R", len(objects)+1))
		objects = append(objects,
			fmt.Sprintf("<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Resources << /Font << /F1 3 0 R >> >> /Contents %d 0 R >>",
				len(objects)+2),
			fmt.Sprintf("<< /Length %d >>\nstream\n%s\nendstream", len(content), content))
	}
	objects[1] = fmt.Sprintf("<< /Type /Pages /Count %d /Kids [%s] >>", len(contents), strings.Join(pageReferences, " "))
	file := bytes.NewBufferString("%PDF-1.4\n")
	var table strings.Builder
	for index, object := range objects {
		fmt.Fprintf(&table, "%010d 00000 n \n", file.Len())
		fmt.Fprintf(file, "%d 0 obj\n%s\nendobj\n", index+1, object)
	}
	fmt.Fprintf(file, "xref\n0 %[1]d\n0000000000 65535 f \n%[2]strailer\n<< /Size %[1]d /Root 1 0 R >>\nstartxref\n%[3]d\n%%%%EOF\n",
		len(objects)+1, table.String(), file.Len())
	return file.Bytes()
}

// BuildArchive returns a compressed ZIP archive. The readers must not fail, and writes to a bytes.Buffer cannot.
func BuildArchive(entries map[string]io.Reader) []byte {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for name, content := range entries {
		entry, _ := archive.Create(name)
		_, _ = io.Copy(entry, content)
	}
	_ = archive.Close()
	return file.Bytes()
}

// formatRelationships returns a part with a relationship for each pair of a kind and a target. The kind is also its ID.
func formatRelationships(kindsAndTargets ...string) io.Reader {
	var elements strings.Builder
	for pair := range slices.Chunk(kindsAndTargets, 2) {
		fmt.Fprintf(&elements, `<Relationship Id="%[1]s" Type="relationships/%[1]s" Target="%[2]s"/>`, pair[0], pair[1])
	}
	return strings.NewReader("<Relationships>" + elements.String() + "</Relationships>")
}

// BuildDOCX returns a Word document with one paragraph.
func BuildDOCX(text io.Reader) []byte {
	return BuildArchive(map[string]io.Reader{
		"_rels/.rels": formatRelationships("officeDocument", "word/document.xml"),
		"word/document.xml": io.MultiReader(
			strings.NewReader("<document><body><p><r><t>"), text, strings.NewReader("</t></r></p></body></document>")),
	})
}

// BuildXLSX returns a workbook whose first column has text in rowCount rows.
func BuildXLSX(text string, rowCount int) []byte {
	rows := strings.Repeat(`<row><c t="s"><v>0</v></c></row>`, rowCount)
	return BuildArchive(map[string]io.Reader{
		"_rels/.rels":                formatRelationships("officeDocument", "xl/workbook.xml"),
		"xl/workbook.xml":            strings.NewReader(`<workbook><sheets><sheet name="Notes" r:id="worksheet"/></sheets></workbook>`),
		"xl/_rels/workbook.xml.rels": formatRelationships("worksheet", "sheet.xml", "sharedStrings", "strings.xml"),
		"xl/strings.xml":             strings.NewReader("<sst><si><t>" + text + "</t></si></sst>"),
		"xl/sheet.xml":               strings.NewReader("<worksheet>" + rows + "</worksheet>"),
	})
}
