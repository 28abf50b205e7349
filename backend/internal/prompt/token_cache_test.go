package prompt

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestACachedEstimateFollowsTheTextAndTheLimit(t *testing.T) {
	// The texts share their length, prefix and suffix, and recur between iterations.
	padding := strings.Repeat("word ", minCachedTextBytes)
	rapid.Check(t, func(t *rapid.T) {
		text := padding + rapid.SampledFrom([]string{"abcdef", "123456", "日本", "A B C "}).Draw(t, "middle") + padding
		maxTokens := rapid.SampledFrom([]int{1, 50, maxRoundResultTokens}).Draw(t, "maxTokens")
		require.Equal(t, EstimateTokens(TruncateToTokens(text, maxTokens)), estimateCachedTokens(text, maxTokens))
	})
}
