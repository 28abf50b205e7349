package converter

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// sheet contains the non-empty cells of a worksheet. Row and column numbers start at 1.
type sheet struct {
	// rows has the cells of each row, ordered by column.
	rows        [][]cell
	columnCount int
	// remainingBytes is the size by which the text may still grow.
	remainingBytes int
}

// cell is 24 bytes, because a sheet can have tens of millions.
type cell struct {
	// text ends with a space and the unit, if the cell has one.
	text   string
	column int32
	// unitBytes is the length of the currency or other literal text of the cell's number format.
	unitBytes int32
}

func (c *cell) getUnit() string { return c.text[len(c.text)-int(c.unitBytes):] }

func (c *cell) isNumber() bool {
	_, err := strconv.ParseFloat(strings.TrimSuffix(c.text, "%"), 64)
	return err == nil || c.unitBytes > 0
}

func findCell(row []cell, column int) (index int, exists bool) {
	return slices.BinarySearchFunc(row, int32(column), func(current cell, column int32) int { return cmp.Compare(current.column, column) })
}

// setCell stores a cell, unless text is empty.
func (s *sheet) setCell(rowNumber, column int, text, unit string) error {
	if text == "" {
		return nil
	}
	if rowNumber < 1 || rowNumber > excelize.TotalRows || column > excelize.MaxColumns {
		return fmt.Errorf("row %d, column %d is outside the range of a sheet", rowNumber, column)
	}
	if unit != "" {
		text += " " + unit
	}
	s.remainingBytes -= len(text) + 1
	if s.remainingBytes < 0 {
		return errTextTooLarge
	}
	s.columnCount = max(s.columnCount, column)
	s.rows = append(s.rows, make([][]cell, max(0, rowNumber-len(s.rows)))...)
	row := s.rows[rowNumber-1]
	if row == nil && rowNumber > 1 {
		row = make([]cell, 0, len(s.rows[rowNumber-2]))
	}
	index, exists := findCell(row, column)
	if !exists {
		row = slices.Insert(row, index, cell{})
	}
	row[index] = cell{text: text, column: int32(column), unitBytes: int32(len(unit))}
	s.rows[rowNumber-1] = row
	return nil
}

// fillMergedRange repeats the text of a merged range in each of its rows, since a row may be retrieved alone.
func (s *sheet) fillMergedRange(column, firstRow, lastRow int) error {
	if firstRow < 1 || firstRow > len(s.rows) {
		return nil
	}
	index, exists := findCell(s.rows[firstRow-1], column)
	if !exists || s.rows[firstRow-1][index].isNumber() { // A repeated number would be counted several times in a total.
		return nil
	}
	for rowNumber := firstRow + 1; rowNumber <= min(lastRow, len(s.rows)); rowNumber++ {
		if err := s.setCell(rowNumber, column, s.rows[firstRow-1][index].text, ""); err != nil {
			return err
		}
	}
	return nil
}

// columnUnit determines whether the numbers of a column share one unit.
type columnUnit struct {
	// header is the last text cell above the first cell that has a unit.
	header  *cell
	unit    string
	isMixed bool
}

func (u *columnUnit) addCell(current *cell) {
	switch {
	case u.isMixed:
	case current.unitBytes > 0:
		u.unit = cmp.Or(u.unit, current.getUnit())
		u.isMixed = u.unit != current.getUnit()
	case current.isNumber():
		u.isMixed = true
	case u.unit == "":
		u.header = current
	}
}

// moveUnitsToHeaders adds a unit that a column's cells share to the text above them, so that the cells can be written as plain numbers.
// It returns the moved unit of each column, or "".
func (s *sheet) moveUnitsToHeaders() []string {
	columns := make([]columnUnit, s.columnCount)
	for _, row := range s.rows {
		for index := range row {
			columns[row[index].column-1].addCell(&row[index])
		}
	}
	movedUnits := make([]string, s.columnCount)
	for index, column := range columns {
		if column.isMixed || column.header == nil {
			continue
		}
		movedUnits[index] = column.unit
		if !strings.Contains(column.header.text, column.unit) {
			column.header.text += " (" + column.unit + ")"
		}
	}
	return movedUnits
}

// estimateCSVBytes returns the size of the sheet as CSV, without quotes.
func (s *sheet) estimateCSVBytes() (size int) {
	for _, row := range s.rows {
		if len(row) > 0 {
			size += s.columnCount - 1
		}
		for _, current := range row {
			size += len(current.text)
		}
	}
	return size + len(s.rows)
}

func (s *sheet) writeCSV(builder *strings.Builder) error {
	size := s.estimateCSVBytes()
	if builder.Len()+size > maxTextBytes {
		return errTextTooLarge
	}
	builder.Grow(size)
	movedUnits, fields := s.moveUnitsToHeaders(), make([]string, s.columnCount)
	writer := csv.NewWriter(builder)
	for _, row := range s.rows {
		var record []string
		if len(row) > 0 {
			record = fields
			clear(record)
		}
		for _, current := range row {
			record[current.column-1] = current.text
			if current.unitBytes > 0 && movedUnits[current.column-1] != "" {
				record[current.column-1] = strings.TrimSuffix(current.text, " "+current.getUnit())
			}
		}
		if err := writer.Write(record); err != nil {
			return err
		}
	}
	writer.Flush()
	return writer.Error()
}
