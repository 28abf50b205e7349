package api

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"net/http"

	"github.com/gin-gonic/gin"

	"studio/internal/apperr"
	"studio/internal/config"
	"studio/internal/document"
)

// maxAttachmentBodyBytes is the body size limit for the base64 attachments of one message plus an ordinary body.
const maxAttachmentBodyBytes = document.MaxTotalBytes/3*4 + config.BodyLimit

type bodyLimitKey struct{}

// allowAttachments is the middleware of the routes whose JSON may contain files.
var allowAttachments = allowBodySize(maxAttachmentBodyBytes)

// allowBodySize returns a middleware that replaces config.BodyLimit for a route.
func allowBodySize(maxBytes int64) gin.HandlerFunc {
	return func(c *gin.Context) { c.Set(bodyLimitKey{}, maxBytes) }
}

// openBody returns the request body under the route's size limit. It rejects an excessive Content-Length before any byte is read.
// Errors other than io.EOF are *apperr.Error values.
func openBody(c *gin.Context) (io.Reader, error) {
	maxBytes := cmp.Or(c.GetInt64(bodyLimitKey{}), config.BodyLimit)
	if c.Request.ContentLength > maxBytes {
		return nil, newBodyTooLargeError(maxBytes)
	}
	return bodyReader{http.MaxBytesReader(c.Writer, c.Request.Body, maxBytes)}, nil
}

type bodyReader struct{ limited io.Reader }

func (r bodyReader) Read(buffer []byte) (int, error) {
	count, err := r.limited.Read(buffer)
	if err == nil || errors.Is(err, io.EOF) {
		return count, err
	}
	tooLarge, isTooLarge := errors.AsType[*http.MaxBytesError](err)
	if isTooLarge {
		return count, newBodyTooLargeError(tooLarge.Limit)
	}
	return count, apperr.New(apperr.Invalid, "incomplete_body", "The request body is incomplete (%v). Send it again.", err)
}

func newBodyTooLargeError(maxBytes int64) error {
	return apperr.New(apperr.TooLarge, "request_too_large", "The request body is over this route's limit of %d MiB.", maxBytes>>20)
}

// maxChunkBytes is the largest allocation for a part of a body of unknown length.
const maxChunkBytes = 1 << 20

// readBody returns the complete request body. A body of unknown length is read in chunks that are
// joined at its end, so that one which exceeds the limit allocates no more than the limit.
func readBody(c *gin.Context) ([]byte, error) {
	reader, err := openBody(c)
	if err != nil {
		return nil, err
	}
	var chunks [][]byte
	for size := max(c.Request.ContentLength, 0) + bytes.MinRead; ; size = min(2*size, maxChunkBytes) {
		chunk := make([]byte, size)
		count, err := io.ReadFull(reader, chunk)
		chunks = append(chunks, chunk[:count])
		switch {
		case err == nil:
		case !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF):
			return nil, err
		case len(chunks) == 1:
			return chunks[0], nil
		default:
			return bytes.Join(chunks, nil), nil
		}
	}
}
