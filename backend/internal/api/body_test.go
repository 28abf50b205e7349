package api

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/gin-gonic/gin"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"studio/internal/apperr"
)

// readUnsizedBody calls readBody for a request without Content-Length.
func readUnsizedBody(tb testing.TB, body io.Reader, maxBytes int64) ([]byte, error) {
	c := &gin.Context{Request: httptest.NewRequestWithContext(tb.Context(), http.MethodPost, "/", io.NopCloser(body))}
	allowBodySize(maxBytes)(c)
	return readBody(c)
}

func TestReadBodyJoinsTheChunksOfAnUnsizedBody(t *testing.T) {
	const maxBytes = 3 * maxChunkBytes
	text := strings.Repeat("0123456", maxBytes)
	for _, size := range []int{0, 1, 511, 512, 513, 1536, maxBytes} {
		body, err := readUnsizedBody(t, strings.NewReader(text[:size]), maxBytes)
		require.NoError(t, err)
		assert.Zero(t, strings.Compare(text[:size], string(body)), "a body of %d bytes", size)
	}
	_, err := readUnsizedBody(t, strings.NewReader(text), maxBytes)
	assert.True(t, apperr.Has(err, "request_too_large"), err)
	_, err = readUnsizedBody(t, io.MultiReader(strings.NewReader(text[:512]), iotest.ErrReader(io.ErrUnexpectedEOF)), maxBytes)
	assert.True(t, apperr.Has(err, "incomplete_body"), err)
}

type endlessReader struct{}

func (endlessReader) Read(buffer []byte) (int, error) { return len(buffer), nil }

// BenchmarkEndlessBody reports the memory that a chat request allocates before it is rejected.
func BenchmarkEndlessBody(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		_, err := readUnsizedBody(b, endlessReader{}, maxAttachmentBodyBytes)
		require.Error(b, err)
	}
	b.ReportMetric(maxAttachmentBodyBytes, "limit-B")
}
