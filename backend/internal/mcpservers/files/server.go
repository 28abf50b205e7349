// Package files is the Files MCP server: it lists, searches, reads and changes files, and is restricted to a set of directories.
package files

import (
	"context"
	"encoding/json"
	"errors"
	"path/filepath"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"studio/internal/chat"
	"studio/internal/mcpservers"
)

// Options configure the server.
type Options struct {
	Directories []string
	// StateDirectory contains the undo records and the caches. It is created on first use.
	StateDirectory string
	// Embed returns one vector per text. If it is nil or fails, search uses keywords only.
	Embed func(ctx context.Context, texts []string) ([][]float32, error)
}

// Server is an MCP server with the resources that it must release.
type Server struct {
	*server.MCPServer
	workspace *workspace
	journal   journal
	textCache textCache
	index     *searchIndex
	// changeMutex serializes changes, so that parallel edits of one file do not overwrite each other.
	changeMutex sync.Mutex
}

// New opens the directories and returns the server.
func New(version string, options Options) (*Server, error) {
	workspace, err := openWorkspace(options.Directories, options.StateDirectory)
	if err != nil {
		return nil, err
	}
	s := &Server{
		MCPServer: mcpservers.New("files", version),
		workspace: workspace,
		journal:   journal{directory: filepath.Join(options.StateDirectory, "undo")},
		textCache: textCache{directory: filepath.Join(options.StateDirectory, "text")},
	}
	s.index = &searchIndex{workspace: workspace, textCache: s.textCache, files: map[string]indexedFile{}}
	if options.Embed != nil {
		s.index.vectors = newVectorStore(filepath.Join(options.StateDirectory, "vectors", workspace.computeID()), options.Embed)
	}
	s.addTools()
	return s, nil
}

// Close stops background work and closes the directories.
func (s *Server) Close() error {
	var err error
	if s.index.vectors != nil {
		err = s.index.vectors.close()
	}
	return errors.Join(err, s.workspace.close())
}

// addTools registers the tools. Their descriptions are short, because prompt processing is slow for a model on a CPU.
func (s *Server) addTools() {
	const contentSchema = `{"type":"object","properties":{"path":{"type":"string"},"content":{"type":"string"}},"required":["path","content"]}`
	const transferSchema = `{"type":"object","properties":{"source":{"type":"string"},"destination":{"type":"string"}},
		"required":["source","destination"]}`

	s.AddTool(mcpservers.NewReadOnlyTool("read_file", "Read a file: text, CSV, PDF, Word, Excel or PowerPoint.",
		`{"type":"object","properties":{"path":{"type":"string"},"page":{"type":"integer"},"line":{"type":"integer"}},"required":["path"]}`),
		mcpservers.NewHandler(s.readFile))
	s.AddTool(mcpservers.NewReadOnlyTool("search_files", "Find text in the user's files and notes.",
		`{"type":"object","properties":{"query":{"type":"string"},"path":{"type":"string"}},"required":["query"]}`),
		mcpservers.NewHandler(s.searchFiles))
	s.AddTool(mcpservers.NewReadOnlyTool("list_files", "List the user's files.", `{"type":"object","properties":{"path":{"type":"string"}}}`),
		mcpservers.NewHandler(s.listFiles))
	s.AddTool(newWriteTool("write_file", "Create a file, or replace all of its text.", contentSchema, true),
		mcpservers.NewHandler(s.writeFile))
	s.AddTool(newWriteTool("append_file", "Add lines to the end of a file.", contentSchema, false), mcpservers.NewHandler(s.appendFile))
	s.AddTool(newWriteTool("edit_file", "Change part of a file: replace old_text with new_text.",
		`{"type":"object","properties":{"path":{"type":"string"},"old_text":{"type":"string"},"new_text":{"type":"string"},
		"replace_all":{"type":"boolean"}},"required":["path","old_text","new_text"]}`, true), mcpservers.NewHandler(s.editFile))
	s.AddTool(newWriteTool("copy_file", "Copy a file or directory.", transferSchema, false), mcpservers.NewHandler(s.copyFile))
	s.AddTool(newWriteTool("move_file", "Move or rename a file or directory.", transferSchema, true), mcpservers.NewHandler(s.moveFile))

	const changeSchema = `{"type":"object","properties":{"id":{"type":"string"}},"required":["id"]}`
	s.AddTool(markAppOnly(newWriteTool("undo_change", "Undo a change by its id.", changeSchema, true)), mcpservers.NewHandler(s.undoChange))
	statusTool := mcpservers.NewReadOnlyTool("get_change_status", "Report whether a change is undoable, undone or expired.", changeSchema)
	s.AddTool(markAppOnly(statusTool), mcpservers.NewHandler(s.getChangeStatus))
}

// markAppOnly tells clients not to offer tool to a model.
func markAppOnly(tool mcp.Tool) mcp.Tool {
	tool.Meta = mcp.NewMetaFromMap(map[string]any{"ui": map[string]any{"visibility": []string{"app"}}})
	return tool
}

func newWriteTool(name, description, schema string, isDestructive bool) mcp.Tool {
	tool := mcp.NewToolWithRawSchema(name, description, json.RawMessage(schema))
	tool.Annotations = mcp.ToolAnnotation{ReadOnlyHint: new(false), DestructiveHint: new(isDestructive), OpenWorldHint: new(false)}
	return tool
}

func newResultWithOptionalSources(text string, sources []chat.Citation) *mcp.CallToolResult {
	if len(sources) == 0 {
		return mcp.NewToolResultText(text)
	}
	return mcpservers.NewResultWithSources(text, sources)
}
