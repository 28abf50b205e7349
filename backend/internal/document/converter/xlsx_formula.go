package converter

import (
	"bytes"
	"cmp"
	"strings"
	"sync"

	"github.com/xuri/excelize/v2"
)

// maxEvaluatedBytes is the largest uncompressed workbook whose formulas are evaluated. Evaluation loads complete sheets, which takes
// about twenty times their size in memory.
const maxEvaluatedBytes = 48 << 20

// formulaEvaluator evaluates formulas that have no stored result, as in a file that a library wrote.
type formulaEvaluator struct {
	loadFile func() (*excelize.File, error)
}

func newFormulaEvaluator(data []byte) formulaEvaluator {
	return formulaEvaluator{sync.OnceValues(func() (*excelize.File, error) {
		// With equal limits, excelize writes no temporary files, which a killed worker would leave behind.
		options := excelize.Options{UnzipSizeLimit: maxEvaluatedBytes, UnzipXMLSizeLimit: maxEvaluatedBytes}
		return excelize.OpenReader(bytes.NewReader(data), options)
	})}
}

// evaluateCell returns the value of a cell, or else its formula. The formula is empty in a cell that shares the formula of another.
func (e formulaEvaluator) evaluateCell(sheetName string, column, row int, formula string) string {
	file, err := e.loadFile()
	if err == nil {
		cellName, _ := excelize.CoordinatesToCellName(column, row)
		value, err := file.CalcCellValue(sheetName, cellName, excelize.Options{RawCellValue: true})
		if err == nil {
			return value
		}
	}
	return "=" + cmp.Or(strings.TrimPrefix(formula, "="), "(shared formula)")
}
