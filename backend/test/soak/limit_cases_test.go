//go:build linux

package soak

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"studio/test/documenttest"
	"studio/test/modeltest"
)

const importPath = "/api/v1/conversations/import"

// repeatingReader repeats its text without end.
type repeatingReader string

func (r repeatingReader) Read(buffer []byte) (int, error) {
	return copy(buffer, strings.Repeat(string(r), len(buffer)/len(r)+1)), nil
}

// newChatBody returns a request with one user message. extraFields is JSON text that starts with a comma, or empty.
func newChatBody(prompt, extraFields string) io.Reader {
	return strings.NewReader(`{"messages":[{"role":"user","content":"` + prompt + `"}]` + extraFields + `}`)
}

func newClientToolBody(schema string) io.Reader {
	return newChatBody("Go.", `,"tools":[{"type":"function","function":{"name":"f","parameters":`+schema+`}}]`)
}

// newAttachmentBody returns a request whose message has count copies of a file.
func newAttachmentBody(name string, data []byte, count int) io.Reader {
	part := fmt.Sprintf(`,{"type":"file","file":{"filename":%q,"file_data":"%s"}}`, name, base64.StdEncoding.EncodeToString(data))
	readers := []io.Reader{strings.NewReader(`{"messages":[{"role":"user","content":[{"type":"text","text":"Go."}`)}
	for range count {
		readers = append(readers, strings.NewReader(part))
	}
	return io.MultiReader(append(readers, strings.NewReader(`]}]}`))...)
}

// buildExponentialSchema returns a schema in which each of depth definitions references the next one twice.
func buildExponentialSchema(depth int) string {
	var definitions strings.Builder
	for i := range depth {
		fmt.Fprintf(&definitions, `"%d":{"allOf":[{"$ref":"#/$defs/%d"},{"$ref":"#/$defs/%[2]d"}]},`, i, i+1)
	}
	return fmt.Sprintf(`{"$ref":"#/$defs/0","$defs":{%s"%d":{}}}`, definitions.String(), depth)
}

func buildWideSchema(propertyCount int) string {
	properties := make([]string, propertyCount)
	for i := range properties {
		properties[i] = fmt.Sprintf(`"p%d":{"type":"string"}`, i)
	}
	return `{"allOf":[{"properties":{` + strings.Join(properties, ",") + `}}]}`
}

