package deploy

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/dns/dnsmessage"

	"studio/test/modeltest"
	"studio/test/studiotest"
)

// startFrontend runs the real nginx with the frontend's configuration and returns its URL.
func startFrontend(t *testing.T, backend, resolver string) string {
	address, root := findFreeAddress(t), t.TempDir()
	writeFile(t, filepath.Join(root, "index.html"), "<title>app")
	writeFile(t, filepath.Join(root, "assets/a-1.js"), "script")
	env := []string{"LISTEN=" + address, "APP_ROOT=" + root, "BACKEND=" + backend, "NGINX_LOCAL_RESOLVERS=" + resolver, "API_ORIGIN="}
	studiotest.StartProcess(t, env, getRepositoryPath("backend/test/deploy/nginx.sh"), getRepositoryPath("frontend/nginx.conf.template")).
		WaitForOutput(`nginx/\d`)
	return "http://" + address
}

func TestNginxProxiesTheBackend(t *testing.T) {
	t.Parallel()
	studio := studiotest.Start(t, studiotest.WithOnlyServers())
	url := startFrontend(t, strings.TrimPrefix(studio.URL, "http://"), findFreeAddress(t))

	t.Run("serves the app with the backend's policy", func(t *testing.T) {
		page := studiotest.Send(t, http.MethodGet, url+"/chat/1", nil)
		policy := studio.Do(http.MethodGet, "/", nil).Header.Get("Content-Security-Policy")
		assert.Equal(t, "<title>app", page.Body)
		assert.Equal(t, "no-cache", page.Header.Get("Cache-Control"))
		assert.Contains(t, page.Header.Get("Content-Security-Policy"), policy+";")
		asset := studiotest.Send(t, http.MethodGet, url+"/assets/a-1.js", nil)
		missing := studiotest.Send(t, http.MethodGet, url+"/assets/old.js", nil)
		assert.Contains(t, asset.Header.Get("Cache-Control"), "immutable")
		assert.Equal(t, http.StatusNotFound, missing.Status)
	})

	t.Run("passes on every route of the backend", func(t *testing.T) {
		paths := []string{
			"/v1/messages", "/v1/messages/count_tokens", "/api/chat", "/api/tags", "/api/version",
			"/v1/models", "/docs", "/redoc", "/openapi.json", "/mcp", "/metrics", "/.well-known/any",
		}
		for path := range studio.Do(http.MethodGet, "/openapi.json", nil).Get("paths").Map() {
			paths = append(paths, path)
		}
		for _, path := range paths {
			assert.NotEmpty(t, studiotest.Send(t, http.MethodOptions, url+path, nil).Header.Get("X-Request-Id"), path)
		}
	})

	t.Run("lets the backend check the browser's Host and Origin", func(t *testing.T) {
		for _, c := range []struct {
			header, value string
			status        int
		}{{"Origin", url, 200}, {"Origin", "http://other.example", 403}, {"Host", "other.example", 403}} {
			response := studiotest.Send(t, http.MethodPost, url+"/v1/chat/completions", newChatRequest("Hi", false), c.header, c.value)
			assert.Equal(t, c.status, response.Status, c.value)
		}
	})

	t.Run("does not buffer tokens", func(t *testing.T) {
		studio.Model.SetResponses(modeltest.Turn{Text: "first second", Barrier: "seen"})
		stream := studiotest.Open(t, http.MethodPost, url+"/v1/chat/completions", newChatRequest("Hi", true))
		defer stream.Body.Close()
		var got strings.Builder
		for lines := bufio.NewScanner(stream.Body); lines.Scan(); {
			got.WriteString(lines.Text())
			if strings.Contains(lines.Text(), `"first`) {
				studio.Model.ReleaseBarrier("seen")
			}
		}
		assert.Contains(t, got.String(), "second")
	})

	t.Run("has the backend's body limit", func(t *testing.T) {
		within := studiotest.Send(t, http.MethodPost, url+"/v1/chat/completions",
			`{"messages":[{"role":"user","content":"Hi"}]}`+strings.Repeat(" ", 2<<20))
		beyond := studiotest.Send(t, http.MethodPost, url+"/v1/embeddings", strings.Repeat(" ", 32<<20+1))
		assert.Equal(t, http.StatusOK, within.Status)
		assert.Equal(t, http.StatusRequestEntityTooLarge, beyond.Status)
		assert.Equal(t, "request_too_large", beyond.Get("error.code").Str)
	})
}

func TestNginxPassesALargeUpload(t *testing.T) {
	t.Parallel()
	backend := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		size, _ := io.Copy(io.Discard, r.Body)
		fmt.Fprint(w, size)
	}))
	t.Cleanup(backend.Close)
	url, body := startFrontend(t, backend.Listener.Addr().String(), findFreeAddress(t)), strings.Repeat(" ", 100<<20)
	assert.Equal(t, "104857600", studiotest.Send(t, http.MethodPost, url+"/api/v1/uploads?name=a.pdf", body).Body)
}

func TestNginxFindsABackendThatRestartedAtAnotherAddress(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has a second loopback address by default")
	}
	var lastByte atomic.Uint32
	lastByte.Store(2)
	studio := studiotest.Start(t, studiotest.WithOnlyServers())
	_, port, _ := net.SplitHostPort(strings.TrimPrefix(studio.URL, "http://"))
	old := &http.Server{Handler: http.NotFoundHandler()}
	go func(listener net.Listener) { _ = old.Serve(listener) }(openListener(t, "127.0.0.2:"+port))
	url := startFrontend(t, "backend:"+port, serveDNS(t, &lastByte))
	health := func() studiotest.Response { return studiotest.Send(t, http.MethodGet, url+"/health", nil) }

	before := health()
	require.NoError(t, old.Close())
	between := health()
	assert.Equal(t, http.StatusNotFound, before.Status)
	assert.Equal(t, "backend_unreachable", between.Get("error.code").Str)
	lastByte.Store(1)
	studiotest.WaitUntil(t, "nginx to look the name up again", func() bool { return health().Status == http.StatusOK })
}

// serveDNS replaces Docker's resolver, and resolves every name to 127.0.0.lastByte.
func serveDNS(t *testing.T, lastByte *atomic.Uint32) string {
	socket, err := new(net.ListenConfig).ListenPacket(t.Context(), "udp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = socket.Close() })
	go func() {
		for buffer := make([]byte, 512); ; {
			var message dnsmessage.Message
			size, sender, err := socket.ReadFrom(buffer)
			if err != nil || message.Unpack(buffer[:size]) != nil {
				return
			}
			message.Response = true
			message.Answers = []dnsmessage.Resource{{
				Header: dnsmessage.ResourceHeader{Name: message.Questions[0].Name, Class: dnsmessage.ClassINET, TTL: 600},
				Body:   &dnsmessage.AResource{A: [4]byte{127, 0, 0, byte(lastByte.Load())}},
			}}
			answer, _ := message.Pack()
			_, _ = socket.WriteTo(answer, sender)
		}
	}()
	return socket.LocalAddr().String()
}
