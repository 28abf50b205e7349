package textsearch

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// The parameters of BM25: term frequency saturation and length normalization.
const (
	bm25K1 = 1.2
	bm25B  = 0.6
)

// prefixMarker separates prefix terms from complete terms in the index.
const prefixMarker = "~"

// Field is a part of a document. Each of its terms counts Weight times; zero means 1.
type Field struct {
	Text   string
	Weight float64
}

// Index is an append-only BM25 index. The zero value is ready to use. Scoring is
// safe for concurrent use once all documents have been added.
type Index struct {
	// PrefixLength, if positive, also matches terms by their first PrefixLength bytes,
	// such as "convert" and "conversion", at half the score of an exact match.
	// Set it before the first Add.
	PrefixLength int

	tokenizer   Tokenizer
	termIDs     map[string]int32
	postings    [][]posting
	lengths     []float32
	totalLength float64
}

type posting struct {
	documentID int32
	frequency  float32
}

// Add indexes one document and returns its ID. IDs count from 0.
func (x *Index) Add(fields ...Field) int {
	documentID := int32(len(x.lengths))
	var length float32
	for _, field := range fields {
		weight := float32(cmp.Or(field.Weight, 1))
		for term := range x.tokenizer.Terms(field.Text) {
			x.addTerm(term, documentID, weight)
			if x.PrefixLength > 0 {
				x.addTerm(x.toPrefixTerm(term), documentID, weight)
			}
			length += weight
		}
	}
	x.addLength(length)
	return int(documentID)
}

// addLength completes the document to which terms have been added.
func (x *Index) addLength(length float32) {
	x.lengths = append(x.lengths, length)
	x.totalLength += float64(length)
}

func (x *Index) toPrefixTerm(term string) string {
	if !isASCII(term) || term[0] <= '9' {
		return prefixMarker + term
	}
	return prefixMarker + term[:min(len(term), x.PrefixLength)]
}

func (x *Index) addTerm(term string, documentID int32, weight float32) {
	termID, exists := x.termIDs[term]
	if !exists {
		if x.termIDs == nil {
			x.termIDs = map[string]int32{}
		}
		x.termIDs[term] = int32(len(x.postings))
		x.postings = append(x.postings, []posting{{documentID, weight}})
		return
	}
	postings := x.postings[termID]
	last := &postings[len(postings)-1]
	if last.documentID == documentID {
		last.frequency += weight
		return
	}
	x.postings[termID] = append(postings, posting{documentID, weight})
}

// Len returns the number of documents.
func (x *Index) Len() int { return len(x.lengths) }

// Score returns the BM25 score of each document for query, indexed by document ID.
func (x *Index) Score(query string) []float64 {
	return x.ScoreTerms(slices.Collect(new(Tokenizer).Terms(query)))
}

// ScoreTerms is Score for terms that a Tokenizer produced. A repeated term counts once.
func (x *Index) ScoreTerms(terms []string) []float64 {
	terms = slices.Clone(terms)
	if x.PrefixLength > 0 {
		for _, term := range terms {
			terms = append(terms, x.toPrefixTerm(term))
		}
	}
	slices.Sort(terms)
	scores := make([]float64, len(x.lengths))
	documentCount := float64(len(x.lengths))
	for _, term := range slices.Compact(terms) {
		termID, exists := x.termIDs[term]
		if !exists {
			continue
		}
		matchCount := float64(len(x.postings[termID]))
		idf := math.Log(1 + (documentCount-matchCount+0.5)/(matchCount+0.5))
		for _, entry := range x.postings[termID] {
			relativeLength := float64(x.lengths[entry.documentID]) * documentCount / x.totalLength
			frequency := float64(entry.frequency)
			scores[entry.documentID] += idf * frequency * (bm25K1 + 1) / (frequency + bm25K1*(1-bm25B+bm25B*relativeLength))
		}
	}
	return scores
}

// SelectTop returns the indices of at most limit positive scores, highest first.
// Equal scores are ordered by index.
func SelectTop(scores []float64, limit int) []int {
	var indices []int
	for i, score := range scores {
		if score > 0 {
			indices = append(indices, i)
		}
	}
	slices.SortFunc(indices, func(a, b int) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), a-b) })
	return indices[:max(0, min(limit, len(indices)))]
}

// Cosine returns the cosine similarity of two vectors, or 0 if their lengths differ or one is zero.
func Cosine(a, b []float32) float64 {
	if len(a) != len(b) {
		return 0
	}
	var product, squaresA, squaresB float32
	for i, value := range a {
		product += value * b[i]
		squaresA += value * value
		squaresB += b[i] * b[i]
	}
	if squaresA == 0 || squaresB == 0 {
		return 0
	}
	return float64(product) / math.Sqrt(float64(squaresA)*float64(squaresB))
}

// KeepHeadAndTail shortens a long message to its first and last 1,000 bytes for
// use as a query. The request is usually there, and pasted data is in between.
func KeepHeadAndTail(text string) string {
	const partBytes = 1000
	if len(text) <= 2*partBytes {
		return text
	}
	return strings.ToValidUTF8(text[:partBytes]+"\n"+text[len(text)-partBytes:], "")
}
