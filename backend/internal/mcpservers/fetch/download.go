package fetch

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"studio/internal/document"
	"studio/internal/document/htmltext"
	"studio/internal/textfile"
)

const (
	maxTextBytes    = 10 << 20
	maxRedirects    = 10
	downloadTimeout = 30 * time.Second
	// sniffBytes is the length of the body prefix from which the media type is detected.
	sniffBytes = 1024
	// maxErrorBodyBytes limits the bytes read from an error response, and maxErrorCharacters the text that is reported.
	maxErrorBodyBytes  = 256 << 10
	maxErrorCharacters = 600
)

var (
	errTooManyRedirects = fmt.Errorf("stopped after %d redirects", maxRedirects)
	errTimeout          = fmt.Errorf("the download did not complete within %s", downloadTimeout)
)

// response is a downloaded HTTP response.
type response struct {
	// url is the URL after all HTTP redirects, which is the base of relative links.
	url    *url.URL
	header http.Header
	body   []byte
}

func (r response) toFile() document.File {
	return document.File{Name: r.url.Redacted(), Data: r.body, ContentType: r.header.Get("Content-Type")}
}

func (r response) isText() bool {
	mediaType := document.DetectType(r.toFile())
	return mediaType == document.TextType || mediaType == document.HTMLType
}

// isHTML uses the Content-Type header, and the body only if the header is absent or generic.
func (r response) isHTML() bool {
	contentType := strings.ToLower(r.header.Get("Content-Type"))
	if contentType == "" || strings.HasPrefix(contentType, "application/octet-stream") {
		contentType = http.DetectContentType(r.body)
	}
	return (strings.HasPrefix(contentType, document.HTMLType) || strings.HasPrefix(contentType, "application/xhtml+xml")) && r.isText()
}

// downloadPage checks robots.txt for pageURL and each HTTP redirect, and adds the redirects to redirectCount.
func (f *fetcher) downloadPage(ctx context.Context, pageURL *url.URL, redirectCount *int) (response, error) {
	if err := f.checkRobots(ctx, pageURL); err != nil {
		return response{}, err
	}
	resp, err := f.sendRequest(ctx, pageURL, func(req *http.Request, _ []*http.Request) error {
		*redirectCount++
		if *redirectCount > maxRedirects {
			return errTooManyRedirects
		}
		return f.checkRobots(ctx, req.URL)
	})
	if err != nil {
		return response{}, err
	}
	defer resp.Body.Close()
	if resp.StatusCode >= http.StatusBadRequest {
		return response{}, errors.New(describeErrorResponse(resp))
	}
	return readResponse(resp)
}

// readResponse rejects an unsupported type or size before it reads the body. The limit applies after decompression.
func readResponse(resp *http.Response) (response, error) {
	reader := bufio.NewReader(resp.Body)
	prefix, err := reader.Peek(sniffBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return response{}, err
	}
	result := response{resp.Request.URL, resp.Header, prefix}
	maxBytes := int64(maxTextBytes)
	if !result.isText() {
		// A ZIP archive can be an Office document, which is detectable only from the central directory at its end.
		mediaType := document.DetectType(result.toFile())
		if !document.IsDocumentType(mediaType) && mediaType != "application/zip" {
			return response{}, fmt.Errorf("the response has type %s (Content-Type %.100q), and Fetch reads only text and documents",
				mediaType, resp.Header.Get("Content-Type"))
		}
		maxBytes = document.MaxFileBytes
	}
	errTooLarge := fmt.Errorf("the response exceeds the limit of %d MiB", maxBytes>>20)
	if resp.ContentLength > maxBytes {
		return response{}, errTooLarge
	}
	var body bytes.Buffer
	body.Grow(max(0, int(resp.ContentLength)) + bytes.MinRead)
	size, err := body.ReadFrom(io.LimitReader(reader, maxBytes+1))
	if size > maxBytes {
		return response{}, errTooLarge
	}
	result.body = body.Bytes()
	return result, err
}

// describeErrorResponse returns the status, the Retry-After header and the start of the body's text.
func describeErrorResponse(resp *http.Response) string {
	description := fmt.Sprintf("status %d %s", resp.StatusCode, http.StatusText(resp.StatusCode))
	retryAfter := resp.Header.Get("Retry-After")
	if retryAfter != "" {
		description += fmt.Sprintf(" (Retry-After: %.40s)", retryAfter)
	}
	body, _ := io.ReadAll(io.LimitReader(resp.Body, maxErrorBodyBytes)) // A partial body is still informative.
	result := response{resp.Request.URL, resp.Header, body}
	if !result.isText() {
		return description
	}
	text, _ := textfile.DecodeAny(body, resp.Header.Get("Content-Type"))
	if result.isHTML() {
		text, _ = htmltext.Convert(text, htmltext.Options{MainContent: true}) // If conversion fails, only the status is reported.
	}
	text = strings.Join(strings.Fields(text), " ")
	if text == "" {
		return description
	}
	return fmt.Sprintf("%s: %.*s", description, maxErrorCharacters, text)
}

type redirectPolicy = func(req *http.Request, via []*http.Request) error

func (f *fetcher) sendRequest(ctx context.Context, target *url.URL, checkRedirect redirectPolicy) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil)
	if err != nil {
		return nil, err
	}
	req.Header.Set("User-Agent", f.UserAgent)
	req.Header.Set("Accept", "*/*")
	resp, err := (&http.Client{Transport: f.transport, CheckRedirect: checkRedirect}).Do(req)
	// The wrapping errors only repeat the URL, which the caller adds.
	if privateErr, ok := errors.AsType[privateAddressError](err); ok {
		return nil, privateErr
	}
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		return nil, urlErr.Err
	}
	return resp, err
}