// startOversizedSite returns the URL of a site whose endless pages stop when the client disconnects.
func startOversizedSite(t *testing.T) string {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		switch r.URL.Path {
		case "/endless", "/search":
			_, _ = io.Copy(w, repeatingReader("<p>More.</p>"))
		case "/compressed":
			w.Header().Set("Content-Encoding", "gzip")
			_, _ = io.Copy(gzip.NewWriter(w), repeatingReader(" "))
		case "/large":
			_, _ = io.CopyN(w, repeatingReader("<p>"+strings.Repeat("A long paragraph of words. ", 20)+"</p>"), 9<<20)
		default:
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(site.Close)
	return site.URL
}

type limitCase struct {
	name, path string
	body       io.Reader
	// toolCall is the model's first turn, if it has a call.
	toolCall modeltest.Turn
	// expected matches the result of post. A response with a tool call has the tool's result in its trace.
	expected string
}

func newRequestCase(name string, body io.Reader, expected string) limitCase {
	return limitCase{name: name, path: chatPath, body: body, expected: expected}
}

func newRouteCase(name, path, body, expected string) limitCase {
	return limitCase{name: name, path: path, body: strings.NewReader(body), expected: expected}
}

func newToolCase(name, prompt, tool, arguments, expected string) limitCase {
	return limitCase{name, chatPath, newChatBody(prompt, ""), modeltest.ToolCallResponse(tool, arguments), "^200 .*" + expected}
}

func newFetchCase(name, url, expected string) limitCase {
	return newToolCase(name, url, "fetch", `{"url":"`+url+`"}`, expected)
}

func newScriptCase(name, code, expected string) limitCase {
	return newToolCase(name, "Go.", "run_javascript", fmt.Sprintf(`{"code":%q}`, code), expected)
}

func listFastLimitCases(siteURL string) []limitCase {
	deepJSON := `,"x":` + strings.Repeat("[", 1<<20)
	workbook := documenttest.BuildXLSX(strings.Repeat("a", 2<<10), 100<<10)
	return []limitCase{
		{name: "an endless JSON body", path: "/api/v1/conversations", body: repeatingReader(" "), expected: "^413 .*32 MiB"},
		newRequestCase("a million levels of JSON", newChatBody("Go.", deepJSON), "^400 .*64 levels"),
		{name: "the same in Anthropic's API", path: "/v1/messages", body: newChatBody("Go.", deepJSON), expected: "^400 .*64 levels"},
		{name: "the same in Ollama's API", path: "/api/chat", body: newChatBody("Go.", deepJSON), expected: "^400 .*64 levels"},
		{name: "the same in the Responses API", path: "/v1/responses", body: newChatBody("Go.", deepJSON), expected: "^400 .*64 levels"},
		{name: "the same over MCP", path: "/mcp", body: newChatBody("Go.", deepJSON), expected: "^400 "},
		{name: "the same in an import", path: importPath, body: newChatBody("Go.", deepJSON), expected: "^400 .*imported"},
		{name: "an endless MCP message", path: "/mcp", body: repeatingReader(" "), expected: "^413 "},
		newRouteCase("2,049 texts to embed", "/v1/embeddings", `{"model":"a","input":[`+strings.Repeat(`"a",`, 2048)+`"a"]}`, "^400 .*2048"),
		newRouteCase("a memory of 2,001 bytes", "/api/v1/memories", `{"text":"`+strings.Repeat("a", 2001)+`"}`, "^400 .*2000"),
		newRouteCase("a system prompt of 2 MiB", "/api/v1/conversations", `{"system_prompt":"`+strings.Repeat("a", 2<<20)+`"}`, "^400 .*1 MiB"),
		newRequestCase("a workbook with 200 MiB of text", newAttachmentBody("a.xlsx", workbook, 1), "^400 .*100 MiB"),
		newToolCase("a file of 4 GiB in the Files server", "Go.", "read_file", `{"path":"large.log"}`, "100 MiB"),
		newToolCase("an endless search response", "Search for tides.", "web_search", `{"query":"tides"}`, "JSON"),
		newScriptCase("a script with endless recursion", `function f() { return f() + 1 } f()`, "5000 nested"),
		newRequestCase("101 steps", newChatBody("Go.", `,"max_steps":101`), "^400 .*100"),
		newRequestCase("1,001 files", newAttachmentBody("a.txt", []byte("text"), 1001), "^4\\d\\d .*too_many_attachments"),
		{
			name: "a schema whose references double 50 times", path: chatPath, body: newClientToolBody(buildExponentialSchema(50)),
			toolCall: modeltest.ToolCallResponse("f", "{}"), expected: `^200 .*"tool_calls"`,
		},
		newRequestCase("a schema with 20,000 properties", newClientToolBody(buildWideSchema(20_000)), "^400 .*window"),
		newFetchCase("an endless page", siteURL+"/endless", "10 MiB"),
		newFetchCase("an endless compressed page", siteURL+"/compressed", "10 MiB"),
		newScriptCase("a script with endless output", `for (;;) console.log("x".repeat(1000))`, "256 KiB"),
	}
}

func listSlowLimitCases(siteURL string) []limitCase {
	image := append([]byte("\x89PNG\r\n\x1a\n"), make([]byte, 21<<20)...)
	compressedDocument := documenttest.BuildDOCX(io.LimitReader(repeatingReader("word    "), 800<<20))
	endlessImport := io.MultiReader(strings.NewReader(`[{"title":"`), repeatingReader("a"))
	return []limitCase{
		newRequestCase("an endless chat body", repeatingReader(" "), "^413 .*373 MiB"),
		{name: "an endless upload", path: "/api/v1/uploads?name=a.txt", body: repeatingReader("a"), expected: "^413 .*100 MiB"},
		{name: "an endless conversation in an import", path: importPath, body: endlessImport, expected: "^4\\d\\d .*256 MiB"},
		newRequestCase("an image of 21 MiB", newAttachmentBody("a.png", image, 1), "^413 .*20 MiB"),
		newRequestCase("a DOCX file that expands to 800 MiB", newAttachmentBody("a.docx", compressedDocument, 1), "^400 .*768 MiB"),
		newRequestCase("a prompt of 31 MiB", newChatBody(strings.Repeat("word ", 31<<20/5), ""), "^400 .*window"),
		newFetchCase("a page of 9 MiB", siteURL+"/large", "A long paragraph"),
		newToolCase("a tool result of 31 MiB", "Go.", toolRead, fmt.Sprintf(`{"padding":%d}`, 31<<20), "some words"),
		newToolCase("a tool result of 33 MiB", "Go.", toolRead, fmt.Sprintf(`{"padding":%d}`, 33<<20), "32 MiB"),
		newScriptCase("a script that never ends", `for (;;) {}`, "time limit"),
		newScriptCase("a script that allocates without end", `const a = []; for (;;) a.push("x".repeat(1 << 24))`, "memory limit"),
	}
}

func listAttachmentSizeCases() []limitCase {
	text := bytes.Repeat([]byte("some words\n"), 9<<20)
	return []limitCase{
		newRequestCase("a text file of 99 MiB", newAttachmentBody("a.txt", text, 1), "^200 "),
		newRequestCase("files of 270 MiB in one message", newAttachmentBody("a.txt", text[:90<<20], 3), "^413 .*256 MiB"),
		newRequestCase("files of 255 MiB in one message", newAttachmentBody("a.txt", text[:85<<20], 3), "^200 "),
	}
}
