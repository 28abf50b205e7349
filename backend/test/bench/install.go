//go:build linux

package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var reportedPackagePattern = regexp.MustCompile(`(?m)^(ollama-mcp-bridge|litellm|langgraph|langchain-mcp-adapters|mcp-server-\w+)==\S+`)

func getPeerPath(name string) string { return getRepositoryPath("backend/test/bench/peers/" + name) }

func getNodeModulePath(name string) string { return getPeerPath("node/node_modules/" + name) }

func getFilesystemCommand(directory string) []string {
	return []string{"node", getNodeModulePath("@modelcontextprotocol/server-filesystem/dist/index.js"), directory}
}

// getVenvPath returns the directory of a Python virtual environment, which is kept between benchmarks.
func getVenvPath(name string) string {
	cacheDirectory, _ := os.UserCacheDir() // Without one, the path is relative.
	return filepath.Join(cacheDirectory, "mcp-ollama-studio", "bench", name)
}

func getPythonPath(venvName string) string { return getVenvPath(venvName) + "/bin/python" }

// installPackages installs the pinned packages that the selected sections and peers need.
func (b *bench) installPackages(ctx context.Context) error {
	comparesServers := b.sections.contains("interfaces") && (b.inputs.contains("fetch") || b.inputs.contains("spawn"))
	if len(b.peers) == 0 && !comparesServers && !b.sections.contains("cache") && !b.sections.contains("model") {
		return nil
	}
	for _, name := range append([]string{"servers"}, b.peers...) {
		lockPath := getPeerPath(name + ".txt")
		err := installChangedPackages(ctx, lockPath, getVenvPath(name)+"/pins",
			[]string{"python3", "-m", "venv", "--clear", getVenvPath(name)},
			[]string{getPythonPath(name), "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-deps", "-r", lockPath})
		if err != nil {
			return err
		}
	}
	npmCommand := []string{"npm", "ci", "--silent", "--no-audit", "--prefix", getPeerPath("node")}
	if err := installChangedPackages(ctx, getPeerPath("node/package-lock.json"), getNodeModulePath(".pins"), npmCommand); err != nil {
		return err
	}
	// mcp-server-fetch would otherwise install the latest Readability.js here at its first call.
	directories, _ := filepath.Glob(getVenvPath("servers") + "/lib/python*/site-packages/readabilipy/javascript")
	if len(directories) != 1 {
		return fmt.Errorf("%s has no readabilipy package; delete that directory", getVenvPath("servers"))
	}
	linkPath := directories[0] + "/node_modules"
	return cmp.Or(os.RemoveAll(linkPath), os.Symlink(getNodeModulePath(""), linkPath))
}

// installChangedPackages runs commands unless stampPath has the content of lockPath, and then copies lockPath to it.
func installChangedPackages(ctx context.Context, lockPath, stampPath string, commands ...[]string) error {
	expected, err := os.ReadFile(lockPath)
	installed, _ := os.ReadFile(stampPath)
	if err != nil || bytes.Equal(expected, installed) {
		return err
	}
	log.Print("installing ", lockPath)
	for _, command := range commands {
		output, err := exec.CommandContext(ctx, command[0], command[1:]...).CombinedOutput()
		if err != nil {
			return fmt.Errorf("%s: %w\n%s", command, err, output)
		}
	}
	return os.WriteFile(stampPath, expected, 0o600)
}

func (b *bench) formatPackageVersions() string {
	var versions []string
	for _, name := range append(slices.Clip(b.peers), "servers") {
		pins, _ := os.ReadFile(getPeerPath(name + ".txt"))
		versions = append(versions, reportedPackagePattern.FindAllString(string(pins), -1)...)
	}
	if b.usesStudioServers {
		versions = append(versions, "with the studio's Time and Fetch")
	}
	return strings.ReplaceAll(strings.Join(versions, ", "), "==", " ")
}
