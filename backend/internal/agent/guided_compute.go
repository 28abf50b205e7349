package agent

import (
	"fmt"
	"slices"
	"sync"

	"github.com/tidwall/gjson"

	"studio/internal/chat"
	"studio/internal/event"
	"studio/internal/grounding"
)

// Small models generate arithmetic expressions and SQL more reliably than scripts. The definitions of these two
// actions have no handler: expandComputeAction rewrites their calls.

const (
	calculateActionName = "calculate"
	queryActionName     = "query_csv"
)

var getCalculateAction = sync.OnceValue(func() *tool {
	return newBuiltinTool(calculateActionName, "Do any arithmetic, such as (12.5 + 30 + 7) * 2. Never add or multiply numbers yourself.", nil,
		`{"type":"object","properties":{"expression":{"type":"string","pattern":"^[-+*/%(). 0-9]+$"}},"required":["expression"]}`)
})

var getQueryAction = sync.OnceValue(func() *tool {
	return newBuiltinTool(queryActionName,
		"Get totals or rankings from CSV files with SQL, such as SELECT SUM(price * units) FROM cars WHERE colour = 'red', "+
			"or SELECT * FROM cars ORDER BY speed DESC LIMIT 1.", nil,
		`{"type":"object","properties":{"sql":{"type":"string","pattern":"^SELECT [^\"\\\\\\n]+$"}},"required":["sql"]}`)
})

// findComputeTool returns the visible tool of the built-in compute server, or nil.
func (s *toolset) findComputeTool() *tool {
	index := slices.IndexFunc(s.visible, func(t *tool) bool { return t.isFromBuiltinServer("compute") })
	if index < 0 {
		return nil
	}
	return s.visible[index]
}

func (t *tool) isFromBuiltinServer(name string) bool { return t.mcp != nil && t.mcp.Builtin == name }

// expandComputeAction rewrites a calculate or query action as a call of the compute server.
func expandComputeAction(call *toolCall, scope *callScope) (string, []*event.Notice) {
	if scope.config.Format != formatGuided || scope.tools.find(call.Name) != nil {
		return "", nil
	}
	compute, code := scope.tools.findComputeTool(), ""
	switch call.Name {
	case calculateActionName:
		code = gjson.Get(call.Arguments, "expression").Str
	case queryActionName:
		code = fmt.Sprintf("queryTables(%s)", gjson.AppendJSONString(nil, gjson.Get(call.Arguments, "sql").Str))
	}
	if compute != nil && code != "" {
		call.Name, call.Arguments = compute.name(), fmt.Sprintf(`{"code": %s}`, gjson.AppendJSONString(nil, code))
	}
	return "", nil
}

// readTableFiles returns, by path, the table files that a tool has read in this conversation. It reads them again,
// because the result of the tool may have been one page, or the file may have been edited since.
func (r *run) readTableFiles() map[string]string {
	reader, files := r.tools.findFileTool("read"), map[string]string{}
	for _, filePath := range r.listReadFiles(reader) {
		if !grounding.IsTableFile(filePath) {
			continue
		}
		text, isText := reader.directories.ReadText(filePath)
		if isText {
			files[filePath] = text
		}
	}
	return files
}

// asksForUnmatchedRow reports whether a question is about tables alone, and mentions none of their rows. Without a query,
// a small model would answer with another row.
func (r *run) asksForUnmatchedRow(tables map[string]string) bool {
	intent := r.history.getIntent()
	for _, table := range tables {
		if len(grounding.ListMentionedRows(table, intent.Text)) > 0 {
			return false
		}
	}
	return !intent.Summarizes && len(tables) == len(r.listReadFiles(r.tools.findFileTool("read")))
}

func (h *history) hasTableAttachment() bool {
	return slices.ContainsFunc(h.listAttachments(), func(file chat.Attachment) bool { return grounding.IsTableFile(file.Name) })
}
