package converter

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/unicode"

	"studio/internal/document/marker"
	"studio/internal/lazyregexp"
)

// escapedCharacters matches UTF-16 code units in the notation of ECMA-376, such as _x000D_.
var escapedCharacters = lazyregexp.New(`(?:_x[[:xdigit:]]{4}_)+`)

// workbook contains the parts of a workbook that its sheets share.
type workbook struct {
	archive
	sharedStrings []string
	// formats is indexed by the style index of a cell.
	formats  []numberFormat
	uses1904 bool
	formulas formulaEvaluator
}

// convertXLSX returns each sheet as CSV after a marker. Line N after the marker is row N of the sheet. It streams the XML, because excelize
// keeps all of it in memory, and its row iterator does not return the style of a cell.
func convertXLSX(data []byte) (string, error) {
	container, err := openArchive(data)
	if err != nil {
		return "", err
	}
	root, related, err := container.readMainPart()
	if err != nil {
		return "", err
	}
	book := &workbook{archive: container, formats: listNumberFormats(container.readRelatedParts(related, "styles"))}
	book.uses1904, _ = strconv.ParseBool(root.getChild("workbookPr").getAttribute("date1904"))
	book.formulas = newFormulaEvaluator(data)
	for _, partName := range related.filterTargets("sharedStrings") {
		if err := container.streamEntry(partName, elementHandlers{"si": book.addSharedString}); err != nil {
			return "", err
		}
	}
	var builder strings.Builder
	partNames := related.mapTargetsByID()
	for _, reference := range root.getChild("sheets").findDescendants("sheet") {
		name := reference.getAttribute("name")
		builder.WriteString(marker.Marker{Kind: marker.Sheet, Name: collapseSpace(name)}.String() + "\n")
		if reference.getRelationshipID() == "" { // A hidden macro module has no part.
			continue
		}
		reader := sheetReader{workbook: book, name: name, remainingBytes: maxTextBytes - builder.Len()}
		handlers := elementHandlers{"row": reader.readRow, "mergeCell": reader.readMergedRange}
		if err := container.streamEntry(partNames[reference.getRelationshipID()], handlers); err != nil {
			return "", err
		}
		if err := reader.writeCSV(&builder); err != nil {
			return "", err
		}
	}
	return builder.String(), nil
}

func (w *workbook) addSharedString(item *element) error {
	w.sharedStrings = append(w.sharedStrings, readRichText(item))
	return nil
}

// readRichText returns the text of a shared or inline string, without its phonetic annotations.
func readRichText(item *element) string {
	parts := []string{item.getChild("t").getText()}
	for _, run := range item.findDescendants("r") {
		parts = append(parts, run.getChild("t").getText())
	}
	return normalizeCellText(strings.Join(parts, ""))
}

var lineBreakReplacer = strings.NewReplacer("\r\n", " ", "\n", " ", "\r", " ")

// normalizeCellText decodes escaped characters, and returns the text as one line.
func normalizeCellText(text string) string {
	if strings.Contains(text, "_x") {
		text = escapedCharacters().ReplaceAllStringFunc(text, func(escaped string) string {
			units, _ := hex.DecodeString(strings.ReplaceAll(strings.ReplaceAll(escaped, "_", ""), "x", ""))
			decoded, _ := unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewDecoder().Bytes(units)
			return string(decoded)
		})
	}
	if strings.ContainsAny(text, "\r\n") {
		text = lineBreakReplacer.Replace(text)
	}
	return strings.TrimSpace(text)
}

// sheetReader fills a sheet from the elements of a worksheet part.
type sheetReader struct {
	*workbook
	sheet
	name string
	// rowNumber is that of the last row read. A row or cell without a reference follows the previous one.
	rowNumber int
}

func (r *sheetReader) readRow(row *element) (err error) {
	r.rowNumber = cmp.Or(parseInteger(row.getAttribute("r")), r.rowNumber+1)
	column := 0
	for _, source := range row.findDescendants("c") {
		column++
		reference := source.getAttribute("r")
		if reference != "" {
			column, err = excelize.ColumnNameToNumber(strings.TrimRight(reference, "0123456789"))
			if err != nil {
				return err
			}
		}
		text, unit, err := r.readCell(source, column)
		if err != nil {
			return err
		}
		if err := r.setCell(r.rowNumber, column, text, unit); err != nil {
			return err
		}
	}
	return nil
}

func (r *sheetReader) readCell(source *element, column int) (text, unit string, err error) {
	cellType, value := source.getAttribute("t"), source.getChild("v").getText()
	hasStoredResult := value != "" || cellType == "str" && source.getChild("v") != nil
	switch {
	case source.getChild("f") != nil && !hasStoredResult:
		value = r.formulas.evaluateCell(r.name, column, r.rowNumber, source.getChild("f").text)
	case cellType == "inlineStr" && value == "":
		return readRichText(source.getChild("is")), "", nil
	case value == "":
		return "", "", nil
	case cellType == "s":
		index, err := strconv.Atoi(strings.TrimSpace(value))
		if err != nil || index < 0 || index >= len(r.sharedStrings) {
			return "", "", fmt.Errorf("the shared string %q is missing", value)
		}
		return r.sharedStrings[index], "", nil
	case cellType == "b":
		isTrue, _ := strconv.ParseBool(value)
		return strings.ToUpper(strconv.FormatBool(isTrue)), "", nil
	case cellType != "" && cellType != "n":
		return normalizeCellText(value), "", nil
	}
	var format numberFormat
	styleIndex := parseInteger(cmp.Or(source.getAttribute("s"), "0"))
	if styleIndex >= 0 && styleIndex < len(r.formats) {
		format = r.formats[styleIndex]
	}
	text, unit = format.formatValue(normalizeCellText(value), r.uses1904)
	return text, unit, nil
}

// readMergedRange ignores an invalid range, which loses no value.
func (r *sheetReader) readMergedRange(merged *element) error {
	start, end, _ := strings.Cut(merged.getAttribute("ref"), ":")
	column, firstRow, startErr := excelize.CellNameToCoordinates(start)
	_, lastRow, endErr := excelize.CellNameToCoordinates(end)
	if startErr == nil && endErr == nil {
		return r.fillMergedRange(column, firstRow, lastRow)
	}
	return nil
}
