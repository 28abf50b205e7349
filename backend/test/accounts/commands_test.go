//go:build unix

package accounts_test

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"studio/test/modeltest"
	"studio/test/studiotest"
)

// installation is a data directory on which the real binary runs.
type installation struct {
	t      *testing.T
	binary string
	env    []string
	model  *modeltest.Server
	notes  *notesServer
}

func newInstallation(t *testing.T) installation {
	t.Parallel()
	i := installation{t: t, binary: studiotest.Binary(t), model: modeltest.Start(t), notes: startNotesServer(t)}
	catalogDirectory := t.TempDir()
	require.NoError(t, studiotest.WriteCatalog(catalogDirectory, map[string]studiotest.Server{"notes": {"url": i.notes.url}}))
	i.env = []string{
		"DATA_DIR=" + t.TempDir(), "MCP_CATALOG_DIR=" + catalogDirectory, "LLM_BASE_URL=" + i.model.URL, "LLM_MODEL=" + modeltest.DefaultModel,
		"LISTEN_ADDR=127.0.0.1:0", "HOME=" + t.TempDir(),
	}
	scriptWriteCall(i.model)
	return i
}

func (i installation) startServer() (owner client) {
	process, url := studiotest.StartServeProcess(i.t, i.binary, i.env)
	owner = client{i.t, url, process.WaitForOutput(`#token=(\S+)\s`)[1]}
	studiotest.WaitUntil(i.t, "the notes server", func() bool { return owner.get("/mcp/servers").Get("servers.0.available").Bool() })
	return owner
}

func (i installation) newCommand(arguments ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(i.t.Context(), time.Minute)
	i.t.Cleanup(cancel)
	command := exec.CommandContext(ctx, i.binary, arguments...)
	command.Env = slices.Clone(i.env)
	return command
}

func (i installation) requireExit(status int, input string, arguments ...string) (stdout, stderr string) {
	i.t.Helper()
	var output, errorOutput bytes.Buffer
	command := i.newCommand(arguments...)
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(input), &output, &errorOutput
	_ = command.Run()
	require.Equal(i.t, status, command.ProcessState.ExitCode(), "%v: %s%s", arguments, &output, &errorOutput)
	return output.String(), errorOutput.String()
}

func TestAskNeedsOnlyTheModelServer(t *testing.T) {
	i := newInstallation(t)
	_, stderr := i.requireExit(1, "", "ask", "--continue", "Go on")
	assert.Contains(t, stderr, "no previous")
	path := filepath.Join(t.TempDir(), "plan.txt")
	require.NoError(t, os.WriteFile(path, []byte("text of the file"), 0o600))
	i.model.ScriptPrompt("Compare", modeltest.ToolCallResponse("read_note", "{}"), modeltest.TextResponse("They differ."))

	stdout, stderr := i.requireExit(0, "piped text", "ask", "--file", path, "Compare", "these")
	assert.Equal(t, "They differ.\n", stdout)
	assert.Contains(t, stderr, "read_note")
	assert.Regexp(t, `(?s)text of the file.*piped text`, i.model.Requests()[0].Last())

	i.model.SetResponses(modeltest.TextResponse("In length."))
	stdout, stderr = i.requireExit(0, "", "ask", "--continue", "--json", "--quiet", "How?")
	studiotest.AssertJSON(t, stdout, map[string]string{"answer": "In length.", "finish": "stop", "model": modeltest.DefaultModel})
	assert.Empty(t, stderr)
	assert.Contains(t, getLastRequest(i.model).Get("messages").Raw, "They differ.")

	stdout, _ = i.requireExit(1, "", "ask", "--json", "--assistant", "absent", "Hello")
	assert.Contains(t, gjson.Get(stdout, "error").Str, "absent")
}

func TestAskUsesTheRunningStudioAndFailsIfAToolIsWithheld(t *testing.T) {
	i := newInstallation(t)
	owner := i.startServer()
	// Only the running studio is configured with the model server's URL.
	i.env = append(i.env, "LLM_BASE_URL="+modeltest.NewUnreachableURL(t))
	_, stderr := i.requireExit(3, "", "ask", writeRequest)
	assert.Contains(t, stderr, "withheld: notes/save_note")
	assert.Zero(t, i.notes.writeCount.Load())

	owner.createResource("/assistants", object{"name": "scribe", "tool_policies": object{"notes": "allow"}})
	i.requireExit(0, "", "ask", "--assistant", "scribe", writeRequest)
	assert.EqualValues(t, 1, i.notes.writeCount.Load())
	assert.Len(t, owner.get("/conversations").Get("conversations").Array(), 2)

	alice := owner.addUser(object{"name": "alice"})
	i.requireExit(1, "", "ask", "--url", owner.url, "Hello")
	i.env = append(i.env, "STUDIO_API_KEY="+alice.credential)
	i.requireExit(0, "", "ask", "--url", owner.url, "Hello")
	assert.Len(t, alice.get("/conversations").Get("conversations").Array(), 1)
}

