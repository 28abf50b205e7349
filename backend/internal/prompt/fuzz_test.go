package prompt

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"studio/internal/chat"
)

func FuzzCompactTools(f *testing.F) {
	f.Add("read_file", "Read a file. Use this tool, e.g. for logs.\nArgs:\n  path: The path.",
		`{"type":"object","properties":{"path":{"type":"string","description":"The path. It is relative."}}}`)
	f.Fuzz(func(t *testing.T, name, description, schema string) {
		tools := CompactTools([]chat.ToolDefinition{{Name: name, Description: description, Parameters: SimplifySchema([]byte(schema))}})
		require.True(t, json.Valid(tools[0].Parameters), "%s", tools[0].Parameters)
	})
}

func FuzzSplitPassages(f *testing.F) {
	f.Add("One sentence. Another, 東京\n", uint8(100))
	f.Fuzz(func(t *testing.T, part string, count uint8) {
		text, offset := strings.Repeat(strings.ToValidUTF8(part, ""), int(count)), 0
		for _, current := range splitPassages(text) {
			require.Equal(t, offset, current.start)
			require.True(t, utf8.ValidString(text[current.start:current.end]))
			offset = current.end
		}
		require.Len(t, text, offset)
	})
}
