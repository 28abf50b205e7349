// Package agent is the one loop between a model and its tools. It yields typed
// events and does not depend on HTTP, storage or a wire format.
package agent

import (
	"context"
	"crypto/rand"
	"hash/maphash"
	"iter"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"studio/internal/chat"
	"studio/internal/event"
	"studio/internal/identity"
	"studio/internal/llm"
	"studio/internal/mcphost"
)

// ChatModel is the interface to a model server's client.
type ChatModel interface {
	GetProfile(ctx context.Context, model string) llm.ModelProfile
	// LoadModel loads model into memory, which can reveal its context window.
	LoadModel(ctx context.Context, model string) llm.ModelProfile
	EncodeRequest(ctx context.Context, request llm.ChatRequest) (llm.EncodedRequest, error)
	StreamChat(ctx context.Context, request llm.EncodedRequest) (llm.Stream, error)
}

// Options contains the defaults of an Agent.
type Options struct {
	Model string
	// Temperature is nil to use the model's own value.
	Temperature *float64
	// Baseline selects a plain tool loop without repairs or context management, for evaluation.
	Baseline bool
	// ResolveRequest, if set, rewrites each request before its run or preload begins.
	ResolveRequest func(context.Context, Request) (Request, error)
	// AllowCloudModels sends local data and local tools to cloud models without approval.
	AllowCloudModels bool
	// FallbackModel, if set, continues a run that Model fails to complete in guided mode.
	FallbackModel string
	// Embed, if set, returns one vector per text for tool selection. An error selects by keywords alone.
	Embed func(ctx context.Context, texts []string) ([][]float32, error)
	// Now replaces time.Now for the date in the prompt.
	Now func() time.Time
	// ModelStats, if set, is shared with other agents that use the same model server.
	ModelStats *ModelStats
	// MaxRuns limits the concurrent runs. Zero means no limit.
	MaxRuns int
	// Observe receives every event of every run, on that run's goroutine.
	Observe func(*event.Event)
}

// Agent executes requests. It is safe for concurrent use.
type Agent struct {
	model     ChatModel
	host      *mcphost.Manager
	options   Options
	pipeline  *pipeline
	limiter   *runLimiter
	preloader preloader

	registries *lru.Cache[registryKey, *toolRegistry]
	schemas    *schemaCache
	// listings keeps the directory listing of a conversation constant, by affinity key.
	listings *lru.Cache[string, directoryListing]
	// answerScopes maps the hash of a recent answer to the widest data scope that its run had read.
	answerScopes *lru.Cache[uint64, chat.DataScope]
	// modelsWithoutInlineTools contains the models that have failed to call a tool that is defined in a message.
	modelsWithoutInlineTools *lru.Cache[string, struct{}]
}

// New returns an Agent. host may be nil if no request uses MCP servers.
func New(model ChatModel, host *mcphost.Manager, options Options) *Agent {
	if options.Now == nil {
		options.Now = time.Now
	}
	if options.ModelStats == nil {
		options.ModelStats = NewModelStats("")
	}
	a := &Agent{
		model: model, host: host, options: options, pipeline: &studioPipeline, limiter: newRunLimiter(options.MaxRuns),
		registries:   newCache[registryKey, *toolRegistry](16),
		schemas:      &schemaCache{newCache[string, *schema](2048)},
		listings:     newCache[string, directoryListing](256),
		answerScopes: newCache[uint64, chat.DataScope](16384),

		modelsWithoutInlineTools: newCache[string, struct{}](64),
	}
	if options.Baseline {
		a.pipeline = &baselinePipeline
	}
	return a
}

// Run yields the events of one run on the caller's goroutine. Leaving the loop
// or cancelling ctx stops the model and the tools.
func (a *Agent) Run(ctx context.Context, request Request) iter.Seq[*event.Event] {
	return a.start(ctx, request, a.pipeline)
}

// Complete yields the events of one round that sends request.Messages unchanged, with no tools and no recovery. It
// rejects a prompt that exceeds the context window.
func (a *Agent) Complete(ctx context.Context, request Request) iter.Seq[*event.Event] {
	request.ToolChoice = ToolChoice{Mode: ChoiceNone}
	request.Servers, request.Mode = []string{}, ModeCompletion
	return a.start(ctx, request, &passthroughPipeline)
}

func (a *Agent) start(ctx context.Context, request Request, stages *pipeline) iter.Seq[*event.Event] {
	return func(yield func(*event.Event) bool) {
		r := newRun(ctx, a, stages, &emitter{yield: yield, observe: a.options.Observe})
		defer r.cleanUp()
		r.finish(r.execute(request))
	}
}

// RunCounts returns the number of running and of queued runs.
func (a *Agent) RunCounts() (running, waiting int) { return a.limiter.getCounts() }

// CheckCapacity returns the error with which a run of the user of ctx would be rejected now, or nil.
func (a *Agent) CheckCapacity(ctx context.Context) error {
	return a.limiter.checkQueueLength(identity.FromContext(ctx).ID)
}

func newCache[K comparable, V any](size int) *lru.Cache[K, V] {
	cache, _ := lru.New[K, V](size) // fails only for a size below 1
	return cache
}

var hashSeed = maphash.MakeSeed()

// hashStrings returns a hash that is valid within this process.
func hashStrings(parts ...string) uint64 {
	var hash maphash.Hash
	hash.SetSeed(hashSeed)
	for _, part := range parts {
		hash.WriteString(part)
		hash.WriteByte(0)
	}
	return hash.Sum64()
}

// newID returns a random, unpredictable id.
func newID(prefix string) string { return prefix + rand.Text() }
