package gallery_test

import (
	"encoding/json"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"studio/internal/mcphost/catalog"
	"studio/internal/mcphost/gallery"
)

func TestEveryServerBuildsAValidSpecAndIsThenMarkedAsAdded(t *testing.T) {
	directory := t.TempDir()
	valuesByKind := map[string]string{
		"text": "https://a.example/", "secret": "postgres://me:hunter-one@db",
		"path": filepath.Join(directory, "file"), "directories": directory, "choice": "brave",
	}
	for index, server := range gallery.ListServers(nil) {
		values := map[string]string{}
		for _, parameter := range server.Parameters {
			values[parameter.Name] = valuesByKind[parameter.Kind]
		}
		spec, err := gallery.BuildSpec(gallery.Selection{ID: server.ID, Values: values})
		require.NoError(t, err, server.ID)
		_, err = catalog.ApplyEdit(catalog.Spec{}, spec)
		require.NoError(t, err, server.ID)
		encoded, _ := json.Marshal(spec)
		assert.NotContains(t, string(encoded), `\u003c`, "a placeholder remains")
		assert.NotContains(t, spec.FormatCommandLine(), "hunter")

		for otherIndex, other := range gallery.ListServers([]catalog.Connection{spec.Connection}) {
			assert.Equal(t, otherIndex == index, other.Added, "%s after adding %s", other.ID, server.ID)
		}
	}
}

func TestParameterValuesAreNormalized(t *testing.T) {
	home, other := t.TempDir(), t.TempDir()
	t.Setenv("HOME", home)
	spec, err := gallery.BuildSpec(gallery.Selection{ID: "files", Values: map[string]string{"directories": "~\r\n\n \"" + other + "/\" "}})
	require.NoError(t, err)
	assert.Equal(t, []string{"mcp", "files", home, other}, spec.Args)

	spec, err = gallery.BuildSpec(gallery.Selection{ID: "search", Values: map[string]string{"url": "http://localhost:8888"}})
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"SEARCH_URL": "http://localhost:8888"}, spec.Env)
}

func TestInvalidValuesAreRejectedByName(t *testing.T) {
	t.Setenv("SEARCH_URL", "")
	t.Setenv("SEARCH_PROVIDER", "")
	for _, test := range []struct{ id, parameter, value, expected string }{
		{"absent", "a", "b", "no server"},
		{"files", "directory", "/", "no parameter"},
		{"files", "directories", " ", `the field "Directories" is required`},
		{"files", "directories", "notes", `"notes" must be an absolute path`},
		{"files", "directories", filepath.Join(t.TempDir(), "absent"), "is not a directory"},
		{"github", "token", "a\nb", "single line"},
		{"search", "provider", "other", "must be one of"},
		{"search", "api_key", "k", `either "SearXNG URL" or "Hosted provider" is required`},
	} {
		_, err := gallery.BuildSpec(gallery.Selection{ID: test.id, Values: map[string]string{test.parameter: test.value}})
		assert.ErrorContains(t, err, test.expected)
	}
}

func TestAMissingRuntimeHasAdvice(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	runtimes := map[string]gallery.Runtime{}
	for _, server := range gallery.ListServers(nil) {
		runtimes[server.ID] = server.Runtime
	}
	assert.Equal(t, gallery.Runtime{Installed: true}, runtimes["files"])
	assert.Equal(t, gallery.Runtime{Installed: true}, runtimes["notion"])
	assert.False(t, runtimes["git"].Installed)
	assert.Contains(t, runtimes["git"].Advice, "Install uv")
}
