// Package modeltest is a scripted model server for tests of faults and timing.
//
// In process, script it with SetResponses, ScriptPrompt or Respond. From another process, POST a
// Script to /script; GET /requests returns the chat requests so far.
package modeltest

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"
)

// Turn is one response of the model.
type Turn struct {
	Reasoning string `json:"reasoning"`
	Text      string `json:"text"`
	Calls     []Call `json:"calls"`
	// Finish defaults to tool_calls or stop.
	Finish string `json:"finish"`

	// ChunkSize is the number of characters in a chunk; zero splits after spaces.
	ChunkSize int `json:"chunk_size"`
	// WaitMS is the delay before the response, and GapMS the interval between chunks.
	WaitMS float64 `json:"wait_ms"`
	GapMS  float64 `json:"gap_ms"`
	// CallDelayMS is the time without data before the tool calls, which Ollama buffers.
	CallDelayMS float64 `json:"call_delay_ms"`
	// Barrier blocks the turn after its first chunk until ReleaseBarrier is called with it.
	Barrier string `json:"barrier"`
	// Fragments streams as llama.cpp does: reasoning_content, and arguments in fragments.
	Fragments bool `json:"fragments"`

	// Status and Error reject the request.
	Status int    `json:"status"`
	Error  string `json:"error"`
	// RetryAfter is the header of that response, and defaults to 0.
	RetryAfter string `json:"retry_after"`
	// StreamError ends the stream with an error in the form of the server's Flavor.
	StreamError string `json:"stream_error"`
	// Raw chunks are sent as they are, after the text.
	Raw []string `json:"raw"`
	// Drop closes the stream with no finish reason, and Hang never closes it.
	Drop bool `json:"drop"`
	Hang bool `json:"hang"`
	// PromptTokens defaults to a quarter of the request's bytes.
	PromptTokens int `json:"prompt_tokens"`
	CachedTokens int `json:"cached_tokens"`
}

// Call is a tool call of a Turn. An empty ID is generated; "-" sends none.
type Call struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

// TextResponse is a turn of plain text.
func TextResponse(text string) Turn { return Turn{Text: text} }

// ToolCallResponse is a turn with one tool call.
func ToolCallResponse(name, arguments string) Turn {
	return Turn{Calls: []Call{{Name: name, Arguments: arguments}}}
}

// Model is an installed model.
type Model struct {
	Name         string   `json:"name"`
	Capabilities []string `json:"capabilities"`
	Window       int      `json:"window"`
	// Unloaded keeps the model out of /api/ps until its first use.
	Unloaded bool `json:"unloaded"`
	// LoadBarrier blocks a request that loads the model until ReleaseBarrier is called with it.
	LoadBarrier string `json:"load_barrier"`
	GPU         bool   `json:"gpu"`
	Cloud       bool   `json:"cloud"`
	// Size defaults to 5.2 GB.
	Size int64 `json:"size"`
	// System, Template and Parameters are returned by /api/show. Parameters has a name and a value on each line.
	System     string `json:"system"`
	Template   string `json:"template"`
	Parameters string `json:"parameters"`
	// CopyOf names the model with the same weights that /api/ps lists instead of this one.
	CopyOf string `json:"copy_of"`
	// ExplicitWindow makes Ollama 0.40 report Window before the model is loaded.
	ExplicitWindow bool `json:"explicit_window"`
	// ThinkingLevels and DefaultThinkingLevel, booleans or strings, are reported by Ollama 0.40.
	ThinkingLevels       []any `json:"thinking_levels"`
	DefaultThinkingLevel any   `json:"default_thinking_level"`
}

// Script is the body of POST /script. Absent fields change nothing.
type Script struct {
	// Prompt and Turns are the arguments of ScriptPrompt.
	Prompt string  `json:"prompt"`
	Turns  []Turn  `json:"turns"`
	Models []Model `json:"models"`
	Flavor Flavor  `json:"flavor"`
	// Release names a barrier to release.
	Release string `json:"release"`
	// Down makes every Ollama route respond with 503.
	Down *bool `json:"down"`
}

// Request is a chat request that the model received.
type Request struct {
	Body         json.RawMessage `json:"body"`
	Conversation string          `json:"conversation"`
}

// Get reads a gjson path, such as "messages.0.content".
func (r Request) Get(path string) gjson.Result { return gjson.GetBytes(r.Body, path) }

// Tools returns the names of the offered tools.
func (r Request) Tools() (names []string) {
	for _, name := range r.Get("tools.#.function.name").Array() {
		names = append(names, name.Str)
	}
	return names
}

// Last returns the content of the last message.
func (r Request) Last() string {
	messages := r.Get("messages").Array()
	return messages[len(messages)-1].Get("content").String()
}

// countTurnsSince counts the assistant messages after the last user message that
// contains prompt, and returns that message's index, or -1.
func (r Request) countTurnsSince(prompt string) (turnCount, index int) {
	index = -1
	for i, message := range r.Get("messages").Array() {
		switch role := message.Get("role").Str; {
		case role == "user" && strings.Contains(message.Get("content").String(), prompt):
			turnCount, index = 0, i
		case role == "assistant":
			turnCount++
		}
	}
	return turnCount, index
}
