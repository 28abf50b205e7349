//go:build linux

package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"
	"sync"
	"sync/atomic"

	"github.com/tidwall/gjson"
)

// modelUsage contains the model's usage counts.
type modelUsage struct {
	roundCount, promptTokens, generatedTokens int
	// err is set if a system did not pass the temperature and the token limit to the model, or did not disable thinking.
	err error
}

func (u *modelUsage) add(other modelUsage) {
	u.roundCount += other.roundCount
	u.promptTokens += other.promptTokens
	u.generatedTokens += other.generatedTokens
	u.err = cmp.Or(u.err, other.err)
}

// usageRecorder is a reverse proxy for Ollama that counts tokens in the same way for every system.
type usageRecorder struct {
	proxy     *httputil.ReverseProxy
	maxTokens int
	// usesScriptedModel bypasses Ollama, for warm-up requests.
	usesScriptedModel atomic.Bool
	// pendingRequests counts the requests whose usage is not yet added.
	pendingRequests sync.WaitGroup
	mutex           sync.Mutex
	usage           modelUsage
}

func newUsageRecorder(ollamaURL *url.URL, maxTokens int) *usageRecorder {
	proxy := &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(ollamaURL) }, FlushInterval: -1}
	return &usageRecorder{proxy: proxy, maxTokens: maxTokens}
}

func (r *usageRecorder) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	format, isChat := streamFormats[request.URL.Path]
	if !isChat {
		r.proxy.ServeHTTP(w, request)
		return
	}
	if r.usesScriptedModel.Load() {
		format.newHandler(decideTurn).ServeHTTP(w, request)
		return
	}
	r.pendingRequests.Add(1)
	defer r.pendingRequests.Done()
	body, _ := io.ReadAll(request.Body)
	request.Body = io.NopCloser(bytes.NewReader(body))
	writer := &recordingWriter{ResponseWriter: w}
	defer func() { r.addRound(gjson.ParseBytes(body), writer.body.Bytes()) }() // The proxy panics if the client disconnects.
	r.proxy.ServeHTTP(writer, request)
}

// getFirstExistingField returns the first of two fields that exists in value.
func getFirstExistingField(value gjson.Result, openAIPath, ollamaPath string) gjson.Result {
	return value.Get("[" + openAIPath + "," + ollamaPath + "]").Get("0")
}

func (r *usageRecorder) addRound(request gjson.Result, response []byte) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.usage.roundCount++
	temperature := getFirstExistingField(request, "temperature", "options.temperature")
	tokenLimit := getFirstExistingField(request, "max_tokens", "options.num_predict")
	if !temperature.Exists() || temperature.Float() != 0 || tokenLimit.Int() < 1 || tokenLimit.Int() > int64(r.maxTokens) {
		r.usage.err = cmp.Or(r.usage.err,
			fmt.Errorf("the model received temperature %q and token limit %q, expected 0 and at most %d", temperature, tokenLimit, r.maxTokens))
	}
	for frame := range parseFrames(response) {
		if cmp.Or(frame.Get("choices.0.delta.reasoning").Str, frame.Get("message.thinking").Str) != "" {
			r.usage.err = cmp.Or(r.usage.err, errors.New("the model generated thinking tokens, expected none"))
		}
		r.usage.promptTokens += int(getFirstExistingField(frame, "usage.prompt_tokens", "prompt_eval_count").Int())
		r.usage.generatedTokens += int(getFirstExistingField(frame, "usage.completion_tokens", "eval_count").Int())
	}
}

// readAndResetUsage returns the usage since its previous call.
func (r *usageRecorder) readAndResetUsage() modelUsage {
	r.pendingRequests.Wait()
	r.mutex.Lock()
	defer r.mutex.Unlock()
	usage := r.usage
	r.usage = modelUsage{}
	return usage
}

// recordingWriter keeps a copy of the response body.
type recordingWriter struct {
	http.ResponseWriter
	body bytes.Buffer
}

func (w *recordingWriter) Write(data []byte) (int, error) {
	w.body.Write(data)
	return w.ResponseWriter.Write(data)
}

func (w *recordingWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
