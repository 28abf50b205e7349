// Package config reads the settings from the environment.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/kelseyhightower/envconfig"

	"studio/internal/llm"
)

// DefaultModel is used when neither LLM_MODEL nor OLLAMA_MODEL is set.
const DefaultModel = "qwen3:8b"

// BodyLimit is the maximum size of a request body in bytes.
const BodyLimit = 32 << 20

// Config contains every setting, with defaults resolved.
type Config struct {
	ListenAddr string `envconfig:"LISTEN_ADDR" default:"127.0.0.1:8000"`
	// ListenWithoutKey allows a ListenAddr beyond loopback with no APIKey.
	ListenWithoutKey bool   `envconfig:"LISTEN_WITHOUT_KEY"`
	DataDir          string `envconfig:"DATA_DIR"`
	CatalogDir       string `envconfig:"MCP_CATALOG_DIR"`
	LLMBaseURL       string `envconfig:"LLM_BASE_URL"`
	LLMAPIKey        string `envconfig:"LLM_API_KEY" default:"ollama"`
	Model            string `envconfig:"LLM_MODEL"`
	// ModelIsSet is true if Model comes from the environment, and false if it is DefaultModel.
	ModelIsSet bool `ignored:"true"`
	// FallbackModel continues a run that the requested model cannot complete.
	FallbackModel string `envconfig:"LLM_FALLBACK_MODEL"`
	// EmbeddingModel is empty to use an installed embedding model, if there is one.
	EmbeddingModel string `envconfig:"LLM_EMBEDDING_MODEL"`
	// CloudApproval is "ask" or "allow".
	CloudApproval string `envconfig:"LLM_CLOUD_APPROVAL" default:"ask"`
	// KeepAlive is how long Ollama keeps a model loaded: a duration or a number of seconds.
	KeepAlive string `envconfig:"OLLAMA_KEEP_ALIVE"`
	// Temperature is nil to use the model's own value.
	Temperature    *float64 `envconfig:"LLM_TEMPERATURE"`
	TimeoutSeconds int      `envconfig:"LLM_TIMEOUT_SECONDS" default:"120"`
	// ContextLength is the context window of a server that does not report one.
	ContextLength int      `envconfig:"LLM_CONTEXT_LENGTH"`
	MaxRuns       int      `envconfig:"MAX_RUNS" default:"64"`
	APIKey        string   `envconfig:"STUDIO_API_KEY"`
	PublicURL     string   `envconfig:"PUBLIC_URL"`
	AllowedHosts  []string `envconfig:"ALLOWED_HOSTS"`
	CORSOrigins   []string `envconfig:"CORS_ORIGINS_RAW"`
	// FetchAllowHosts is read by `studio mcp fetch` itself; it is declared here so that Names lists it.
	FetchAllowHosts []string `envconfig:"FETCH_ALLOW_HOSTS"`
	// SearchURL is the base URL of a SearXNG. SearchProvider and SearchAPIKey select a hosted search API.
	SearchURL      string `envconfig:"SEARCH_URL"`
	SearchProvider string `envconfig:"SEARCH_PROVIDER"`
	SearchAPIKey   string `envconfig:"SEARCH_API_KEY"`
	SkillsDir      string `envconfig:"SKILLS_DIR"`
	// AskModel is empty to use the default model.
	AskModel string `envconfig:"ASK_OLLAMA_MODEL"`
	// AskTimeoutMS limits one ask-ollama call; zero means no limit.
	AskTimeoutMS int `envconfig:"ASK_OLLAMA_TIMEOUT_MS" default:"600000"`
	// TraceFile is empty when tracing is off.
	TraceFile string `envconfig:"OLLAMA_MCP_TRACE"`
	// ArrivingModel is a model that the Ollama container of the compose stack pulls.
	ArrivingModel string `envconfig:"ARRIVING_MODEL"`
	// ModelsDir is the model directory of an Ollama process that the studio starts.
	ModelsDir string     `envconfig:"OLLAMA_MODELS_DIR"`
	LogLevel  slog.Level `envconfig:"LOG_LEVEL"`
}

