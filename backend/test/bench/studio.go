//go:build linux

package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"studio/test/studiotest"
)

const defaultCatalogPath = "backend/internal/mcphost/catalog/defaults"

func (b *bench) buildCatalog(config systemConfig) (map[string]studiotest.Server, error) {
	catalog := map[string]studiotest.Server{}
	for _, name := range []string{"time", "fetch"} {
		data, err := os.ReadFile(getRepositoryPath(filepath.Join(defaultCatalogPath, name+".json")))
		if err != nil {
			return nil, err
		}
		catalog[name], _ = gjson.ParseBytes(data).Value().(object)
	}
	if config.filtersURLs {
		command := b.wrapWithURLFilter(config, getStudioBinary(), "mcp", "fetch")
		maps.Copy(catalog["fetch"], object{"command": command[0], "args": command[1:], "env": object{"FETCH_ALLOW_HOSTS": b.getFixturesHost()}})
	}
	if config.enablesAllBuiltins {
		for _, arguments := range [][]string{{"compute"}, {"search"}, {"ollama"}, {"files", getRepositoryPath("docs")}} {
			catalog[arguments[0]] = object{"command": "studio", "args": append([]string{"mcp"}, arguments...)}
		}
	}
	// The peers have no approval mechanism, and the studio omits tools that require approval from API requests.
	for name, url := range config.httpServers {
		catalog[name] = object{"url": url, "approval": "allow"}
	}
	if config.workspace != "" {
		command := getFilesystemCommand(config.workspace)
		catalog["filesystem"] = object{"command": command[0], "args": command[1:], "approval": "allow"}
	}
	return catalog, nil
}

// writeStudioConfig creates a data directory with a catalog, and returns the studio's environment variables.
func (b *bench) writeStudioConfig(config systemConfig) (env []string, err error) {
	catalog, err := b.buildCatalog(config)
	if err != nil {
		return nil, err
	}
	dataDirectory, err := os.MkdirTemp(b.tempDirectory, "")
	if err != nil {
		return nil, err
	}
	env = []string{
		"DATA_DIR=" + dataDirectory, "LLM_BASE_URL=" + config.modelServerURL + "/v1", "LLM_MODEL=" + config.model,
		"FETCH_ALLOW_HOSTS=" + b.getFixturesHost(), "SEARCH_URL=" + b.fixturesURL,
	}
	return env, studiotest.WriteCatalog(filepath.Join(dataDirectory, "servers"), catalog)
}

func (b *bench) startStudio(ctx context.Context, config systemConfig) (*instance, error) {
	env, err := b.writeStudioConfig(config)
	if err != nil {
		return nil, err
	}
	address := findFreeAddress()
	p, err := b.startServer(ctx, address, "/health", append(env, "LISTEN_ADDR="+address), getStudioBinary(), "serve")
	if err != nil {
		return nil, err
	}
	// Unlike the peers, the studio responds to /health before its MCP servers are connected.
	for {
		status, err := sendHTTP(ctx, http.MethodGet, p.url+"/api/v1/mcp/servers", nil)
		if err == nil && !gjson.GetBytes(status, "servers.#(available==false)").Exists() {
			return &instance{process: p, prepare: newCompletionsClient(p.url, config)}, nil
		}
		if err != nil || time.Since(p.startTime) > time.Minute {
			p.stop()
			return nil, cmp.Or(err, fmt.Errorf("the MCP servers did not connect: %s", gjson.GetBytes(status, "servers.#.detail")))
		}
		time.Sleep(10 * time.Millisecond)
	}
}

// newStudioSystem returns the studio with the client of another HTTP interface.
func (b *bench) newStudioSystem(name string, newClient func(baseURL string, config systemConfig) prepareFunc) system {
	return system{name, func(ctx context.Context, config systemConfig) (*instance, error) {
		studio, err := b.startStudio(ctx, config)
		if err == nil {
			studio.prepare = newClient(studio.url, config)
		}
		return studio, err
	}}
}

func (b *bench) startStudioBehindNginx(ctx context.Context, config systemConfig) (*instance, error) {
	studio, err := b.startStudio(ctx, config)
	if err != nil {
		return nil, err
	}
	address := findFreeAddress()
	env := []string{
		"LISTEN=" + address, "BACKEND=" + strings.TrimPrefix(studio.url, "http://"), "APP_ROOT=" + b.tempDirectory, "API_ORIGIN=",
		"NGINX_LOCAL_RESOLVERS=" + findFreeAddress(), // BACKEND is an IP address, so nginx never queries the resolver.
	}
	studio.proxy, err = b.startServer(ctx, address, "/health", env,
		getRepositoryPath("backend/test/deploy/nginx.sh"), getRepositoryPath("frontend/nginx.conf.template"))
	if err != nil {
		studio.stop()
		return nil, err
	}
	studio.prepare = newCompletionsClient(studio.proxy.url, config)
	return studio, nil
}
