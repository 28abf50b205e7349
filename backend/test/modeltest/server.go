package modeltest

import (
	"context"
	"encoding/json"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

// The models that a new Server lists as installed.
const (
	DefaultModel = "qwen3:8b"
	EmbedModel   = "embedder:latest"
	// DefaultAnswer is the text when no script applies.
	DefaultAnswer = "Hello from the scripted model."
)

// maxRecordedRequests limits the number of recorded requests, and so the memory use of long benchmarks.
const maxRecordedRequests = 256

// Server is the scripted model. It is an http.Handler.
type Server struct {
	// URL is set by Start. The OpenAI routes are at URL + "/v1".
	URL string
	// Plain omits Ollama's native routes. Set it before the first request.
	Plain bool
	// Active counts the chat requests in progress, and ActivePulls the pulls.
	Active, ActivePulls atomic.Int64

	routes    *http.ServeMux
	down      atomic.Bool
	flavor    atomic.Value
	callCount atomic.Int64

	mutex    sync.Mutex
	models   []Model
	queue    []Turn
	scripts  []Script
	respond  func(Request) Turn
	requests []Request
	barriers map[string]chan struct{}
}

// New returns a Server that does not listen yet.
func New() *Server {
	s := &Server{routes: http.NewServeMux(), barriers: map[string]chan struct{}{}}
	s.SetFlavor(getDefaultFlavor())
	s.SetModels(
		Model{Name: DefaultModel, Capabilities: []string{"completion", "tools", "thinking"}, Window: 32768},
		Model{Name: EmbedModel, Capabilities: []string{"embedding"}, Window: 512, Unloaded: true},
	)
	s.routes.HandleFunc("POST /script", s.handleScript)
	s.routes.HandleFunc("GET /requests", func(w http.ResponseWriter, _ *http.Request) { writeJSON(w, s.Requests()) })
	s.routes.HandleFunc("POST /v1/chat/completions", s.handleChat)
	s.addModelRoutes()
	return s
}

// Start serves a new Server on loopback until the test ends.
func Start(tb testing.TB) *Server {
	s := New()
	listener := httptest.NewServer(s)
	tb.Cleanup(func() {
		listener.CloseClientConnections()
		listener.Close()
	})
	s.URL = listener.URL
	return s
}

// NewUnreachableURL returns a loopback URL that refuses connections until the test ends. It uses the local port of an open client
// connection, because another test could bind a free port.
func NewUnreachableURL(tb testing.TB) string {
	connection, err := new(net.Dialer).DialContext(tb.Context(), "tcp", strings.TrimPrefix(Start(tb).URL, "http://"))
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { connection.Close() })
	return "http://" + connection.LocalAddr().String()
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	isNative := strings.HasPrefix(r.URL.Path, "/api/")
	switch {
	case s.Plain && isNative:
		http.NotFound(w, r)
	case isNative && !s.Flavor().isOllama():
		s.Flavor().serveNativeRoute(w, r)
	case s.down.Load() && (isNative || strings.HasPrefix(r.URL.Path, "/v1/")):
		writeError(w, r, http.StatusServiceUnavailable, "the scripted server is down")
	default:
		s.routes.ServeHTTP(w, r)
	}
}

// SetResponses queues one turn for each subsequent request. They take precedence over ScriptPrompt and Respond.
func (s *Server) SetResponses(turns ...Turn) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.queue = append(s.queue, turns...)
}

// ScriptPrompt scripts every conversation in which a user message contains prompt: its nth round gets the nth turn, and the last turn
// repeats. The latest matching message has precedence, and then the latest script.
func (s *Server) ScriptPrompt(prompt string, turns ...Turn) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.scripts = append(s.scripts, Script{Prompt: prompt, Turns: turns})
}

// Respond sets the handler of the requests that no other script matches.
func (s *Server) Respond(respond func(Request) Turn) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.respond = respond
}

// SetModels replaces the installed models.
func (s *Server) SetModels(models ...Model) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.models = slices.Clone(models)
}

// Requests returns the latest chat requests, oldest first.
func (s *Server) Requests() []Request {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.Clone(s.requests)
}

// ReleaseBarrier releases the current and future turns that wait for a barrier. Call it once per barrier.
func (s *Server) ReleaseBarrier(barrier string) { close(s.getBarrier(barrier)) }

func (s *Server) waitForBarrier(ctx context.Context, barrier string) {
	select {
	case <-s.getBarrier(barrier):
	case <-ctx.Done():
	}
}

func (s *Server) getBarrier(name string) chan struct{} {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.barriers[name] == nil {
		s.barriers[name] = make(chan struct{})
	}
	return s.barriers[name]
}

func (s *Server) selectTurn(request Request) Turn {
	s.mutex.Lock()
	s.requests = append(s.requests[max(0, len(s.requests)-maxRecordedRequests):], request)
	if len(s.queue) > 0 {
		defer s.mutex.Unlock()
		turn := s.queue[0]
		s.queue = s.queue[1:]
		return turn
	}
	scripts, respond := s.scripts, s.respond
	s.mutex.Unlock()

	turn, latest := TextResponse(DefaultAnswer), -1
	for _, script := range slices.Backward(scripts) {
		if round, index := request.countTurnsSince(script.Prompt); index > latest {
			turn, latest = script.Turns[min(round, len(script.Turns)-1)], index
		}
	}
	if latest < 0 && respond != nil {
		return respond(request)
	}
	return turn
}

func (s *Server) handleScript(w http.ResponseWriter, r *http.Request) {
	var script Script
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&script); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	if len(script.Turns) > 0 {
		s.ScriptPrompt(script.Prompt, script.Turns...)
	}
	if script.Models != nil {
		s.SetModels(script.Models...)
	}
	if script.Flavor != "" {
		s.SetFlavor(script.Flavor)
	}
	if script.Release != "" {
		s.ReleaseBarrier(script.Release)
	}
	if script.Down != nil {
		s.down.Store(*script.Down)
	}
}

type object = map[string]any

func writeJSON(w http.ResponseWriter, body any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(body)
}

// writeError responds in the error format of the API that was called.
func writeError(w http.ResponseWriter, r *http.Request, status int, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	if strings.HasPrefix(r.URL.Path, "/api/") {
		writeJSON(w, object{"error": message})
		return
	}
	writeJSON(w, object{"error": object{"message": message, "type": "api_error"}})
}
