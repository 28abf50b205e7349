// Package compute is the Compute MCP server. It runs JavaScript in a subprocess
// without I/O, so that a model gets exact results for arithmetic, dates and tables.
package compute

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
	"golang.org/x/sync/semaphore"

	"studio/internal/mcpservers"
	"studio/internal/sandbox"
)

// ToolName is the name of the server's tool.
const ToolName = "run_javascript"

// InputsMetaKey is the _meta field of a tool call that contains Inputs.
const InputsMetaKey = "studio/inputs"

const (
	defaultTimeout       = 20 * time.Second
	maxMemoryBytes       = 1 << 30
	maxConcurrentScripts = 2
)

const description = "Calculate exactly with JavaScript: math, dates, tables. readResult() is the text of the last tool result, " +
	"readResult(n) of the nth, readAttachment(name) of an attached file. parseTable(text) gives CSV rows as objects. " +
	"queryTables(sql) runs a SELECT on attached or read tables, by file name."

// Inputs are the texts of a conversation that a script can read.
type Inputs struct {
	// Results are the tool results by their position in the conversation, from 1.
	Results map[int]string `json:"results"`
	// Attachments are the attached documents by name.
	Attachments map[string]string `json:"attachments"`
	// Files are the complete texts, by path, of the table files that a tool has read.
	Files map[string]string `json:"files"`
}

// Options are the settings of the server. The zero value selects the defaults.
type Options struct {
	// Timeout limits the run time of one script.
	Timeout time.Duration
}

// scriptRequest is the input of the subprocess. Inputs has the JSON form of the Inputs type.
type scriptRequest[T any] struct {
	Code   string `json:"code"`
	Inputs T      `json:"inputs"`
}

func newWorker(timeout time.Duration) sandbox.Worker {
	return sandbox.Worker{Name: "compute", Timeout: timeout, MaxMemoryBytes: maxMemoryBytes, Handle: handleScriptRequest}
}

func init() { newWorker(0).ServeIfRequested() }

func handleScriptRequest(input []byte) ([]byte, error) {
	var request scriptRequest[Inputs]
	if err := json.Unmarshal(input, &request); err != nil {
		return nil, fmt.Errorf("invalid _meta[%q]: %w", InputsMetaKey, err)
	}
	output, err := evaluateScript(request.Code, request.Inputs)
	return []byte(output), err
}

type scriptRunner struct {
	worker sandbox.Worker
	slots  *semaphore.Weighted
}

// New returns the server.
func New(version string, options Options) *server.MCPServer {
	runner := scriptRunner{newWorker(cmp.Or(options.Timeout, defaultTimeout)), semaphore.NewWeighted(maxConcurrentScripts)}
	tool := mcpservers.NewReadOnlyTool(ToolName, description, `{"type":"object","required":["code"],"properties":{"code":{"type":"string"}}}`)
	s := mcpservers.New("studio-compute", version)
	s.AddTool(tool, mcpservers.NewHandler(runner.runScript))
	return s
}

type arguments struct {
	Code string `json:"code"`
}

func (r scriptRunner) runScript(ctx context.Context, arguments arguments) (*mcp.CallToolResult, error) {
	if err := r.slots.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer r.slots.Release(1)
	input, err := json.Marshal(scriptRequest[any]{arguments.Code, mcpservers.GetMeta(ctx, InputsMetaKey)})
	if err != nil {
		return nil, err
	}
	output, err := r.worker.Run(ctx, input)
	switch {
	case errors.Is(err, sandbox.ErrTimeout):
		return nil, fmt.Errorf("the script exceeded the time limit of %s; check for an infinite loop", r.worker.Timeout)
	case errors.Is(err, sandbox.ErrMemoryLimit):
		return nil, fmt.Errorf("the script exceeded the memory limit of %d MiB", maxMemoryBytes>>20)
	case err != nil:
		return nil, err
	}
	return mcp.NewToolResultText(string(output)), nil
}
