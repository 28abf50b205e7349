package textsearch

import (
	"iter"
	"slices"
	"unicode/utf8"
)

// maxCachedWords limits the memory of ScoreTexts for a text of distinct identifiers.
const maxCachedWords = 1 << 14

// ScoreTexts returns the BM25 score of each text for terms that a Tokenizer produced. It is faster than an Index for
// one query, because it tokenizes only the words that can match. The length of a text is its byte count.
func ScoreTexts(texts, terms []string) []float64 {
	var index Index
	filter, matchesByWord := newWordFilter(terms), map[string][]string{}
	for documentID, text := range texts {
		for word := range filter.findCandidates(text) {
			matches, isCached := matchesByWord[word]
			if !isCached {
				for term := range index.tokenizer.Terms(word) {
					if slices.Contains(terms, term) {
						matches = append(matches, term)
					}
				}
				if len(matchesByWord) < maxCachedWords {
					matchesByWord[word] = matches
				}
			}
			for _, term := range matches {
				index.addTerm(term, int32(documentID), 1)
			}
		}
		index.addLength(float32(len(text)))
	}
	return index.ScoreTerms(terms)
}

// wordFilter is indexed by two consecutive bytes, and is true if they can start a word that has one of the terms.
type wordFilter [256][256]bool

func newWordFilter(terms []string) *wordFilter {
	filter := new(wordFilter)
	for _, term := range terms {
		for _, first := range []byte{term[0], toUpper(term[0])} {
			for second := range 256 {
				// Stemming keeps the first two letters, except as in "dying", whose stem is "die".
				keepsSecond := len(term) == 1 || toUpper(byte(second)) == toUpper(term[1]) || term[1] == 'i' && toUpper(byte(second)) == 'Y'
				filter[first][second] = filter[first][second] || keepsSecond
			}
		}
	}
	// Normalization can turn a word with other characters into any term.
	for first := range filter {
		for second := range 256 {
			filter[first][second] = filter[first][second] || max(first, second) >= utf8.RuneSelf
		}
	}
	return filter
}

// findCandidates yields the sequences between ASCII separators in which the filter matches at the start of a word or of a camelCase part.
func (f *wordFilter) findCandidates(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := f.findMatch(text, 0); i < len(text); i = f.findMatch(text, i+1) {
			isInsideWord := i > 0 && isWordByte(text[i-1]) && text[i] != toUpper(text[i])
			if isInsideWord || !isWordByte(text[i]) {
				continue
			}
			start := i
			for start > 0 && isWordByte(text[start-1]) {
				start--
			}
			for i < len(text) && isWordByte(text[i]) {
				i++
			}
			if !yield(text[start:i]) {
				return
			}
		}
	}
}

// findMatch returns the first index from start at which the filter matches. The last index always matches.
func (f *wordFilter) findMatch(text string, start int) int {
	for start+1 < len(text) && !f[text[start]][text[start+1]] {
		start++
	}
	return start
}

func isWordByte(b byte) bool { return b >= utf8.RuneSelf || isASCIIAlphanumeric(rune(b)) }

func toUpper(b byte) byte {
	if b >= 'a' && b <= 'z' {
		return b - 'a' + 'A'
	}
	return b
}
