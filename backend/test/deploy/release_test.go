//go:build release

package deploy

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"studio/test/modeltest"
	"studio/test/studiotest"
)

// runShell runs a script with the test's own environment, which configures the package registries.
func runShell(t *testing.T, dir, script string, env ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), append(env, "GOFLAGS=", "MAKEFLAGS=")...)
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s\n%s", script, output)
}

func cloneRepository(t *testing.T) string {
	dir := t.TempDir()
	runShell(t, dir, `git clone -q "file://$SOURCE" .`, "SOURCE="+studiotest.RepositoryRoot())
	return dir
}

// assertToolRunCompletes starts a binary with no programs on PATH, asserts that a run with a tool call completes, and returns its URL.
func assertToolRunCompletes(t *testing.T, binary string) string {
	model, catalog := modeltest.Start(t), t.TempDir()
	model.SetResponses(modeltest.ToolCallResponse("get_current_time", `{"timezone":"Asia/Tokyo"}`), modeltest.TextResponse("Done."))
	writeFile(t, filepath.Join(catalog, "time.json"), `{"name": "time", "command": "studio", "args": ["mcp", "time"]}`)
	env := []string{"PATH=" + t.TempDir(), "MCP_CATALOG_DIR=" + catalog, formatBaseURLSetting(model)}
	_, url := studiotest.StartServeProcess(t, binary, env)

	request := newChatRequest("What time is it in Tokyo?", false)
	request["mcp_servers"] = []string{"time"}
	answer := studiotest.Send(t, http.MethodPost, url+"/v1/chat/completions", request)
	require.Equal(t, "Done.", answer.Get("choices.0.message.content").Str, answer.Body)
	assert.Contains(t, model.Requests()[1].Last(), "+09:00")
	return url
}

// assertPDFTaskCompletes starts a binary with no programs on PATH, and has the Files server read a PDF and save a note about it.
func assertPDFTaskCompletes(t *testing.T, binary string) {
	model, catalog, directory := modeltest.Start(t), t.TempDir(), t.TempDir()
	writeFile(t, filepath.Join(directory, "contract.pdf"), readFile(t, getRepositoryPath("backend/internal/document/testdata/contract.pdf")))
	require.NoError(t, studiotest.WriteCatalog(catalog, map[string]studiotest.Server{
		"files": {"command": "studio", "args": []string{"mcp", "files", directory}, "approval": "allow"},
	}))
	model.SetResponses(
		modeltest.ToolCallResponse("read_file", `{"path":"contract.pdf"}`),
		modeltest.ToolCallResponse("write_file", `{"path":"price.txt","content":"1.75"}`),
		modeltest.TextResponse("Saved."),
	)
	env := []string{"PATH=" + t.TempDir(), "MCP_CATALOG_DIR=" + catalog, formatBaseURLSetting(model)}
	_, url := studiotest.StartServeProcess(t, binary, env)
	studiotest.WaitUntil(t, "the Files server to start", func() bool {
		return studiotest.Send(t, http.MethodGet, url+"/api/v1/mcp/servers", nil).Get("servers.0.available").Bool()
	})

	request := newChatRequest("Read contract.pdf and save the winter price to price.txt.", false)
	request["mcp_servers"] = []string{"files"}
	answer := studiotest.Send(t, http.MethodPost, url+"/v1/chat/completions", request)
	require.Equal(t, "Saved.", answer.Get("choices.0.message.content").Str, answer.Body)
	assert.Contains(t, model.Requests()[1].Last(), "| Winter | 1.75 |")
	assert.Contains(t, readFile(t, filepath.Join(directory, "price.txt")), "1.75")
}

func assertAppIsServed(t *testing.T, url string) {
	page := studiotest.Send(t, http.MethodGet, url, nil).Body
	script := regexp.MustCompile(`/assets/[^"]+\.js`).FindString(page)
	require.NotEmpty(t, script, page)
	assert.Equal(t, http.StatusOK, studiotest.Send(t, http.MethodGet, url+script, nil).Status)
}

func TestReleaseWorksWithoutItsCheckout(t *testing.T) {
	checkout, installed, unpacked := cloneRepository(t), t.TempDir(), t.TempDir()
	runShell(t, checkout, `make install dist PREFIX="$INSTALLED" VERSION=1.2.3 PLATFORMS=$PLATFORM
		cd dist && shasum -a 256 -c checksums.txt && tar -xzf *.tar.gz -C "$UNPACKED" --strip-components 1`,
		"INSTALLED="+installed, "UNPACKED="+unpacked, "PLATFORM="+runtime.GOOS+"/"+runtime.GOARCH)
	require.NoError(t, os.RemoveAll(checkout))

	for _, binary := range []string{filepath.Join(installed, "bin/studio"), filepath.Join(unpacked, "studio")} {
		assertAppIsServed(t, assertToolRunCompletes(t, binary))
		assertPDFTaskCompletes(t, binary)
	}
	studiotest.StartProcess(t, nil, filepath.Join(unpacked, "studio"), "--version").WaitForOutput(`studio version 1\.2\.3`)
}

// runBuildStage executes a Dockerfile's stage named build on the host, checks that the other stages' COPY sources exist, and returns the
// stage's working directory.
func runBuildStage(t *testing.T, context string) string {
	ignored, _ := os.ReadFile(filepath.Join(context, ".dockerignore"))
	for pattern := range strings.FieldsSeq(string(ignored)) {
		if name, anywhere := strings.CutPrefix(pattern, "**/"); anywhere {
			runShell(t, context, `find . -name "$NAME" -prune -exec rm -r {} +`, "NAME="+name)
		} else {
			require.NoError(t, os.RemoveAll(filepath.Join(context, pattern)))
		}
	}
	work, building := t.TempDir(), false
	var arguments []string
	for line := range strings.Lines(readFile(t, filepath.Join(context, "Dockerfile"))) {
		instruction, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		switch {
		case instruction == "FROM":
			building = strings.HasSuffix(rest, " AS build")
		case instruction == "ARG":
			arguments = append(arguments, rest)
		case instruction == "RUN" && building:
			runShell(t, work, rest, arguments...)
		case instruction == "COPY" && building:
			runShell(t, context, "cp -R "+rest[:strings.LastIndex(rest, " ")]+` "$WORK"`, "WORK="+work)
		case instruction == "COPY":
			words := strings.Fields(rest)
			source := filepath.Join(context, words[len(words)-2])
			if words[0] == "--from=build" {
				source = filepath.Join(work, strings.TrimPrefix(words[1], "/src"))
			}
			_, err := os.Stat(source)
			require.NoError(t, err)
		}
	}
	return work
}

func TestReleaseDockerfilesBuildFromTheirContexts(t *testing.T) {
	checkout := cloneRepository(t)
	assertToolRunCompletes(t, filepath.Join(runBuildStage(t, filepath.Join(checkout, "backend")), "studio"))
	assert.Contains(t, readFile(t, filepath.Join(runBuildStage(t, filepath.Join(checkout, "frontend")), "dist/index.html")), "/assets/")
	runBuildStage(t, filepath.Join(checkout, "ollama"))
}
