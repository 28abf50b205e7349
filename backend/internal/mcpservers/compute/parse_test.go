package compute

import (
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

func FuzzParseScript(f *testing.F) {
	f.Add("```js\nconst [a] = [1], total = a * 2\n```")
	f.Add(`const a = await 1;\nreturn {a}`)
	f.Fuzz(func(t *testing.T, code string) {
		parsed, err := parseScript(code)
		require.Equal(t, err == nil, parsed.program != nil)
	})
}

func FuzzReplaceTableReferences(f *testing.F) {
	f.Add("Sales (Q1)", ".csv", `SELECT * FROM "data/sales q1.csv" JOIN sales_q1, 'a'`)
	f.Fuzz(func(t *testing.T, name, extension, query string) {
		if !utf8.ValidString(name) || !utf8.ValidString(extension) { // Names are decoded from JSON.
			t.Skip()
		}
		rewritten, isReferenced := tableSource{name: name, fileName: name + extension}.replaceReferences(query)
		require.True(t, isReferenced || rewritten == query)
	})
}
