package grounding

import (
	"encoding/csv"
	"errors"
	"slices"
	"strconv"
	"strings"
)

// RemoveLeadingRows returns addition without the rows of table that precede its last line, such as the header.
func RemoveLeadingRows(table, addition string) string {
	rows := listNonBlankLines(table)
	for {
		line, remainder, _ := strings.Cut(strings.TrimSpace(addition), "\n")
		if remainder == "" || !slices.Contains(rows, strings.TrimSpace(line)) {
			return addition
		}
		addition = remainder
	}
}

// findMismatchedHeader returns the header of a CSV text if the last line of newText has another number of fields, or has
// its number and its text in each other's columns. Otherwise it returns "".
func findMismatchedHeader(csvText, newText string) string {
	header, _, _ := strings.Cut(strings.TrimSpace(csvText), "\n")
	newText = strings.TrimSpace(newText)
	lastLine := newText[strings.LastIndexByte(newText, '\n')+1:]
	records, err := csv.NewReader(strings.NewReader(header + "\n" + lastLine)).ReadAll()
	if strings.Contains(header, ",") && errors.Is(err, csv.ErrFieldCount) || len(records) == 2 && hasSwappedCells(csvText, records[1]) {
		return strings.TrimSpace(header)
	}
	return ""
}

// hasSwappedCells reports whether row has text in a column of csvText that has only numbers, and a number in one that has none.
func hasSwappedCells(csvText string, row []string) bool {
	records, _ := csv.NewReader(strings.NewReader(csvText)).ReadAll() // An invalid table has no records.
	isNumber := func(cell string) bool {
		_, err := strconv.ParseFloat(strings.TrimSpace(cell), 64)
		return err == nil
	}
	mismatches := map[bool]bool{}
	for column, cell := range row {
		hasSameType := func(record []string) bool { return isNumber(record[column]) == isNumber(cell) }
		if len(records) > 1 && column < len(records[0]) && !slices.ContainsFunc(records[1:], hasSameType) {
			mismatches[isNumber(cell)] = true
		}
	}
	return mismatches[true] && mismatches[false]
}
