package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// loadSettings reads the given NAME=value settings, with every other one set but empty.
func loadSettings(t *testing.T, settings ...string) (Config, error) {
	for _, name := range append(ListVariableNames(), "OLLAMA_HOST", "OLLAMA_MODEL") {
		t.Setenv(name, "")
	}
	for _, setting := range settings {
		name, value, _ := strings.Cut(setting, "=")
		t.Setenv(name, value)
	}
	return Load()
}

func TestEmptySettingsHaveDefaults(t *testing.T) {
	c, err := loadSettings(t, "HOME=/home/user", "DATA_DIR=~/data", "ALLOWED_HOSTS= a.lan, ,b.lan,")
	require.NoError(t, err)
	assert.Equal(t, Config{
		ListenAddr: "127.0.0.1:8000", PublicURL: "http://127.0.0.1:8000", AllowedHosts: []string{"a.lan", "b.lan"},
		LLMBaseURL: "http://localhost:11434/v1", LLMAPIKey: "ollama", Model: "qwen3:8b", CloudApproval: "ask",
		TimeoutSeconds: 120, AskTimeoutMS: 600000, MaxRuns: 64,
		DataDir: "/home/user/data", CatalogDir: "/home/user/data/servers", SkillsDir: "/home/user/data/skills",
		TraceFile: "/home/user/data/ollama-mcp-trace.log",
	}, c)
}

func TestStudioSettingsOverrideOllamaSettings(t *testing.T) {
	c, err := loadSettings(t, "OLLAMA_MODEL=a", "OLLAMA_MCP_TRACE=off", "LLM_TEMPERATURE=0")
	require.NoError(t, err)
	assert.Equal(t, []any{"a", true, "", new(0.0)}, []any{c.Model, c.ModelIsSet, c.TraceFile, c.Temperature})

	c, err = loadSettings(t, "OLLAMA_MODEL=a", "LLM_MODEL=b", "OLLAMA_HOST=one", "LLM_BASE_URL=http://two:8080/")
	require.NoError(t, err)
	assert.Equal(t, []string{"b", "http://two:8080/v1"}, []string{c.Model, c.LLMBaseURL})
}

func TestOllamaHostFollowsOllamaRules(t *testing.T) {
	for value, expected := range map[string]string{
		"0.0.0.0":                "http://127.0.0.1:11434/v1",
		":1234":                  "http://127.0.0.1:1234/v1",
		"[::]:1234":              "http://127.0.0.1:1234/v1",
		"localhost:11434":        "http://localhost:11434/v1",
		"::1":                    "http://[::1]:11434/v1",
		"[::1]":                  "http://[::1]:11434/v1",
		`"gpu"`:                  "http://gpu:11434/v1",
		"http://gpu":             "http://gpu:80/v1",
		"https://gpu/ollama/":    "https://gpu:443/ollama/v1",
		"http://0.0.0.0:11434/":  "http://127.0.0.1:11434/v1",
		"http://a:b@gpu:1234/v1": "http://a:b@gpu:1234/v1",
	} {
		actual, err := parseOllamaHost(value)
		require.NoError(t, err, value)
		assert.Equal(t, expected, actual, value)
	}
}

func TestErrorNamesTheInvalidSetting(t *testing.T) {
	for _, setting := range []string{
		"LLM_TEMPERATURE=0,2", "LLM_TEMPERATURE=NaN", "LLM_TEMPERATURE=3", "LLM_TIMEOUT_SECONDS=2m", "LLM_TIMEOUT_SECONDS=0",
		"MAX_RUNS=-1", "LOG_LEVEL=loud", "LISTEN_WITHOUT_KEY=maybe", "LISTEN_ADDR=8000", "LISTEN_ADDR=:99999", "PUBLIC_URL=studio.lan",
		"LLM_BASE_URL=localhost:11434", "OLLAMA_HOST=gpu:port", "OLLAMA_HOST=ftp://gpu", "OLLAMA_HOST=two words",
		"OLLAMA_HOST=gpu#1", "LLM_BASE_URL=http://gpu/v1?key=a", "PUBLIC_URL=http://studio.lan/#",
		"LLM_CLOUD_APPROVAL=yes", "LLM_EMBEDDING_MODEL=embed:cloud", "OLLAMA_KEEP_ALIVE=soon",
	} {
		name, _, _ := strings.Cut(setting, "=")
		_, err := loadSettings(t, setting)
		require.Error(t, err, setting)
		assert.Regexp(t, "^"+name+` must be \w`, err.Error())
	}
}

func TestNonLoopbackListenAddressRequiresAKeyOrOptIn(t *testing.T) {
	for address, isLoopback := range map[string]bool{
		"127.0.0.1:1": true, "localhost:1": true, "[::1]:1": true,
		":1": false, "0.0.0.0:1": false, "[::]:1": false, "192.0.2.1:1": false, "localhost.example:1": false,
	} {
		assert.Equal(t, isLoopback, (&Config{ListenAddr: address}).checkListenAddress() == nil, address)
		assert.NoError(t, (&Config{ListenAddr: address, APIKey: "key"}).checkListenAddress())
		assert.NoError(t, (&Config{ListenAddr: address, ListenWithoutKey: true}).checkListenAddress())
	}
}

func TestConcurrentStartsShareOnePrivateToken(t *testing.T) {
	c := Config{DataDir: filepath.Join(t.TempDir(), "new")}
	tokens := make([]string, 8)
	var starts sync.WaitGroup
	for i := range tokens {
		starts.Go(func() { tokens[i], _ = c.OwnerToken() })
	}
	starts.Wait()
	require.Len(t, slices.Compact(tokens), 1)
	assert.GreaterOrEqual(t, len(tokens[0]), 26)
	for path, expected := range map[string]os.FileMode{c.DataDir: 0o700, filepath.Join(c.DataDir, ownerTokenFile): 0o600} {
		info, err := os.Stat(path)
		require.NoError(t, err)
		assert.Equal(t, expected, info.Mode().Perm(), path)
	}
}

func TestEverySettingIsDocumented(t *testing.T) {
	page, err := os.ReadFile("../../../docs/settings.md")
	require.NoError(t, err)
	isDocumented := func(name string) bool { return strings.Contains(string(page), "`"+name+"`") }
	assert.Empty(t, slices.DeleteFunc(ListVariableNames(), isDocumented), "settings missing from docs/settings.md")
}
