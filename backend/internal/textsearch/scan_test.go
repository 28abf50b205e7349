package textsearch

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// requireEveryTermMatches checks that the word filter of ScoreTexts omits no term that a Tokenizer finds in text.
func requireEveryTermMatches(t require.TestingT, text string) {
	for term := range new(Tokenizer).Terms(text) {
		require.Positive(t, ScoreTexts([]string{text}, []string{term})[0], "term %q in %q", term, text)
	}
}

func TestScoreTextsFindsEveryTerm(t *testing.T) {
	parts := rapid.SampledFrom([]string{
		" ", "-", "—", "dying", "Lying", "skies", "orderId", "HTTP", "aing", "x", "7", "404", "café", "Éclair", "straße", "ﬁle", "天气", "Привет",
	})
	rapid.Check(t, func(t *rapid.T) {
		requireEveryTermMatches(t, strings.Join(rapid.SliceOfN(parts, 1, 5).Draw(t, "parts"), ""))
	})
}

func FuzzScoreTexts(f *testing.F) {
	f.Add("Dying cafés: getOrderId(7)")
	f.Fuzz(func(t *testing.T, text string) { requireEveryTermMatches(t, KeepHeadAndTail(text)) })
}

func TestScoreTextsRanksRareTermsFirst(t *testing.T) {
	texts := []string{"The invoice is paid.", "The invoice was refunded.", "A preinvoice is ready."}
	terms := slices.Collect(new(Tokenizer).Terms("refund of invoices"))
	assert.Equal(t, []int{1, 0}, SelectTop(ScoreTexts(texts, terms), len(texts)))
}
