//go:build linux

package soak

import (
	"encoding/base64"
	"path"
	"strings"

	"studio/test/documenttest"
)

func formatDocumentText(runID string) string { return "These notes belong to " + runID }

// encodeDocument returns a file that contains text, in base64. The extension of name selects its format.
func encodeDocument(name, text string) string {
	data := []byte(text)
	switch path.Ext(name) {
	case ".docx":
		data = documenttest.BuildDOCX(strings.NewReader(text))
	case ".xlsx":
		data = documenttest.BuildXLSX(text, 1)
	case ".pdf":
		data = documenttest.BuildPDF([]string{"BT /F1 12 Tf 72 720 Td (" + text + ") Tj ET"})
	}
	return base64.StdEncoding.EncodeToString(data)
}
