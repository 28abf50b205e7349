package ollama

import (
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

func FuzzParseModelInfo(f *testing.F) {
	f.Add(`{"parameters":"num_ctx 1.048576e+06\ntemperature 0.6","capabilities":["thinking"],"thinking":{"values":[true,"low"]},
		"model_info":{"general.architecture":"a","a.context_length":4096},"template":"{{range .Messages}}{{.Content}}{{end}}{{.Tools}}"}`)
	f.Fuzz(func(t *testing.T, response string) {
		info := parseModelInfo("model", gjson.Parse(response))
		require.GreaterOrEqual(t, info.ModelfileContextLength, 0)
		require.True(t, info.TrainedContextLength <= 0 || info.ServingContextLength <= info.TrainedContextLength)
	})
}
