package converter

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
	"github.com/xuri/nfp"
)

// A number format hides digits and makes dates ambiguous (01/02/24), so a cell is written as its stored number or in ISO 8601.
const (
	secondsPerDay        = 24 * 60 * 60
	maxSignificantDigits = 15
	// dateSerialLimit is the serial number of the first day after the year 9999.
	dateSerialLimit = 2_958_466
)

type numberKind int

const (
	plainNumber numberKind = iota
	percentage
	date
	timeOfDay
	duration
)

// numberFormat is a parsed number format code: the kind of value, its unit and its minimum digit count.
type numberFormat struct {
	kind numberKind
	unit string
	// minDigits preserves the leading zeros of a format such as 00000.
	minDigits int
}

// listNumberFormats returns the number format of each cell style. styles contains the styles part.
func listNumberFormats(styles *element) (formats []numberFormat) {
	customFormats := map[int]numberFormat{}
	for _, definition := range styles.getChild("styleSheet", "numFmts").findDescendants("numFmt") {
		customFormats[parseInteger(definition.getAttribute("numFmtId"))] = parseNumberFormat(definition.getAttribute("formatCode"))
	}
	for _, style := range styles.getChild("styleSheet", "cellXfs").findDescendants("xf") {
		formatID := parseInteger(style.getAttribute("numFmtId"))
		format, isCustom := customFormats[formatID]
		if !isCustom {
			format = getBuiltInFormat(formatID)
		}
		formats = append(formats, format)
	}
	return formats
}

// getBuiltInFormat classifies the format IDs of ECMA-376, part 1, section 18.8.30.
func getBuiltInFormat(id int) numberFormat {
	switch {
	case id == 9 || id == 10:
		return numberFormat{kind: percentage}
	case id == 46:
		return numberFormat{kind: duration}
	case id >= 18 && id <= 21, id == 32, id == 33, id == 45, id == 47:
		return numberFormat{kind: timeOfDay}
	case id >= 14 && id <= 22, id >= 27 && id <= 36, id >= 50 && id <= 58:
		return numberFormat{kind: date}
	}
	return numberFormat{}
}

// parseNumberFormat classifies the first section of a format code.
func parseNumberFormat(code string) (format numberFormat) {
	parser := nfp.NumberFormatParser()
	sections := parser.Parse(code)
	if len(sections) == 0 {
		return format
	}
	var dateTimeTokens []string
	for _, token := range sections[0].Items {
		switch token.TType {
		case nfp.TokenTypeElapsedDateTimes:
			return numberFormat{kind: duration}
		case nfp.TokenTypePercent:
			return numberFormat{kind: percentage}
		case nfp.TokenTypeDateTimes:
			dateTimeTokens = append(dateTimeTokens, token.TValue)
		case nfp.TokenTypeLiteral:
			format.unit += token.TValue
		case nfp.TokenTypeCurrencyLanguage:
			format.unit += getCurrencySymbol(token)
		}
	}
	dateTimeCodes := strings.ToLower(strings.Join(dateTimeTokens, ""))
	switch {
	case strings.ContainsAny(dateTimeCodes, "yd"), dateTimeCodes != "" && !strings.ContainsAny(dateTimeCodes, "hs"):
		return numberFormat{kind: date}
	case dateTimeCodes != "":
		return numberFormat{kind: timeOfDay}
	case strings.Trim(code, "0") == "":
		format.minDigits = len(code)
	}
	format.unit = normalizeCellText(strings.Trim(format.unit, " \u00A0()+-,._*"))
	// With scaling by a trailing comma, a suffix such as "k" does not apply to the stored number.
	if strings.Contains(code, `,"`) || strings.Contains(code, `,\`) || strings.Contains(code, ", ") || strings.Contains(code, "TRUE") {
		format.unit = ""
	}
	return format
}

func getCurrencySymbol(token nfp.Token) string {
	for _, part := range token.Parts {
		if part.Token.TType == nfp.TokenSubTypeCurrencyString {
			return part.Token.TValue
		}
	}
	return ""
}

// formatValue returns the text of a stored value, and its unit. A value that is not a number is returned unchanged.
func (f numberFormat) formatValue(storedValue string, uses1904 bool) (text, unit string) {
	number, err := strconv.ParseFloat(storedValue, 64)
	switch {
	case err != nil || math.IsNaN(number):
		return storedValue, ""
	case f.kind == percentage:
		return formatDecimal(number*100) + "%", ""
	case number < 0:
		return formatDecimal(number), f.unit
	case f.kind == plainNumber || number >= dateSerialLimit:
		text = formatDecimal(number)
		return strings.Repeat("0", max(0, f.minDigits-len(text))) + text, f.unit
	case f.kind == duration || f.kind == timeOfDay && number < 1:
		seconds := int64(math.Round(number * secondsPerDay))
		return fmt.Sprintf("%02d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60), ""
	}
	instant, _ := excelize.ExcelDateToTime(number, uses1904) // This fails only for a negative number.
	return strings.TrimSuffix(instant.Round(time.Second).Format(time.DateTime), " 00:00:00"), ""
}

// formatDecimal rounds to the precision of a spreadsheet, which removes binary artifacts such as 0.30000000000000004.
func formatDecimal(number float64) string {
	if number != math.Trunc(number) {
		number, _ = strconv.ParseFloat(strconv.FormatFloat(number, 'g', maxSignificantDigits, 64), 64)
	}
	return strconv.FormatFloat(number, 'f', -1, 64)
}
