package prompt

import (
	"slices"
	"strings"
	"unicode/utf8"

	"studio/internal/textsearch"
)

const (
	// maxPassageBytes is the maximum length of a passage in bytes, about one paragraph.
	maxPassageBytes = 480
	// minPassageTokens converts a token budget to a maximum passage count.
	minPassageTokens = 50
	// minRelativeScore is the fraction of the top score below which a passage is omitted.
	minRelativeScore = 0.5
)

// passage is the byte range [start, end) of a text.
type passage struct {
	start, end int
	tokens     int
}

// SearchPassages returns the passages of text that best match query and fit in tokenBudget, in document order.
func SearchPassages(text, query string, tokenBudget int) string {
	return joinPassages(text, selectPassages(text, query, tokenBudget-messageOverheadTokens, tokenBudget/minPassageTokens))
}

// selectPassages returns at most limit passages by BM25 score, in document order.
func selectPassages(text, query string, tokenBudget, limit int) []passage {
	terms := slices.Collect(new(textsearch.Tokenizer).Terms(textsearch.KeepHeadAndTail(query)))
	if len(terms) == 0 {
		return nil
	}
	passages := splitPassages(text)
	texts := make([]string, len(passages))
	for i, p := range passages {
		texts[i] = text[p.start:p.end]
	}
	scores := textsearch.ScoreTexts(texts, terms)
	ranking := textsearch.SelectTop(scores, max(limit, 1))

	var selected []passage
	for _, i := range ranking {
		p := passages[i]
		p.tokens = EstimateTokens(text[p.start:p.end]) + EstimateTokens(omissionMarker)
		tokenBudget -= p.tokens
		if tokenBudget < 0 || scores[i] < minRelativeScore*scores[ranking[0]] {
			break
		}
		selected = append(selected, p)
	}
	slices.SortFunc(selected, func(a, b passage) int { return a.start - b.start })
	return selected
}

// splitPassages splits text at the ends of lines, sentences or words.
func splitPassages(text string) []passage {
	var passages []passage
	for start := 0; start < len(text); {
		end := min(start+maxPassageBytes, len(text))
		if end < len(text) {
			end = start + findPassageEnd(text[start:end+1])
		}
		passages = append(passages, passage{start: start, end: end})
		start = end
	}
	return passages
}

func findPassageEnd(text string) int {
	for _, separator := range []string{"\n", ". ", " ", ","} {
		offset := strings.LastIndex(text, separator)
		if offset > maxPassageBytes/4 {
			return offset + 1
		}
	}
	end := len(text) - 1
	for end > len(text)-utf8.UTFMax && !utf8.RuneStart(text[end]) {
		end--
	}
	return end
}

func sumTokens(passages []passage) int {
	total := 0
	for _, p := range passages {
		total += p.tokens
	}
	return total
}

func joinPassages(text string, passages []passage) string {
	parts := make([]string, len(passages))
	for i, p := range passages {
		parts[i] = strings.TrimSpace(text[p.start:p.end])
	}
	return strings.Join(parts, omissionMarker)
}

// RemoveURLs removes the URLs from a question, because they identify a page and not a passage of it.
func RemoveURLs(question string) string {
	words := strings.Fields(textsearch.KeepHeadAndTail(question))
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return strings.Contains(word, "://") }), " ")
}
