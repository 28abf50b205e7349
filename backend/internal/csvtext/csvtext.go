// Package csvtext reads delimiter-separated text whose delimiter is unknown.
package csvtext

import (
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
)

// SampleRowCount is the number of rows from which the delimiter and the header row are detected.
const SampleRowCount = 20

// ReadRecords returns the rows that are not blank, at most limit of them unless it is negative.
func ReadRecords(text string, delimiter rune, limit int) ([][]string, error) {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.LazyQuotes, reader.FieldsPerRecord, reader.TrimLeadingSpace = delimiter, true, -1, delimiter != '\t'
	var records [][]string
	for len(records) != limit {
		record, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		if CountCells(record) > 0 {
			records = append(records, record)
		}
	}
	return records, nil
}

// DetectDelimiter returns the delimiter that splits the most rows. A comma has the lowest priority, because it is also a decimal separator.
func DetectDelimiter(text string) rune {
	bestDelimiter, bestRowCount := ',', 0
	for _, delimiter := range "\t;|," {
		records, _ := ReadRecords(text, delimiter, SampleRowCount) // An unreadable sample has no rows.
		rowCount := len(slices.DeleteFunc(records, func(record []string) bool { return len(record) < 2 }))
		if rowCount > bestRowCount {
			bestDelimiter, bestRowCount = delimiter, rowCount
		}
	}
	return bestDelimiter
}

// CountCells returns the number of cells of record that are not blank.
func CountCells(record []string) int {
	count := 0
	for _, cell := range record {
		if strings.TrimSpace(cell) != "" {
			count++
		}
	}
	return count
}
