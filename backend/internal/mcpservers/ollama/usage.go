package ollama

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"studio/internal/chat"
	"studio/internal/identity"
	"studio/internal/mcpservers"
)

// usageStats has the fields of ask-ollama-mcp. Ollama does not count thinking tokens separately, and these tools use no fallback
// model, so those fields are zero.
type usageStats struct {
	TotalCalls          int                    `json:"totalCalls"`
	TotalInputTokens    int                    `json:"totalInputTokens"`
	TotalOutputTokens   int                    `json:"totalOutputTokens"`
	TotalCachedTokens   int                    `json:"totalCachedTokens"`
	TotalThinkingTokens int                    `json:"totalThinkingTokens"`
	TotalDurationMS     int64                  `json:"totalDurationMs"`
	FallbackCount       int                    `json:"fallbackCount"`
	ByProvider          map[string]usageTotals `json:"byProvider"`
	ByModel             map[string]usageTotals `json:"byModel"`
}

type usageTotals struct {
	Calls          int   `json:"calls"`
	InputTokens    int   `json:"inputTokens"`
	OutputTokens   int   `json:"outputTokens"`
	CachedTokens   int   `json:"cachedTokens"`
	ThinkingTokens int   `json:"thinkingTokens"`
	DurationMS     int64 `json:"durationMs"`
	FellBack       int   `json:"fellBack"`
}

func (t usageTotals) add(other usageTotals) usageTotals {
	t.Calls += other.Calls
	t.InputTokens += other.InputTokens
	t.OutputTokens += other.OutputTokens
	t.CachedTokens += other.CachedTokens
	t.DurationMS += other.DurationMS
	return t
}

type usageKey struct {
	userID int64
	model  string
}

// usageCounter counts the successful tool calls of this process, by user and model.
type usageCounter struct {
	mu     sync.Mutex
	totals map[usageKey]usageTotals
}

func (c *usageCounter) recordCall(ctx context.Context, model string, usage chat.Usage, duration time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.totals == nil {
		c.totals = map[usageKey]usageTotals{}
	}
	key := usageKey{identity.FromContext(ctx).ID, model}
	c.totals[key] = c.totals[key].add(usageTotals{
		Calls: 1, InputTokens: usage.PromptTokens, OutputTokens: usage.CompletionTokens, CachedTokens: usage.CachedTokens,
		DurationMS: duration.Milliseconds(),
	})
}

// getStats returns the usage of the user of ctx.
func (c *usageCounter) getStats(ctx context.Context) usageStats {
	c.mu.Lock()
	defer c.mu.Unlock()
	var sum usageTotals
	byModel, byProvider := map[string]usageTotals{}, map[string]usageTotals{}
	for key, totals := range c.totals {
		if key.userID == identity.FromContext(ctx).ID {
			sum = sum.add(totals)
			byModel[key.model], byProvider[providerName] = totals, sum
		}
	}
	return usageStats{
		TotalCalls: sum.Calls, TotalInputTokens: sum.InputTokens, TotalOutputTokens: sum.OutputTokens, TotalCachedTokens: sum.CachedTokens,
		TotalDurationMS: sum.DurationMS, ByProvider: byProvider, ByModel: byModel,
	}
}

func (s *Server) newUsageTool() server.ServerTool {
	tool := mcpservers.NewReadOnlyTool("get-usage-stats",
		"Get the calls, tokens and time used since this server started, in total and by model", emptySchema)
	mcp.WithOutputSchema[usageStats]()(&tool)
	return server.ServerTool{Tool: tool, Handler: mcpservers.NewHandler(func(ctx context.Context, _ struct{}) (*mcp.CallToolResult, error) {
		return mcp.NewToolResultStructuredOnly(s.usage.getStats(ctx)), nil
	})}
}

func (s *Server) newUsageResource() server.ServerResource {
	resource := mcp.NewResource("usage://current-session", "session-usage",
		mcp.WithResourceDescription("The result of get-usage-stats"), mcp.WithMIMEType("application/json"))
	readUsage := func(ctx context.Context, _ mcp.ReadResourceRequest) ([]mcp.ResourceContents, error) {
		text, err := json.Marshal(s.usage.getStats(ctx))
		return []mcp.ResourceContents{mcp.TextResourceContents{URI: resource.URI, MIMEType: resource.MIMEType, Text: string(text)}}, err
	}
	return server.ServerResource{Resource: resource, Handler: readUsage}
}
