// Package textsearch splits text into search terms and ranks documents by BM25
// or by the similarity of embedding vectors. It performs no I/O.
package textsearch

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kljensen/snowball/english"
	"golang.org/x/text/unicode/norm"
)

// maxStemmedBytes is the length above which a word is an identifier, which is not stemmed.
const maxStemmedBytes = 32

// Tokenizer converts text to search terms and caches the term of each word.
// The zero value is ready to use. It is not safe for concurrent use.
type Tokenizer struct {
	termsByWord map[string]string
}

// Terms yields the Stem of each word of SplitWords that is not an English stop word.
func (t *Tokenizer) Terms(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for word := range SplitWords(text) {
			term := t.convertWord(word)
			if term != "" && !yield(term) {
				return
			}
		}
	}
}

// convertWord returns the term of word, or "" for a stop word.
func (t *Tokenizer) convertWord(word string) string {
	if word[0] <= '9' {
		// Numbers rarely repeat, so caching them would only use memory.
		return strings.ToLower(word)
	}
	term, cached := t.termsByWord[word]
	if cached {
		return term
	}
	if !english.IsStopWord(strings.ToLower(word)) {
		term = Stem(word)
	}
	if t.termsByWord == nil {
		t.termsByWord = map[string]string{}
	}
	t.termsByWord[word] = term
	return term
}

// Stem returns word in lowercase, without diacritics and without its English suffix.
func Stem(word string) string {
	word = strings.ToLower(word)
	if !isASCII(word) {
		word = norm.NFC.String(strings.Map(foldRune, norm.NFKD.String(strings.ReplaceAll(word, "ß", "ss"))))
	}
	if len(word) > maxStemmedBytes || !isASCII(word) || strings.ContainsAny(word, "0123456789") {
		return word
	}
	return english.Stem(word, false)
}

// foldRune removes a combining diacritic, and replaces the letters that have no Unicode decomposition.
func foldRune(r rune) rune {
	switch r {
	case 'ł':
		return 'l'
	case 'ø':
		return 'o'
	case 'đ':
		return 'd'
	case 'ı':
		return 'i'
	case 'ς':
		return 'σ'
	}
	if r >= '\u0300' && r <= '\u036f' {
		return -1
	}
	return r
}

func isASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// SplitWords yields each sequence of letters and digits. A camelCase word is
// followed by its parts. A script without spaces between words, such as Chinese,
// yields each character and each pair of adjacent characters.
func SplitWords(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start, previousClass := 0, classSeparator
		for i, r := range text {
			class := classifyRune(r)
			if class == previousClass {
				continue
			}
			if !yieldSequence(text[start:i], previousClass, yield) {
				return
			}
			start, previousClass = i, class
		}
		yieldSequence(text[start:], previousClass, yield)
	}
}

type runeClass uint8

const (
	classSeparator runeClass = iota
	classAlphanumeric
	classUnspacedScript
)

func isASCIIAlphanumeric(r rune) bool {
	return r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9'
}

func classifyRune(r rune) runeClass {
	switch {
	case isASCIIAlphanumeric(r):
		return classAlphanumeric
	case r < utf8.RuneSelf, !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit):
		return classSeparator
	case r == 'ー', unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai):
		return classUnspacedScript
	}
	return classAlphanumeric
}

func yieldSequence(sequence string, class runeClass, yield func(string) bool) bool {
	switch class {
	case classAlphanumeric:
		return yield(sequence) && yieldCamelCaseParts(sequence, yield)
	case classUnspacedScript:
		return yieldCharactersAndPairs(sequence, yield)
	default:
		return true
	}
}

func yieldCamelCaseParts(word string, yield func(string) bool) bool {
	start, previousIsLower := 0, false
	for i, r := range word {
		if previousIsLower && unicode.IsUpper(r) {
			if !yield(word[start:i]) {
				return false
			}
			start = i
		}
		previousIsLower = unicode.IsLower(r)
	}
	return start == 0 || yield(word[start:])
}

func yieldCharactersAndPairs(sequence string, yield func(string) bool) bool {
	previous := 0
	for i, r := range sequence {
		end := i + utf8.RuneLen(r)
		if !yield(sequence[i:end]) || i > 0 && !yield(sequence[previous:end]) {
			return false
		}
		previous = i
	}
	return true
}
