package fetch

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"golang.org/x/net/html"

	"studio/internal/document"
	"studio/internal/document/htmltext"
	"studio/internal/textfile"
)

const (
	// maxStubBytes is the maximum text size of a stub: a page that is a placeholder for a redirect or a script.
	maxStubBytes = 300
	// maxStubDelaySeconds is the maximum refresh delay that is followed for a stub. For other pages, the maximum is 1 second.
	maxStubDelaySeconds = 30
	// minApplicationBytes is the minimum size of an inline script that is assumed to render the page.
	minApplicationBytes = 2000

	noTextNotice     = "[The page has no text. It may need JavaScript, which Fetch does not run.]"
	javaScriptNotice = "\n\n[This is all the text in the HTML. The page probably loads its content with JavaScript, which Fetch does not run.]"
)

// readPage downloads pageURL, follows HTTP and refresh redirects, and returns its text. If raw is set, HTML is not converted.
func (f *fetcher) readPage(ctx context.Context, pageURL *url.URL, raw bool) (string, error) {
	downloadCtx, cancel := context.WithTimeoutCause(ctx, downloadTimeout, errTimeout)
	defer cancel()
	redirectCount := 0
	for {
		response, err := f.downloadPage(downloadCtx, pageURL, &redirectCount)
		if err != nil {
			return "", err
		}
		if raw || !response.isHTML() {
			text, err := response.convertToText(ctx)
			return cmp.Or(text, "[The response is empty.]"), err
		}
		text, refreshURL, err := response.convertHTML()
		if err != nil || refreshURL == nil {
			return text, err
		}
		redirectCount++
		if redirectCount > maxRedirects {
			return "", errTooManyRedirects
		}
		pageURL = refreshURL
	}
}

// convertToText decodes a text response, and converts a PDF or office document.
func (r response) convertToText(ctx context.Context) (string, error) {
	if !r.isText() {
		converted, err := document.Convert(ctx, r.toFile(), document.Options{})
		return converted.Text, err
	}
	text, _ := textfile.DecodeAny(r.body, r.header.Get("Content-Type"))
	return text, nil
}

// convertHTML returns the page as Markdown, or the URL to which it redirects by a refresh.
func (r response) convertHTML() (text string, refreshURL *url.URL, err error) {
	source, _ := textfile.DecodeAny(r.body, r.header.Get("Content-Type"))
	text, err = htmltext.Convert(source, htmltext.Options{BaseURL: r.url, MainContent: true})
	if err != nil {
		return "", nil, err
	}
	isStub := len(text) <= maxStubBytes
	signals := scanHTML(source)
	delay, target := parseRefresh(cmp.Or(r.header.Get("Refresh"), signals.refresh))
	if target != "" && (delay <= 1 || isStub && delay <= maxStubDelaySeconds) {
		refreshURL, err = r.resolveRefreshURL(target)
	}
	switch {
	case text == "":
		text = noTextNotice
	case isStub && signals.hasApplicationScript:
		text += javaScriptNotice
	}
	return text, refreshURL, err
}

// resolveRefreshURL returns nil if target is the page itself.
func (r response) resolveRefreshURL(target string) (*url.URL, error) {
	resolved, err := r.url.Parse(target)
	if err != nil || resolved.Scheme != "http" && resolved.Scheme != "https" {
		return nil, fmt.Errorf("the page redirects to %.200q, which is not an http or https URL", target)
	}
	resolved.Fragment, resolved.RawFragment = "", ""
	if resolved.String() == r.url.String() {
		resolved = nil
	}
	return resolved, nil
}

// htmlSignals indicate that a page redirects or is rendered by JavaScript.
type htmlSignals struct {
	// refresh is the content of the first meta refresh element outside noscript.
	refresh              string
	hasApplicationScript bool
}

func scanHTML(source string) htmlSignals {
	var signals htmlSignals
	tokenizer := html.NewTokenizer(strings.NewReader(source))
	for tokenType := tokenizer.Next(); tokenType != html.ErrorToken; tokenType = tokenizer.Next() {
		if tokenType != html.StartTagToken && tokenType != html.SelfClosingTagToken {
			continue
		}
		switch name, _ := tokenizer.TagName(); string(name) {
		case "meta":
			attributes := readAttributes(tokenizer)
			if strings.EqualFold(attributes["http-equiv"], "refresh") {
				signals.refresh = cmp.Or(signals.refresh, attributes["content"])
			}
		case "script":
			isExternal := readAttributes(tokenizer)["src"] != ""
			tokenizer.Next()
			signals.hasApplicationScript = signals.hasApplicationScript || isExternal || len(tokenizer.Raw()) >= minApplicationBytes
		case "noscript":
			signals.hasApplicationScript = true
		}
	}
	return signals
}

func readAttributes(tokenizer *html.Tokenizer) map[string]string {
	attributes := map[string]string{}
	for {
		key, value, hasMore := tokenizer.TagAttr()
		attributes[string(key)] = string(value)
		if !hasMore {
			return attributes
		}
	}
}

// parseRefresh parses a value such as "5; url='/next'". The target is empty if the value has none or is invalid.
func parseRefresh(value string) (delaySeconds float64, target string) {
	value = strings.TrimSpace(value)
	remainder := strings.TrimLeft(value, "0123456789.")
	delaySeconds, err := strconv.ParseFloat(value[:len(value)-len(remainder)], 64)
	if err != nil {
		return 0, ""
	}
	target = strings.TrimLeft(remainder, ";, \t")
	key, afterKey, found := strings.Cut(target, "=")
	if found && strings.EqualFold(strings.TrimSpace(key), "url") {
		target = afterKey
	}
	return delaySeconds, strings.Trim(target, "'\" \t")
}
