// Package search is the Search MCP server. It searches the web through SearXNG or a hosted search API.
package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
	"github.com/tidwall/gjson"

	"studio/internal/mcpservers"
)

const (
	requestTimeout   = 20 * time.Second
	maxResponseBytes = 10 << 20
)

const schema = `{"type":"object","required":["query"],"properties":{"query":{"type":"string","minLength":1,"maxLength":400}}}`

// Options are the settings of the server.
type Options struct {
	// Provider is SEARCH_PROVIDER. If it is empty, the provider is SearXNG.
	Provider string
	// URL is SEARCH_URL, the base URL of a SearXNG instance. Hosted providers ignore it.
	URL string
	// APIKey is SEARCH_API_KEY, which hosted providers require.
	APIKey string
	// Transport overrides http.DefaultTransport.
	Transport http.RoundTripper
}

// Validate returns an error that names the setting that is missing or invalid.
func (o Options) Validate() error {
	_, err := o.resolveProvider()
	return err
}

// resolveProvider returns the configured provider with its endpoint.
func (o Options) resolveProvider() (provider, error) {
	const choices = "set SEARCH_URL to the URL of a SearXNG, or SEARCH_PROVIDER (brave, ollama or tavily) and SEARCH_API_KEY"
	name := cmp.Or(strings.ToLower(o.Provider), searxngName)
	index := slices.IndexFunc(providers, func(p provider) bool { return p.name == name })
	switch {
	case index < 0:
		return provider{}, fmt.Errorf("unknown SEARCH_PROVIDER %q; %s", o.Provider, choices)
	case name != searxngName && o.APIKey == "":
		return provider{}, fmt.Errorf("SEARCH_PROVIDER=%s requires SEARCH_API_KEY", name)
	case name != searxngName:
		return providers[index], nil
	case o.URL == "":
		return provider{}, errors.New("web search is not configured; " + choices)
	}
	baseURL, err := url.Parse(o.URL)
	if err != nil || !isWebURL(baseURL) {
		return provider{}, errors.New("SEARCH_URL must be an http or https URL, such as http://localhost:8080")
	}
	baseURL.Path = strings.TrimSuffix(strings.TrimRight(baseURL.Path, "/"), "/search") + "/search"
	searxng := providers[index]
	searxng.endpoint = baseURL.String()
	return searxng, nil
}

func isWebURL(parsed *url.URL) bool {
	return (parsed.Scheme == "http" || parsed.Scheme == "https") && parsed.Host != ""
}

// New returns the server. If options are invalid, each tool call returns the error of Validate.
func New(version string, options Options) *server.MCPServer {
	tool := mcpservers.NewReadOnlyTool("web_search", "Search the web. Returns titles, URLs and snippets", schema)
	tool.Annotations.OpenWorldHint = new(true)
	s := mcpservers.New("studio-search", version)
	s.AddTool(tool, mcpservers.NewHandler(options.handleSearch))
	return s
}

type arguments struct {
	Query string `json:"query"`
}

func (o Options) handleSearch(ctx context.Context, arguments arguments) (*mcp.CallToolResult, error) {
	selected, err := o.resolveProvider()
	if err != nil {
		return nil, err
	}
	body, err := o.sendQuery(ctx, selected, arguments.Query)
	if err != nil {
		message := err.Error()
		if o.APIKey != "" {
			message = strings.ReplaceAll(message, o.APIKey, "[SEARCH_API_KEY]")
		}
		return nil, fmt.Errorf("the search with %s failed: %.400s", selected.name, message)
	}
	sources := extractResults(body.Get(selected.resultsPath).Array(), selected.snippetField, arguments.Query)
	failedEngines := body.Get("unresponsive_engines")
	if len(sources) == 0 && len(failedEngines.Array()) > 0 {
		return nil, fmt.Errorf("the search returned nothing, and these SearXNG engines failed: %.400s", failedEngines.Raw)
	}
	return mcpservers.NewResultWithSources(formatResults(sources), sources), nil
}

func (o Options) sendQuery(ctx context.Context, selected provider, query string) (gjson.Result, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, requestTimeout, fmt.Errorf("no response within %s", requestTimeout))
	defer cancel()
	req, err := selected.newRequest(ctx, selected.endpoint, query, o.APIKey)
	if err != nil {
		return gjson.Result{}, err
	}
	req.Header.Set("Accept", "application/json")
	client := http.Client{Transport: o.Transport}
	if selected.name != searxngName {
		// net/http would forward a custom API key header to the host of a redirect.
		client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	}
	resp, err := client.Do(req)
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		// The URL of the wrapping error can contain credentials.
		err = urlErr.Err
	}
	if err != nil {
		return gjson.Result{}, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxResponseBytes))
	switch {
	case err != nil:
		return gjson.Result{}, err
	case resp.StatusCode != http.StatusOK:
		return gjson.Result{}, errors.New(describeStatus(selected, resp.StatusCode, body))
	case !gjson.ValidBytes(body):
		return gjson.Result{}, fmt.Errorf("the response is not JSON (Content-Type %q)", resp.Header.Get("Content-Type"))
	}
	return gjson.ParseBytes(body), nil
}

// describeStatus returns the status, the setting that can correct it, and the provider's own message.
func describeStatus(selected provider, status int, body []byte) string {
	description := fmt.Sprintf("status %d %s", status, http.StatusText(status))
	switch {
	case selected.name == searxngName && status == http.StatusForbidden:
		description += "; add json to search.formats in SearXNG's settings.yml"
	case selected.name == searxngName && status == http.StatusTooManyRequests:
		description += "; set server.limiter to false in SearXNG's settings.yml"
	case selected.name == searxngName:
		description += "; check SEARCH_URL"
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		description += "; check SEARCH_API_KEY"
	}
	for _, message := range gjson.GetManyBytes(body, "error.detail", "detail.error", "detail", "error", "message") {
		if message.Str != "" {
			return description + ": " + message.Str
		}
	}
	return description
}
