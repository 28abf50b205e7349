package toolselect

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzSplitClauses(f *testing.F) {
	f.Add("Read https://site.example/a.pdf and then save it. 明日は？ Shall I go on?")
	f.Fuzz(func(t *testing.T, message string) {
		require.LessOrEqual(t, len(splitClauses(message)), maxClauses)
		require.Contains(t, message, extractLastQuestion(message))
	})
}
