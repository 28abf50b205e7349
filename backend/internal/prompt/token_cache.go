package prompt

import (
	"hash/maphash"

	lru "github.com/hashicorp/golang-lru/v2"
)

const (
	// minCachedTextBytes is the text length below which a cache lookup is no faster than the estimate.
	minCachedTextBytes = 128
	// maxCachedEstimates limits the cache to about 2 MB.
	maxCachedEstimates = 16384
)

// estimateKey identifies a text by its content, so an entry never becomes invalid and retains no text.
type estimateKey struct {
	textHash  uint64
	maxTokens int
}

var (
	estimateSeed = maphash.MakeSeed()
	// cachedEstimates is shared by all runs, because every turn of a conversation measures its complete history.
	cachedEstimates, _ = lru.New[estimateKey, int](maxCachedEstimates) // New fails only for a size below 1.
)

// estimateCachedTokens is estimatePrefixTokens for a text that later runs measure again.
func estimateCachedTokens(text string, maxTokens int) int {
	if len(text) < minCachedTextBytes {
		return estimatePrefixTokens(text, maxTokens)
	}
	key := estimateKey{maphash.String(estimateSeed, text), maxTokens}
	tokenCount, isCached := cachedEstimates.Get(key)
	if !isCached {
		tokenCount = estimatePrefixTokens(text, maxTokens)
		cachedEstimates.Add(key, tokenCount)
	}
	return tokenCount
}
