package retrieval

import (
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"studio/internal/chat"
	"studio/internal/csvtext"
	"studio/internal/document/marker"
)

const (
	// A prose passage ends at the first paragraph break after minPassageBytes, and otherwise before maxPassageBytes.
	minPassageBytes = 350
	maxPassageBytes = 900
	// maxRecordBytes is the size above which a table row or log entry is divided.
	maxRecordBytes  = 2000
	maxHeadingBytes = 160
)

// parser divides a file into passages.
type parser struct {
	*parsedFile
	scope *scope
	// offset is the first byte that is not yet consumed, and line is its line number.
	offset, line int
	hasHeadings  bool
	inCodeFence  bool
}

func parseFile(file chat.Attachment) *parsedFile {
	extension := strings.ToLower(path.Ext(file.Name))
	p := &parser{parsedFile: &parsedFile{Attachment: file}, scope: &scope{}, line: 1}
	// In source code and configuration files, "# " starts a comment.
	p.hasHeadings = strings.Contains(file.Name, "://") ||
		slices.Contains([]string{"", ".md", ".markdown", ".mdx", ".txt", ".html", ".htm", ".xhtml", ".docx", ".epub"}, extension)
	firstMarker, hasMarkers := marker.Parse(getFirstLine(file.Text))
	switch {
	case hasMarkers:
		p.hasHeadings = true
		p.parseMarkedText(firstMarker.Kind)
	case extension == ".csv" || extension == ".tsv":
		p.parseTable(len(file.Text), csvtext.DetectDelimiter(file.Text))
	case extension == ".jsonl" || extension == ".ndjson" || isLog(file.Text):
		p.parseLog()
	default:
		p.parseProse(len(file.Text))
	}
	return p.parsedFile
}

// parseMarkedText parses each page, slide or sheet. Markers of another kind are ordinary text.
func (p *parser) parseMarkedText(kind marker.Kind) {
	for p.offset < len(p.Text) {
		current, _ := marker.Parse(getFirstLine(p.Text[p.offset:]))
		p.markers = append(p.markers, current)
		p.scope = &scope{marker: current, heading: p.scope.heading}
		p.advanceToOffset(p.findLineEnd(p.offset))
		end := p.offset
		for line := range strings.Lines(p.Text[p.offset:]) {
			next, isMarker := marker.Parse(strings.TrimRight(line, "\r\n"))
			if isMarker && next.Kind == kind {
				break
			}
			end += len(line)
		}
		if kind == marker.Sheet {
			p.line = 1
			p.parseTable(end, ',')
		} else {
			p.parseProse(end)
		}
	}
}

// parseProse parses paragraphs, headings and Markdown tables up to end.
func (p *parser) parseProse(end int) {
	for lineStart := p.offset; lineStart < end; {
		lineEnd := p.findLineEnd(lineStart)
		line := strings.TrimSpace(p.Text[lineStart:lineEnd])
		if strings.HasPrefix(line, "```") {
			p.inCodeFence = !p.inCodeFence
		}
		title, level := parseHeading(p.Text[lineStart:lineEnd])
		switch {
		case level > 0 && p.hasHeadings && !p.inCodeFence:
			p.addPassages(lineStart, proseKind)
			p.scope = &scope{marker: p.scope.marker, heading: title}
			p.headings = append(p.headings, heading{title: title, level: level, passageIndex: len(p.passages)})
		case strings.HasPrefix(line, "|") && isTableSeparator(getFirstLine(p.Text[lineEnd:end])):
			lineEnd = p.parseMarkdownTable(lineStart, end)
		case line == "" && lineStart-p.offset >= minPassageBytes:
			p.addPassages(lineEnd, proseKind)
		case lineEnd-p.offset > maxPassageBytes && lineStart-p.offset >= minPassageBytes:
			p.addPassages(lineStart, proseKind)
		}
		lineStart = lineEnd
	}
	p.addPassages(end, proseKind)
}

// parseLog makes a passage of each line and the indented lines after it, such as a stack trace.
func (p *parser) parseLog() {
	for lineStart := 0; lineStart < len(p.Text); lineStart = p.findLineEnd(lineStart) {
		if p.Text[lineStart] != ' ' && p.Text[lineStart] != '\t' {
			p.addPassages(lineStart, recordKind)
		}
	}
	p.addPassages(len(p.Text), recordKind)
}

// addPassages consumes the text up to end, as one passage or as several if it is too long.
func (p *parser) addPassages(end int, kind passageKind) {
	maxBytes := maxRecordBytes
	if kind == proseKind {
		maxBytes = maxPassageBytes
	}
	for p.offset < end {
		p.advanceToOffset(end - len(strings.TrimLeft(p.Text[p.offset:end], "\r\n")))
		passageEnd := p.offset + findSplitOffset(p.Text[p.offset:end], maxBytes)
		if strings.TrimSpace(p.Text[p.offset:passageEnd]) != "" {
			p.passages = append(p.passages, passage{scope: p.scope, start: p.offset, end: passageEnd, line: p.line, kind: kind})
		}
		p.advanceToOffset(passageEnd)
	}
}

func (p *parser) advanceToOffset(offset int) {
	p.line += strings.Count(p.Text[p.offset:offset], "\n")
	p.offset = offset
}

// findLineEnd returns the offset after the line ending that follows start.
func (p *parser) findLineEnd(start int) int {
	length := strings.IndexByte(p.Text[start:], '\n')
	if length < 0 {
		return len(p.Text)
	}
	return start + length + 1
}

// findSplitOffset returns the length of a prefix of at most maxBytes, which ends at a line, sentence or word boundary if one is near.
func findSplitOffset(text string, maxBytes int) int {
	if len(text) <= maxBytes {
		return len(text)
	}
	for _, separator := range []string{"\n", ". ", "。", " ", ","} {
		index := strings.LastIndex(text[:maxBytes], separator)
		if index >= maxBytes/2 {
			return index + len(separator)
		}
	}
	length := maxBytes
	for length > maxBytes-utf8.UTFMax && length > 1 && !utf8.RuneStart(text[length]) {
		length--
	}
	return length
}

func getFirstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return strings.TrimSuffix(line, "\r")
}

// parseHeading returns the title and level of a Markdown heading. The level is 0 for any other line.
func parseHeading(line string) (title string, level int) {
	rest := strings.TrimLeft(line, "#")
	level = len(line) - len(rest)
	title = strings.TrimSpace(rest)
	if level == 0 || level > 6 || !strings.HasPrefix(rest, " ") || title == "" {
		return "", 0
	}
	return title[:findSplitOffset(title, maxHeadingBytes)], level
}

// isLog reports whether most of the first unindented lines have a time such as 14:03:27 near their start.
func isLog(text string) bool {
	const sampleLineCount, maxTimeOffset = 40, 80
	lineCount, timeCount := 0, 0
	for line := range strings.Lines(text) {
		if line[0] <= ' ' {
			continue
		}
		lineCount++
		if containsTime(line[:min(len(line), maxTimeOffset)]) {
			timeCount++
		}
		if lineCount == sampleLineCount {
			break
		}
	}
	return lineCount >= 5 && timeCount*2 > lineCount
}

func containsTime(text string) bool {
	for index := 1; index+4 < len(text); index++ {
		if text[index] == ':' && text[index+3] == ':' && isDigit(text[index-1]) && isDigit(text[index+1]) && isDigit(text[index+4]) {
			return true
		}
	}
	return false
}

func isDigit(character byte) bool { return character >= '0' && character <= '9' }
