package agent

import (
	"cmp"
	"context"
	"math"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"studio/internal/llm"
)

const (
	// profileTTL is how long a profile is reused for a prompt that fits any context window.
	profileTTL = time.Second
	// tokenRatioStep is the rounding step of tokenRatio. It is coarse, because each change invalidates the prompt cache.
	tokenRatioStep = 0.125
	// maxComparedBodyBytes limits the request body that is kept to estimate the uncached part of the next one.
	maxComparedBodyBytes = 1 << 20
)

// modelStats contains the agent's measurements of one model. It is safe for concurrent use.
type modelStats struct {
	mu sync.Mutex

	profile     llm.ModelProfile
	profileTime time.Time
	// tokenRatio converts estimated tokens to the model's tokens. Zero means 1.
	tokenRatio float64

	loadMS          float64
	msPerPromptByte float64
	lastBody        []byte
}

// ModelStats contains the measurements of recently used models.
type ModelStats struct {
	byModel  *lru.Cache[string, *modelStats]
	guidance *guidanceScores
}

// NewModelStats returns a ModelStats. The file at guidanceFilePath, unless that is empty, stores which models need guidance.
func NewModelStats(guidanceFilePath string) *ModelStats {
	return &ModelStats{newCache[string, *modelStats](64), loadGuidanceScores(guidanceFilePath)}
}

func (a *Agent) getModelStats(model string) *modelStats {
	stats, isKnown := a.options.ModelStats.byModel.Get(model)
	if !isKnown {
		stats = &modelStats{}
		a.options.ModelStats.byModel.Add(model, stats)
	}
	return stats
}

// getProfile queries the model server, unless acceptsRecent is set and the last result is recent.
func (s *modelStats) getProfile(ctx context.Context, server ChatModel, model string, acceptsRecent bool) llm.ModelProfile {
	s.mu.Lock()
	profile, isRecent := s.profile, time.Since(s.profileTime) < profileTTL
	s.mu.Unlock()
	if acceptsRecent && isRecent {
		return profile
	}
	profile = server.GetProfile(ctx, model)
	if ctx.Err() == nil && !profile.NeedsLoading && !profile.ContextLengthAssumed {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.profile, s.profileTime = profile, time.Now()
	}
	return profile
}

func (s *modelStats) getTokenRatio() float64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return cmp.Or(s.tokenRatio, 1)
}

// recordTokenRatio corrects the ratio from the token count that the model server reported for a prompt.
func (s *modelStats) recordTokenRatio(reportedTokens, estimatedTokens int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	observed, current := float64(reportedTokens)/float64(estimatedTokens), cmp.Or(s.tokenRatio, 1)
	if observed > current || observed < current-2*tokenRatioStep {
		s.tokenRatio = min(max(math.Ceil(observed/tokenRatioStep)*tokenRatioStep, 0.75), 3)
	}
}

// swapLoadMS returns the previous load duration, and stores loadMS if it is positive.
func (s *modelStats) swapLoadMS(loadMS float64) float64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	previous := s.loadMS
	s.loadMS, s.lastBody = cmp.Or(loadMS, previous), nil
	return previous
}

// estimatePrefillDuration returns the number of bytes of body that differ from the previous request, and the
// estimated prompt processing time for them in milliseconds, or 0 if unknown.
func (s *modelStats) estimatePrefillDuration(body []byte) (uncachedBytes int, estimateMS float64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	previous, limit := s.lastBody, min(len(body), len(s.lastBody))
	prefix, suffix := 0, 0
	for prefix < limit && body[prefix] == previous[prefix] {
		prefix++
	}
	// The tool definitions are at the end of body, but at the start of the rendered prompt.
	for prefix+suffix < limit && body[len(body)-1-suffix] == previous[len(previous)-1-suffix] {
		suffix++
	}
	s.lastBody = nil
	if len(body) > maxComparedBodyBytes {
		return 0, 0
	}
	s.lastBody, uncachedBytes = body, len(body)-prefix-suffix
	return uncachedBytes, math.Round(float64(uncachedBytes) * s.msPerPromptByte)
}

// recordPrefillDuration updates the moving average of the prompt processing time, in milliseconds per uncached byte.
func (s *modelStats) recordPrefillDuration(uncachedBytes int, waitMS float64) {
	// Below 256 uncached bytes, the fixed request overhead dominates waitMS.
	if uncachedBytes < 256 {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	observed := waitMS / float64(uncachedBytes)
	s.msPerPromptByte = (cmp.Or(s.msPerPromptByte, observed) + observed) / 2
}
