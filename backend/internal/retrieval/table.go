package retrieval

import (
	"encoding/csv"
	"iter"
	"slices"
	"strings"

	"studio/internal/csvtext"
)

// iterateRows yields the end offset and the number of non-empty cells of each CSV row.
func iterateRows(text string, delimiter rune) iter.Seq2[int, int] {
	return func(yield func(end, cellCount int) bool) {
		reader := csv.NewReader(strings.NewReader(text))
		reader.Comma, reader.LazyQuotes, reader.FieldsPerRecord, reader.ReuseRecord = delimiter, true, -1, true
		for {
			cells, err := reader.Read()
			if err != nil {
				return
			}
			cellCount := len(slices.DeleteFunc(cells, func(cell string) bool { return strings.TrimSpace(cell) == "" }))
			if !yield(int(reader.InputOffset()), cellCount) {
				return
			}
		}
	}
}

func sampleCellCounts(text string, delimiter rune) (cellCounts []int) {
	for _, cellCount := range iterateRows(text, delimiter) {
		cellCounts = append(cellCounts, cellCount)
		if len(cellCounts) == csvtext.SampleRowCount {
			break
		}
	}
	return cellCounts
}

// findHeaderRow returns the index of the first row that is nearly as wide as the widest, which skips titles above the table.
func findHeaderRow(text string, delimiter rune) int {
	cellCounts := sampleCellCounts(text, delimiter)
	if len(cellCounts) == 0 {
		return 0
	}
	maxCellCount := slices.Max(cellCounts)
	return slices.IndexFunc(cellCounts, func(cellCount int) bool { return cellCount*5 >= maxCellCount*3 })
}

// parseTable makes a passage of each CSV row up to end.
func (p *parser) parseTable(end int, delimiter rune) {
	start := p.offset
	rowsToHeader := findHeaderRow(p.Text[start:end], delimiter)
	for rowEnd := range iterateRows(p.Text[start:end], delimiter) {
		if rowsToHeader == 0 {
			header := p.Text[p.offset : start+rowEnd]
			p.addPassages(start+rowEnd, tableHeaderKind)
			p.setTableHeader(header)
		} else {
			p.addPassages(start+rowEnd, recordKind)
		}
		rowsToHeader--
	}
	p.addPassages(end, recordKind)
}

// parseMarkdownTable parses the table at start and returns its end. A short table stays in the passage of the text that introduces it.
func (p *parser) parseMarkdownTable(start, end int) (tableEnd int) {
	tableEnd = start
	for tableEnd < end && strings.HasPrefix(strings.TrimLeft(p.Text[tableEnd:end], " \t"), "|") {
		tableEnd = p.findLineEnd(tableEnd)
	}
	tableEnd = max(tableEnd, p.findLineEnd(start))
	if tableEnd-p.offset <= maxPassageBytes {
		return tableEnd
	}
	headerEnd := p.findLineEnd(start)
	p.addPassages(start, proseKind)
	p.addPassages(p.findLineEnd(headerEnd), tableHeaderKind)
	outerScope := p.scope
	p.setTableHeader(p.Text[start:headerEnd])
	for p.offset < tableEnd {
		p.addPassages(p.findLineEnd(p.offset), recordKind)
	}
	p.scope = outerScope
	return p.offset
}

func (p *parser) setTableHeader(row string) {
	row = strings.Trim(row, "\r\n")
	p.scope = &scope{marker: p.scope.marker, heading: p.scope.heading, tableHeader: row[:findSplitOffset(row, maxRecordBytes)]}
}

func isTableSeparator(line string) bool {
	return strings.Contains(line, "-") && strings.Contains(line, "|") && strings.Trim(line, "|-: \t") == ""
}
