//go:build linux

package main

import (
	"context"

	"studio/test/modeltest"
)

// systemConfig contains the settings of a system. Every system also has Time and Fetch.
type systemConfig struct {
	// modelServerURL has no /v1 suffix.
	modelServerURL, model string
	maxTokens             int
	// httpServers maps the name of each additional MCP server to its URL.
	httpServers map[string]string
	// workspace, if set, adds the official filesystem server on that directory.
	workspace string
	// filtersURLs restricts the fetch server to the local site, because a real model invents URLs.
	filtersURLs bool
	// enablesAllBuiltins adds the studio's other built-in servers.
	enablesAllBuiltins bool
}

func (b *bench) newScriptedConfig() systemConfig {
	return systemConfig{modelServerURL: b.fixturesURL, model: modeltest.DefaultModel, maxTokens: 30_000}
}

// system is one interface of the studio, or a peer.
type system struct {
	name  string
	start func(context.Context, systemConfig) (*instance, error)
}

// instance is a running system.
type instance struct {
	*process
	prepare prepareFunc
	// proxy is the reverse proxy in front of process, or nil.
	proxy *process
}

func (i *instance) stop() {
	if i.proxy != nil {
		i.proxy.stop()
	}
	i.process.stop()
}

// listSystems returns the studio with streamed chat completions, followed by the selected peers.
func (b *bench) listSystems() []system {
	return append([]system{{"Studio", b.startStudio}}, b.listPeers()...)
}
