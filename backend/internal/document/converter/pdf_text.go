package converter

import (
	"math"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"golang.org/x/text/unicode/norm"
)

const (
	// lineEndHyphen is the character with which PDFium replaces a hyphen and the line break after it.
	lineEndHyphen = '\uFFFE'
	// minSparseAdvance is the mean character width, in ems, above which a line may have gaps between table cells. Prose has about 0.45.
	minSparseAdvance = 0.56
	// maxSuperscriptScale is the maximum ratio of a superscript's font size to that of its base character.
	maxSuperscriptScale = 0.9
	// maxBaselineShift and minSpaceWidth are in ems.
	maxBaselineShift = 0.55
	minSpaceWidth    = 0.15
)

// pdfLine is a line of text. Coordinates are in points, from the bottom left of the page.
type pdfLine struct {
	text                  string
	left, right, baseline float64
	// fontSize is the larger of the sizes at the ends of the line, and minFontSize the smaller.
	fontSize, minFontSize float64
	// words is set only for a line that may be a table row.
	words []pdfWord
}

type pdfWord struct {
	text        string
	left, right float64
}

// pdfText reads the text of one page. A call into WebAssembly is slow, so it queries positions per line, and per word only near gaps.
type pdfText struct {
	pdfium.Pdfium
	page references.FPDF_TEXTPAGE
	// characters is indexed by PDFium's character index, which counts UTF-16 code units.
	characters []uint16
	// err is the first error of reading characters.
	err error
}

func (t *pdfText) readCharacters() error {
	count, err := t.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: t.page})
	if err != nil || count.Count <= 0 {
		return err
	}
	text, err := t.FPDFText_GetText(&requests.FPDFText_GetText{TextPage: t.page, Count: count.Count})
	if err != nil {
		return err
	}
	t.characters = utf16.Encode([]rune(text.Text))
	if len(t.characters) == count.Count {
		return nil
	}
	// FPDFText_GetText omitted control characters, so its indices are not those of the page.
	t.characters = make([]uint16, count.Count)
	for index := range t.characters {
		character, err := t.FPDFText_GetUnicode(&requests.FPDFText_GetUnicode{TextPage: t.page, Index: index})
		if err != nil {
			return err
		}
		t.characters[index] = uint16(character.Unicode)
		if character.Unicode == 2 {
			t.characters[index] = lineEndHyphen
		}
	}
	return nil
}

func (t *pdfText) readLines() (lines []pdfLine) {
	t.err = t.readCharacters()
	var ranges [][2]int
	for _, bounds := range t.splitRange(0, len(t.characters), func(character uint16) bool { return character == '\r' || character == '\n' }) {
		line := t.measureLine(bounds[0], bounds[1])
		last := len(lines) - 1
		if last >= 0 && t.joinLines(&lines[last], line, ranges[last][1], bounds[0]) {
			ranges[last][1] = bounds[1]
			continue
		}
		lines, ranges = append(lines, line), append(ranges, bounds)
	}
	isSparse := make([]bool, len(ranges)+1)
	for index, bounds := range ranges {
		lines[index].text = t.decodeRange(bounds[0], bounds[1])
		isSparse[index] = t.isSparseLine(lines[index], bounds[0], bounds[1])
	}
	for index, bounds := range ranges {
		if isSparse[index] || isSparse[index+1] || index > 0 && isSparse[index-1] {
			lines[index].words = t.readWords(bounds[0], bounds[1])
		}
	}
	return lines
}

// joinLines extends line with next if that continues it on nearly the same baseline: PDFium also breaks lines around a superscript.
// It overwrites the line break, which is between the indices end and nextStart.
func (t *pdfText) joinLines(line *pdfLine, next pdfLine, end, nextStart int) bool {
	rise := next.baseline - line.baseline
	if math.Abs(rise) > maxBaselineShift*max(line.fontSize, next.fontSize) || next.left < line.right-line.fontSize/2 || end == nextStart {
		return false
	}
	clear(t.characters[end:nextStart])
	switch {
	case next.left-line.right > minSpaceWidth*line.fontSize:
		t.characters[end] = ' '
	case rise > 0 && next.fontSize < maxSuperscriptScale*line.fontSize:
		t.characters[end] = '^'
	}
	line.right, line.fontSize = next.right, max(line.fontSize, next.fontSize)
	line.minFontSize = min(line.minFontSize, next.minFontSize)
	return true
}

