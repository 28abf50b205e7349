// Package fetch is the Fetch MCP server. It returns a web page as Markdown or an
// online document as text, and does not connect to private network addresses.
package fetch

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"studio/internal/chat"
	"studio/internal/mcpservers"
)

// QuestionMetaKey is the _meta field of a tool call that contains the user's question, which is the default query.
const QuestionMetaKey = "studio/question"

const (
	defaultMaxLength = 5000
	// cacheTTL is the expiry time of a cached page or robots.txt file.
	cacheTTL       = 10 * time.Minute
	maxCachedPages = 4
	maxCachedSites = 128
)

const schema = `{"type":"object","required":["url"],"properties":{
	"url":{"type":"string"},
	"query":{"type":"string","description":"Words to find in a long page"},
	"max_length":{"type":"integer","minimum":1,"maximum":999999,"default":5000},
	"start_index":{"type":"integer","minimum":0},
	"raw":{"type":"boolean","description":"HTML source"}}}`

// Options are the settings of the server. The zero value is safe.
type Options struct {
	// AllowHosts lists the hosts, with or without a port, that may have a private address.
	AllowHosts   []string
	IgnoreRobots bool
	UserAgent    string
	// Proxy overrides the proxy settings of the environment.
	Proxy *url.URL
}

type fetcher struct {
	Options
	transport   http.RoundTripper
	pageCache   *lru.Cache[pageKey, cacheEntry[string]]
	robotsCache *lru.Cache[string, cacheEntry[robotsRules]]
}

type pageKey struct {
	url string
	raw bool
}

type cacheEntry[T any] struct {
	value    T
	storedAt time.Time
}

func (e cacheEntry[T]) isExpired() bool { return time.Since(e.storedAt) >= cacheTTL }

// New returns the server.
func New(version string, options Options) *server.MCPServer {
	options.UserAgent = cmp.Or(options.UserAgent, "ModelContextProtocol/1.0 (Autonomous; MCP Ollama Studio)")
	f := &fetcher{Options: options, transport: newGuardedTransport(options)}
	f.pageCache, _ = lru.New[pageKey, cacheEntry[string]](maxCachedPages) // New fails only for a size below 1.
	f.robotsCache, _ = lru.New[string, cacheEntry[robotsRules]](maxCachedSites)

	tool := mcpservers.NewReadOnlyTool("fetch", "Read the web page at a known URL", schema)
	tool.Annotations.OpenWorldHint = new(true)
	s := mcpservers.New("studio-fetch", version)
	s.AddTool(tool, mcpservers.NewHandler(f.handleFetch))
	return s
}

type arguments struct {
	URL        string `json:"url"`
	Query      string `json:"query"`
	MaxLength  int    `json:"max_length"`
	StartIndex int    `json:"start_index"`
	Raw        bool   `json:"raw"`
}

func (f *fetcher) handleFetch(ctx context.Context, arguments arguments) (*mcp.CallToolResult, error) {
	pageURL, err := parseURL(arguments.URL)
	if err != nil {
		return nil, err
	}
	// A request with a start offset uses the cached page, so that offsets are consistent across calls.
	key := pageKey{pageURL.String(), arguments.Raw}
	entry, _ := f.pageCache.Get(key)
	if arguments.StartIndex == 0 || entry.isExpired() {
		text, err := f.readPage(ctx, pageURL, arguments.Raw)
		if err != nil {
			return nil, fmt.Errorf("cannot fetch %s: %w", pageURL.Redacted(), err)
		}
		entry = cacheEntry[string]{text, time.Now()}
		f.pageCache.Add(key, entry)
	}
	arguments.MaxLength = cmp.Or(arguments.MaxLength, defaultMaxLength)
	question, _ := mcpservers.GetMeta(ctx, QuestionMetaKey).(string)
	text, sources, err := selectContent(chat.Attachment{Name: pageURL.Redacted(), Text: entry.value}, arguments, question)
	if err != nil {
		return nil, err
	}
	return mcpservers.NewResultWithSources("Contents of "+pageURL.Redacted()+":\n"+text, sources), nil
}

// parseURL accepts an http or https URL, and assumes https if text has no scheme.
func parseURL(text string) (*url.URL, error) {
	text = strings.TrimSpace(text)
	absolute := text
	if _, afterScheme, _ := strings.Cut(text, ":"); !strings.HasPrefix(afterScheme, "//") {
		absolute = "https://" + text
	}
	parsed, err := url.Parse(absolute)
	if err != nil || parsed.Hostname() == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return nil, fmt.Errorf("%.200q is not an http or https URL", text)
	}
	// A fragment requires no approval, so it must not reach the Referer header of a redirect.
	parsed.Fragment, parsed.RawFragment = "", ""
	return parsed, nil
}
