package config

import (
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzParseAssignment(f *testing.F) {
	f.Add(`export NAME="a ${EARLIER:-b} $$" # comment`)
	f.Add(`NAME='$a'`)
	f.Fuzz(func(t *testing.T, line string) {
		if strings.ContainsAny(line, "\r\n\x00") {
			t.Skip()
		}
		values := map[string]string{}
		if parseAssignment(values, line) == nil {
			require.Len(t, values, 1)
		}
	})
}

func FuzzParseOllamaHost(f *testing.F) {
	f.Add("https://user:password@[::1]:8080/ollama/v1")
	f.Add("0.0.0.0")
	f.Fuzz(func(t *testing.T, value string) {
		baseURL, err := parseOllamaHost(value)
		if err != nil {
			return
		}
		parsed, err := url.Parse(baseURL)
		require.NoError(t, err)
		require.True(t, strings.HasSuffix(parsed.Path, "/v1"), baseURL)
	})
}
