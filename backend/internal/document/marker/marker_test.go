package marker

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzParse(f *testing.F) {
	f.Add("[Page 3]")
	f.Add("[Sheet: Q1 [draft]]")
	f.Fuzz(func(t *testing.T, line string) {
		parsed, isMarker := Parse(line)
		if isMarker {
			reparsed, _ := Parse(parsed.String())
			require.Equal(t, parsed, reparsed)
		}
	})
}
