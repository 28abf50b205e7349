package modeltest

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// Model names for which /api/pull fails or blocks.
const (
	MissingModel  = "no-such-model"
	TooLargeModel = "too-large-model"
	TooNewModel   = "too-new-model"
	// SlowModel blocks at 50% progress until PullBarrier is released.
	SlowModel   = "slow-model"
	PullBarrier = "pull"
)

var pullErrors = map[string]string{
	MissingModel:  "pull model manifest: file does not exist",
	TooLargeModel: "write /models/blobs/sha256-0123456789ab-partial: no space left on device",
	TooNewModel:   "pull model manifest: 412: \n\nThe model you are attempting to pull requires a newer version of Ollama.\n",
}

// handlePull streams ten progress steps over 500 ms. A disconnect cancels the pull, as in Ollama.
func (s *Server) handlePull(w http.ResponseWriter, r *http.Request, body gjson.Result) {
	s.ActivePulls.Add(1)
	defer s.ActivePulls.Add(-1)
	name, startTime := body.Get("model").Str, time.Now()
	writeJSON(w, object{"status": "pulling manifest"})
	if message, fails := pullErrors[name]; fails {
		writeJSON(w, object{"error": message})
		return
	}
	for step := range int64(11) {
		sleepUntil(r.Context(), startTime, float64(step*50))
		writeJSON(w, object{
			"status": "pulling 0123456789ab", "digest": "sha256:0123456789ab0123456789ab",
			"total": int64(defaultModelSize), "completed": defaultModelSize / 10 * step,
		})
		w.(http.Flusher).Flush()
		if step == 5 && name == SlowModel {
			s.waitForBarrier(r.Context(), PullBarrier)
		}
	}
	if r.Context().Err() == nil {
		s.installModel(Model{Name: name, Capabilities: []string{"completion", "tools"}, Window: 32768})
		writeJSON(w, object{"status": "success"})
	}
}

func (s *Server) handleCreate(w http.ResponseWriter, r *http.Request, body gjson.Result) {
	if variant, found := s.findModel(w, r, body.Get("from").Str); found {
		variant.Name, variant.Window, variant.CopyOf = body.Get("model").Str, int(body.Get("parameters.num_ctx").Int()), ""
		variant.Parameters += fmt.Sprintf("\nnum_ctx %v", float64(variant.Window)) // Ollama prints it as a float too
		s.installModel(variant)
		writeJSON(w, object{"status": "success"})
	}
}

func (s *Server) installModel(model Model) {
	if !strings.Contains(model.Name, ":") {
		model.Name += ":latest"
	}
	model.Unloaded = true
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.models = append(slices.DeleteFunc(s.models, func(m Model) bool { return m.Name == model.Name }), model)
}
