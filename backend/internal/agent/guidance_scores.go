package agent

import (
	"encoding/json"
	"errors"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"sync"
	"time"

	"studio/internal/atomicfile"
	"studio/internal/event"
)

const (
	// A model starts in guided mode once its score reaches guidanceThreshold.
	guidanceThreshold = 2
	minGuidanceScore  = -3
	// nativeSuccessPoints is added for a run that succeeded with native tool calls.
	nativeSuccessPoints = -0.5
	// guidanceTTL is the lifetime of a score. It expires because the model may have been replaced under the same name.
	guidanceTTL = 24 * time.Hour
)

// getDefectPoints returns the points for a run that succeeded only in guided mode. A denial of the tools counts twice,
// because it predicts the next run, and each switch between the two prompts misses the prompt cache.
func getDefectPoints(code event.Code) float64 {
	if code == event.CodeToolsDenied {
		return 2
	}
	return 1
}

type guidanceScore struct {
	Points     float64   `json:"points"`
	UpdateTime time.Time `json:"updated_at"`
}

func (s guidanceScore) hasExpired() bool { return time.Since(s.UpdateTime) >= guidanceTTL }

// guidanceScores records which models need guided steps. It is safe for concurrent use.
type guidanceScores struct {
	mu       sync.Mutex
	filePath string
	byModel  map[string]guidanceScore
}

// loadGuidanceScores returns scores that persist in the file at filePath, or only in memory if filePath is empty.
func loadGuidanceScores(filePath string) *guidanceScores {
	scores := &guidanceScores{filePath: filePath, byModel: map[string]guidanceScore{}}
	var stored map[string]guidanceScore
	data, err := os.ReadFile(filePath)
	if err == nil {
		err = json.Unmarshal(data, &stored)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		slog.Warn("cannot read the guidance scores", "path", filePath, "error", err)
	}
	maps.Copy(scores.byModel, stored)
	return scores
}

func (g *guidanceScores) needsGuidance(model string) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	score := g.byModel[model]
	return score.Points >= guidanceThreshold && !score.hasExpired()
}

// addPoints records a run that started with native tool calls. It writes the file only for positive points, so a
// model that needs no guidance causes no write.
func (g *guidanceScores) addPoints(model string, points float64) {
	g.mu.Lock()
	defer g.mu.Unlock()
	maps.DeleteFunc(g.byModel, func(_ string, score guidanceScore) bool { return score.hasExpired() })
	g.byModel[model] = guidanceScore{min(max(g.byModel[model].Points+points, minGuidanceScore), guidanceThreshold), time.Now()}
	if points <= 0 || g.filePath == "" {
		return
	}
	data, _ := json.Marshal(g.byModel) // finite numbers and current times always encode
	err := atomicfile.Write(g.filePath, data)
	if err != nil {
		slog.Warn("cannot write the guidance scores", "path", g.filePath, "error", err)
	}
}