// ListVariableNames returns the environment variables that Config is read from.
func ListVariableNames() (names []string) {
	for field := range reflect.TypeFor[Config]().Fields() {
		if name := field.Tag.Get("envconfig"); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// AllowCloudModels reports whether cloud models receive local data and local tools without approval.
func (c *Config) AllowCloudModels() bool { return c.CloudApproval == "allow" }

// Load reads the settings from the environment. It performs no file I/O.
func Load() (Config, error) {
	// Compose passes a variable that has no value as an empty one, which envconfig would prefer to the default.
	for _, name := range ListVariableNames() {
		if getenv(name) == "" {
			_ = os.Unsetenv(name)
		}
	}
	var c Config
	if err := envconfig.Process("", &c); err != nil {
		if parseErr, ok := errors.AsType[*envconfig.ParseError](err); ok {
			expected := map[string]string{
				"int": "an integer", "*float64": "a number such as 0.2", "float64": "a number such as 0.2",
				"bool": "true or false", "slog.Level": "debug, info, warn or error",
			}
			return c, fmt.Errorf("%s must be %s, not %q", parseErr.KeyName, expected[parseErr.TypeName], parseErr.Value)
		}
		return c, err
	}
	c.Model = cmp.Or(strings.TrimSpace(c.Model), getenv("OLLAMA_MODEL"))
	c.ModelIsSet = c.Model != ""
	c.Model = cmp.Or(c.Model, DefaultModel)
	c.KeepAlive = strings.Trim(c.KeepAlive, `"' `) // matches Ollama's behaviour
	c.AllowedHosts, c.CORSOrigins = trimStrings(c.AllowedHosts), trimStrings(c.CORSOrigins)
	err := errors.Join(c.checkValues(), c.resolveAddresses(), c.resolvePaths())
	return c, err
}

func (c *Config) checkValues() error {
	switch {
	case c.Temperature != nil && !(*c.Temperature >= 0 && *c.Temperature <= 2): // written so that NaN fails
		return fmt.Errorf("LLM_TEMPERATURE must be between 0 and 2, not %v", *c.Temperature)
	case c.CloudApproval != "ask" && c.CloudApproval != "allow":
		return fmt.Errorf("LLM_CLOUD_APPROVAL must be ask or allow, not %q", c.CloudApproval)
	case llm.IsCloudModelName(c.EmbeddingModel):
		return fmt.Errorf("LLM_EMBEDDING_MODEL must be a local model, not the cloud model %q", c.EmbeddingModel)
	case !isValidKeepAlive(c.KeepAlive):
		return fmt.Errorf("OLLAMA_KEEP_ALIVE must be a duration such as 30m, or a number of seconds, not %q", c.KeepAlive)
	case c.TimeoutSeconds < 1:
		return fmt.Errorf("LLM_TIMEOUT_SECONDS must be at least 1, not %d", c.TimeoutSeconds)
	case c.ContextLength < 0:
		return fmt.Errorf("LLM_CONTEXT_LENGTH must be a number of tokens, not %d", c.ContextLength)
	case c.AskTimeoutMS < 0:
		return fmt.Errorf("ASK_OLLAMA_TIMEOUT_MS must be at least 0, not %d", c.AskTimeoutMS)
	case c.MaxRuns < 1:
		return fmt.Errorf("MAX_RUNS must be at least 1, not %d", c.MaxRuns)
	}
	return nil
}

func isValidKeepAlive(value string) bool {
	_, durationErr := time.ParseDuration(value)
	_, integerErr := strconv.Atoi(value)
	return value == "" || durationErr == nil || integerErr == nil
}

func (c *Config) resolvePaths() (err error) {
	if c.DataDir == "" {
		if c.DataDir, err = getDefaultDataDir(); err != nil {
			return fmt.Errorf("set DATA_DIR: there is no default, because %w", err)
		}
	}
	c.CatalogDir = cmp.Or(c.CatalogDir, filepath.Join(c.DataDir, "servers"))
	c.SkillsDir = cmp.Or(c.SkillsDir, filepath.Join(c.DataDir, "skills"))
	c.TraceFile = cmp.Or(c.TraceFile, filepath.Join(c.DataDir, "ollama-mcp-trace.log"))
	if strings.EqualFold(c.TraceFile, "off") {
		c.TraceFile = ""
	}
	for _, path := range []*string{&c.DataDir, &c.CatalogDir, &c.SkillsDir, &c.TraceFile, &c.ModelsDir} {
		if *path == "" {
			continue
		}
		if *path, err = toAbsolutePath(*path); err != nil {
			return err
		}
	}
	return nil
}

func getenv(name string) string { return strings.TrimSpace(os.Getenv(name)) }

func trimStrings(items []string) (trimmed []string) {
	for _, item := range items {
		if item = strings.TrimSpace(item); item != "" {
			trimmed = append(trimmed, item)
		}
	}
	return trimmed
}
