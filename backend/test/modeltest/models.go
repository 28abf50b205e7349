package modeltest

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

const defaultModelSize = 5_200_000_000

func (s *Server) addModelRoutes() {
	s.routes.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "Ollama is running") })
	s.routes.HandleFunc("GET /api/version", func(w http.ResponseWriter, _ *http.Request) { writeJSON(w, object{"version": s.Flavor()}) })
	s.routes.HandleFunc("GET /api/tags", s.newListHandler("models", func(Model) bool { return true }))
	s.routes.HandleFunc("GET /api/ps", s.newListHandler("models", func(m Model) bool { return !m.Unloaded && !m.Cloud && m.CopyOf == "" }))
	s.routes.HandleFunc("GET /v1/models", s.newListHandler("data", func(Model) bool { return true }))
	for path, handler := range map[string]func(http.ResponseWriter, *http.Request, gjson.Result){
		"/api/show": s.handleShow, "/api/generate": s.handleGenerate, "/api/pull": s.handlePull, "/api/create": s.handleCreate,
		"/v1/embeddings": s.handleEmbeddings,
	} {
		s.routes.HandleFunc("POST "+path, func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			handler(w, r, gjson.ParseBytes(body))
		})
	}
}

// describeModel returns the union of the fields of the routes that list models.
func describeModel(m Model) object {
	size := cmp.Or(m.Size, defaultModelSize)
	fields := object{
		"id": m.Name, "name": m.Name, "model": m.Name, "size": size, "context_length": m.Window,
		"digest":      fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, m.Name, m.Capabilities, m.System, m.Template, m.Parameters))),
		"modified_at": "2026-01-01T00:00:00Z", "capabilities": m.Capabilities,
		"details":    object{"family": "qwen3", "parameter_size": "8.2B", "quantization_level": "Q4_K_M"},
		"model_info": object{"general.architecture": "qwen3", "qwen3.context_length": max(40960, m.Window)},
	}
	if m.GPU {
		fields["size_vram"] = size
	}
	if m.Cloud {
		fields["remote_host"] = "https://cloud.example"
	}
	return fields
}

func (s *Server) newListHandler(key string, isListed func(Model) bool) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		models := []object{}
		for _, model := range s.models {
			if isListed(model) {
				models = append(models, describeModel(model))
			}
		}
		writeJSON(w, object{key: models})
	}
}

// getModelIndex returns -1 for a model that is not installed. The caller holds the mutex.
func (s *Server) getModelIndex(name string) int {
	return slices.IndexFunc(s.models, func(m Model) bool { return m.Name == name || m.Name == name+":latest" })
}

// findModel returns an installed model, or writes an error response.
func (s *Server) findModel(w http.ResponseWriter, r *http.Request, name string) (Model, bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	index := s.getModelIndex(name)
	if index < 0 {
		status, message := s.Flavor().describeMissingModel(name)
		writeError(w, r, status, message)
		return Model{}, false
	}
	return s.models[index], true
}

func (s *Server) loadModel(w http.ResponseWriter, r *http.Request, name string) (Model, bool) {
	model, found := s.findModel(w, r, name)
	if model.Unloaded && model.LoadBarrier != "" {
		s.waitForBarrier(r.Context(), model.LoadBarrier)
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if index := s.getModelIndex(cmp.Or(model.CopyOf, name)); index >= 0 {
		s.models[index].Unloaded = false
	}
	return model, found
}

func (s *Server) handleShow(w http.ResponseWriter, r *http.Request, body gjson.Result) {
	model, found := s.findModel(w, r, body.Get("model").Str)
	if !found {
		return
	}
	fields := describeModel(model)
	fields["system"], fields["template"], fields["parameters"] = model.System, model.Template, model.Parameters
	if s.Flavor() == Ollama040 {
		if name := strings.ToLower(model.Name); strings.HasSuffix(name, ":cloud") || strings.HasSuffix(name, "-cloud") {
			delete(fields, "remote_host") // the response comes from the cloud
		}
		if model.ExplicitWindow {
			fields["serving_context_length"] = model.Window
		}
		if len(model.ThinkingLevels) > 0 {
			fields["thinking"] = object{"values": model.ThinkingLevels, "default": model.DefaultThinkingLevel}
		}
	}
	writeJSON(w, fields)
}

func (s *Server) handleGenerate(w http.ResponseWriter, r *http.Request, body gjson.Result) {
	if _, found := s.loadModel(w, r, body.Get("model").Str); found {
		writeJSON(w, object{"done": true, "done_reason": "load"})
	}
}

// handleEmbeddings returns 32 values for each text: its length, then 1/32, 2/32 and so on.
func (s *Server) handleEmbeddings(w http.ResponseWriter, r *http.Request, body gjson.Result) {
	if _, found := s.loadModel(w, r, body.Get("model").Str); !found {
		return
	}
	var data []object
	for i, text := range body.Get("input").Array() {
		vector := []float32{float32(len(text.Str))}
		for len(vector) < 32 {
			vector = append(vector, float32(len(vector))/32)
		}
		data = append(data, object{"object": "embedding", "index": i, "embedding": vector})
	}
	writeJSON(w, object{"object": "list", "data": data, "usage": object{"prompt_tokens": len(data), "total_tokens": len(data)}})
}
