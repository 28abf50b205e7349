package compute

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"studio/internal/csvtext"
)

// table has one cell per column in every row. A cell is a string, a float64 or nil.
type table struct {
	columns []string
	rows    [][]any
}

// parseTable parses CSV, TSV, a Markdown table, or one sheet of a converted spreadsheet.
func parseTable(text, sheetName string) (table, error) {
	text, err := selectSheet(strings.TrimPrefix(text, "\uFEFF"), sheetName)
	if err != nil {
		return table{}, err
	}
	delimiter := '|'
	records := readMarkdownTable(text)
	if records == nil {
		delimiter = csvtext.DetectDelimiter(text)
		records, err = csvtext.ReadRecords(text, delimiter, -1)
	}
	if err != nil {
		return table{}, fmt.Errorf("parseTable: %w", err)
	}
	records = records[findHeaderRow(records):]
	if len(records) < 2 {
		return table{}, fmt.Errorf("parseTable needs the text of a table with a header row, and got %.60q", text)
	}

	parsed := table{columns: assignColumnNames(records), rows: make([][]any, len(records)-1)}
	for rowIndex := range parsed.rows {
		parsed.rows[rowIndex] = make([]any, len(parsed.columns))
	}
	cells := make([]string, len(parsed.rows))
	for columnIndex := range parsed.columns {
		for rowIndex, record := range records[1:] {
			cells[rowIndex] = ""
			if columnIndex < len(record) {
				cells[rowIndex] = strings.TrimSpace(record[columnIndex])
			}
		}
		for rowIndex, value := range convertColumn(cells, delimiter == ';') {
			parsed.rows[rowIndex][columnIndex] = value
		}
	}
	return parsed, nil
}

// selectSheet returns the rows of the named sheet of a converted spreadsheet, and any other text unchanged.
func selectSheet(text, sheetName string) (string, error) {
	names, sheets := splitSheets(text)
	if len(names) == 0 {
		return text, nil
	}
	for index, name := range names {
		if len(names) == 1 || strings.EqualFold(name, sheetName) {
			return sheets[index], nil
		}
	}
	return "", fmt.Errorf("the spreadsheet has the sheets %q; choose one, as in parseTable(text, %q)", names, names[0])
}

// splitSheets returns the name and the rows of each sheet of a converted spreadsheet.
func splitSheets(text string) (names, sheets []string) {
	for _, section := range strings.Split("\n"+text, "\n[Sheet: ")[1:] {
		heading, rows, _ := strings.Cut(section, "\n")
		names, sheets = append(names, strings.TrimSuffix(heading, "]")), append(sheets, rows)
	}
	return names, sheets
}

// readMarkdownTable returns the rows of the first Markdown table in text, or nil.
func readMarkdownTable(text string) [][]string {
	var records [][]string
	previousLine := ""
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		switch {
		case records != nil && !strings.Contains(line, "|"):
			return records
		case records != nil:
			records = append(records, splitMarkdownRow(line))
		case strings.Contains(line, "|") && strings.Contains(line, "-") && strings.Trim(line, "|-: ") == "":
			records = [][]string{splitMarkdownRow(previousLine)}
		}
		previousLine = line
	}
	return records
}

func splitMarkdownRow(line string) []string {
	const escapedPipe = "\x00"
	line = strings.ReplaceAll(line, `\|`, escapedPipe)
	cells := strings.Split(strings.TrimSuffix(strings.TrimPrefix(line, "|"), "|"), "|")
	for i, cell := range cells {
		cells[i] = strings.ReplaceAll(cell, escapedPipe, "|")
	}
	return cells
}

// findHeaderRow skips title rows, which have one cell, above a table with several columns.
func findHeaderRow(records [][]string) int {
	sample := records[:min(len(records), csvtext.SampleRowCount)]
	headerIndex := max(slices.IndexFunc(sample, func(record []string) bool { return csvtext.CountCells(record) > 1 }), 0)
	if slices.ContainsFunc(sample[headerIndex:], func(record []string) bool { return len(record) == 1 }) {
		return 0
	}
	return headerIndex
}

// assignColumnNames returns a distinct name for every column, including those beyond the end of the header row.
func assignColumnNames(records [][]string) []string {
	widest := slices.MaxFunc(records, func(a, b []string) int { return len(a) - len(b) })
	names := make([]string, len(widest))
	copy(names, records[0])
	isUsed := map[string]bool{}
	for i := range names {
		names[i] = cmp.Or(strings.TrimSpace(names[i]), fmt.Sprint("column", i+1))
		for isUsed[names[i]] {
			names[i] += fmt.Sprint("_", i+1)
		}
		isUsed[names[i]] = true
	}
	return names
}