// splitRange returns the start and end of the parts between separators, without surrounding spaces. A part also ends after lineEndHyphen.
func (t *pdfText) splitRange(start, end int, isSeparator func(uint16) bool) (ranges [][2]int) {
	partStart, partEnd := -1, -1
	for index := start; index <= end; index++ {
		if index < end && t.characters[index] > ' ' {
			partEnd = index + 1
			if partStart < 0 {
				partStart = index
			}
		}
		if partStart >= 0 && (index == end || isSeparator(t.characters[index]) || t.characters[index] == lineEndHyphen) {
			ranges = append(ranges, [2]int{partStart, partEnd})
			partStart = -1
		}
	}
	return ranges
}

func (t *pdfText) measureLine(start, end int) (line pdfLine) {
	firstSize, lastSize := t.getFontSize(start), t.getFontSize(end-1)
	line.fontSize, line.minFontSize = max(firstSize, lastSize), min(firstSize, lastSize)
	line.left, line.baseline = t.getOrigin(start)
	line.right = t.getRightEdge(end - 1)
	return line
}

// isSparseLine reports whether the mean character width of line exceeds minSparseAdvance.
func (t *pdfText) isSparseLine(line pdfLine, start, end int) bool {
	const firstWideCharacter, wideAdvance = 0x2E80, 1.05 // CJK characters are one em wide.
	maxEms := 0.0
	for _, character := range t.characters[start:end] {
		if character >= firstWideCharacter {
			maxEms += wideAdvance
		} else {
			maxEms += minSparseAdvance
		}
	}
	return line.right-line.left > maxEms*line.fontSize && strings.Contains(line.text, " ")
}

func (t *pdfText) readWords(start, end int) (words []pdfWord) {
	for _, bounds := range t.splitRange(start, end, func(character uint16) bool { return character == ' ' }) {
		left, _ := t.getOrigin(bounds[0])
		words = append(words, pdfWord{text: t.decodeRange(bounds[0], bounds[1]), left: left, right: t.getRightEdge(bounds[1] - 1)})
	}
	return words
}

// decodeRange marks a superscript after a digit with "^", since 10⁶ would otherwise be read as 106.
func (t *pdfText) decodeRange(start, end int) string {
	var builder strings.Builder
	written := start
	for index := start + 1; index < end; index++ {
		isAfterDigit := t.characters[index-1] >= '0' && t.characters[index-1] <= '9'
		if isAfterDigit && strings.ContainsRune("0123456789-−", rune(t.characters[index])) && t.isSuperscript(index) {
			builder.WriteString(string(utf16.Decode(t.characters[written:index])) + "^")
			written = index
		}
	}
	builder.WriteString(string(utf16.Decode(t.characters[written:end])))
	return normalizeGlyphs(builder.String())
}

func (t *pdfText) isSuperscript(index int) bool {
	if t.getNominalFontSize(index) > maxSuperscriptScale*t.getNominalFontSize(index-1) {
		return false
	}
	_, baseline := t.getOrigin(index)
	_, previousBaseline := t.getOrigin(index - 1)
	return baseline > previousBaseline
}

// normalizeGlyphs replaces ligatures, and the radicals to which fonts map common Chinese characters, so that words can be searched.
func normalizeGlyphs(text string) string {
	if !strings.ContainsFunc(text, func(character rune) bool { return character < ' ' || character > '~' }) {
		return text
	}
	var builder strings.Builder
	for _, character := range text {
		switch {
		case character >= 0x2E80 && character <= 0x2FDF, character >= 0xF900 && character <= 0xFB06:
			builder.WriteString(norm.NFKC.String(string(character)))
		case character == '\t' || !unicode.IsControl(character):
			builder.WriteRune(character)
		}
	}
	return builder.String()
}

// The geometry of a character is 0 if PDFium has none, which affects only the detection of headings and tables.

func (t *pdfText) getNominalFontSize(index int) float64 {
	size, err := t.FPDFText_GetFontSize(&requests.FPDFText_GetFontSize{TextPage: t.page, Index: index})
	if err != nil {
		return 0
	}
	return size.FontSize
}

func (t *pdfText) getFontSize(index int) float64 {
	transform, err := t.FPDFText_GetMatrix(&requests.FPDFText_GetMatrix{TextPage: t.page, Index: index})
	if err != nil {
		return 0
	}
	return math.Abs(t.getNominalFontSize(index)) * math.Hypot(float64(transform.Matrix.C), float64(transform.Matrix.D))
}

func (t *pdfText) getOrigin(index int) (x, y float64) {
	origin, err := t.FPDFText_GetCharOrigin(&requests.FPDFText_GetCharOrigin{TextPage: t.page, Index: index})
	if err != nil {
		return 0, 0
	}
	return origin.X, origin.Y
}

func (t *pdfText) getRightEdge(index int) float64 {
	box, err := t.FPDFText_GetLooseCharBox(&requests.FPDFText_GetLooseCharBox{TextPage: t.page, Index: index})
	if err != nil {
		return 0
	}
	return float64(box.Rect.Right)
}