// readUntil returns the output up to and including text.
func readUntil(t *testing.T, reader io.Reader, text string) string {
	t.Helper()
	var output []byte
	for buffered := bufio.NewReader(reader); !bytes.HasSuffix(output, []byte(text)); {
		character, err := buffered.ReadByte()
		require.NoError(t, err, "%q is not in %q", text, output)
		output = append(output, character)
	}
	return string(output)
}

func TestAskRequestsApprovalOnATerminal(t *testing.T) {
	i := newInstallation(t)
	i.startServer()
	call := writeCall
	call.Text = "Saving\x1b[8m it."
	i.model.ScriptPrompt(writeRequest, call, modeltest.TextResponse("That is all."))
	for _, test := range []struct {
		keys               string
		isPiped            bool
		status, writeCount int
	}{{"\n", false, 3, 0}, {"\x03", false, 130, 0}, {"y\n", false, 0, 1}, {"a\n", true, 0, 2}} {
		command := i.newCommand("ask", writeRequest)
		if test.isPiped {
			command.Stdin = strings.NewReader("y\n")
		}
		terminal, err := pty.StartWithAttrs(command, nil, &syscall.SysProcAttr{Setsid: true, Setctty: true, Ctty: 2})
		require.NoError(t, err)
		output := readUntil(t, terminal, "[N]o: ")
		assert.Contains(t, output, `"text": "milk"`)
		assert.NotContains(t, output, "\x1b")
		_, err = terminal.WriteString(test.keys)
		require.NoError(t, err)
		remainder, _ := io.ReadAll(terminal) // Linux reports the exit as EIO.
		_ = command.Wait()
		require.NoError(t, terminal.Close())
		assert.Equal(t, test.status, command.ProcessState.ExitCode(), "%q: %s", test.keys, remainder)
		assert.EqualValues(t, test.writeCount, i.notes.writeCount.Load(), "%q", test.keys)
	}
}

func TestAskStreamsAndAnInterruptStopsTheRun(t *testing.T) {
	i := newInstallation(t)
	owner := i.startServer()
	i.model.SetResponses(modeltest.Turn{Text: "An endless answer goes on", Hang: true})
	command := i.newCommand("ask", "--servers=", "Talk")
	stdout, err := command.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, command.Start())
	readUntil(t, stdout, "An endless")
	require.NoError(t, command.Process.Signal(os.Interrupt))
	_ = command.Wait()
	assert.Equal(t, 130, command.ProcessState.ExitCode())
	assert.Equal(t, "[false]", owner.get("/conversations").Get("conversations.#.running").Raw)
	assert.Empty(t, getLastRequest(i.model).Tools())
}

func TestUserCommandsApplyToTheRunningStudio(t *testing.T) {
	i := newInstallation(t)
	owner := i.startServer()
	stdout, _ := i.requireExit(0, "", "user", "add", "alice")
	alice := owner.withCredential(regexp.MustCompile(`#token=(\S+)`).FindStringSubmatch(stdout)[1])
	assert.Equal(t, "alice", alice.get("/me").Get("name").Str)
	owner.withCredential("").requireStatus(http.StatusUnauthorized, http.MethodGet, "/me", nil)
	stdout, _ = i.requireExit(0, "", "user", "list")
	assert.Regexp(t, `alice +active +none +none`, stdout)
	i.requireExit(0, "", "user", "update", "alice", "--servers", "notes")
	assert.Equal(t, `["notes"]`, alice.get("/mcp/servers").Get("servers.#.name").Raw)

	i.model.SetResponses(modeltest.Turn{Text: "An endless answer", Hang: true})
	alice.startRun(object{"content": "Talk"})
	studiotest.WaitUntil(t, "the model request", func() bool { return i.model.Active.Load() == 1 })
	i.requireExit(0, "", "user", "revoke", "alice")
	alice.requireStatus(http.StatusUnauthorized, http.MethodGet, "/me", nil)
	studiotest.WaitUntil(t, "the end of the run", func() bool { return i.model.Active.Load() == 0 })
	i.requireExit(0, "", "user", "remove", "alice")
	_, stderr := i.requireExit(1, "", "user", "key", "alice")
	assert.Contains(t, stderr, "There is no user")
}

func TestEvalLoadsSkillsOnlyFromItsFlag(t *testing.T) {
	i := newInstallation(t)
	arguments := []string{
		"eval", "--suite", "../realmodel/testdata/skill_suite.yaml", "--aids", "on", "--compute=false", "--no-cache", "--workspace", t.TempDir(),
	}
	i.env = append(i.env, "SKILLS_DIR=../realmodel/testdata/skills")
	i.requireExit(0, "", arguments...)
	assert.NotContains(t, getLastRequest(i.model).Last(), "TR-47")
	i.requireExit(0, "", append(arguments, "--skills", "../realmodel/testdata/skills")...)
	assert.Contains(t, getLastRequest(i.model).Last(), "TR-47")
	_, stderr := i.requireExit(1, "", append(arguments, "--skills", t.TempDir())...)
	assert.Contains(t, stderr, "SKILL.md")
}
