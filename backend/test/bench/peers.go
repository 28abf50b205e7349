//go:build linux

package main

import (
	"context"
	"net"
	"os"
	"path/filepath"
)

func (b *bench) listPeers() (peers []system) {
	peersByFlag := map[string]system{
		"bridge":    {"ollama-mcp-bridge", b.startBridge},
		"litellm":   {"LiteLLM", b.startLiteLLM},
		"langgraph": {"LangGraph", b.startLangGraph},
	}
	for _, name := range b.peers {
		peers = append(peers, peersByFlag[name])
	}
	return peers
}

// buildPeerServers returns the MCP servers of a peer. httpTransport is that peer's name for streamable HTTP.
func (b *bench) buildPeerServers(config systemConfig, httpTransport string) object {
	timeCommand, fetchCommand := []string{getPythonPath("servers"), "-m", "mcp_server_time", "--local-timezone=UTC"}, getPythonFetchCommand()
	if b.usesStudioServers {
		timeCommand, fetchCommand = []string{getStudioBinary(), "mcp", "time"}, []string{getStudioBinary(), "mcp", "fetch"}
	}
	servers, env := object{}, object{"FETCH_ALLOW_HOSTS": b.getFixturesHost(), "PATH": os.Getenv("PATH")}
	commands := map[string][]string{"time": timeCommand, "fetch": b.wrapWithURLFilter(config, fetchCommand...)}
	if config.workspace != "" {
		commands["filesystem"] = getFilesystemCommand(config.workspace)
	}
	for name, command := range commands {
		servers[name] = object{"transport": "stdio", "command": command[0], "args": command[1:], "env": env}
	}
	for name, url := range config.httpServers {
		servers[name] = object{"transport": httpTransport, "url": url}
	}
	return servers
}

// peerSpec describes how to start a peer and send questions to it.
type peerSpec struct {
	healthPath string
	// settings is written to the JSON file that buildCommand receives.
	settings     object
	env          []string
	buildCommand func(port, settingsPath string) []string
	newClient    func(baseURL string, config systemConfig) prepareFunc
}

func (b *bench) startPeer(ctx context.Context, config systemConfig, spec peerSpec) (*instance, error) {
	settingsPath, address := filepath.Join(b.tempDirectory, "peer.json"), findFreeAddress()
	if err := os.WriteFile(settingsPath, encodeJSON(spec.settings), 0o600); err != nil {
		return nil, err
	}
	_, port, _ := net.SplitHostPort(address)
	p, err := b.startServer(ctx, address, spec.healthPath, spec.env, spec.buildCommand(port, settingsPath)...)
	if err != nil {
		return nil, err
	}
	return &instance{process: p, prepare: spec.newClient(p.url, config)}, nil
}

func (b *bench) startBridge(ctx context.Context, config systemConfig) (*instance, error) {
	return b.startPeer(ctx, config, peerSpec{
		healthPath: "/health",
		settings:   object{"mcpServers": b.buildPeerServers(config, "http")},
		buildCommand: func(port, settingsPath string) []string {
			return []string{
				getPythonPath("bridge"), getPeerPath("bridge.py"), "--config", settingsPath, "--host", "127.0.0.1", "--port", port,
				"--ollama-url", config.modelServerURL, "--max-tool-rounds", "12",
			}
		},
		newClient: newOllamaClient,
	})
}

func (b *bench) startLiteLLM(ctx context.Context, config systemConfig) (*instance, error) {
	env := []string{
		"LITELLM_MASTER_KEY=" + apiKey, "LITELLM_MODE=PRODUCTION", "LITELLM_LOG=ERROR", "OLLAMA_API_BASE=" + config.modelServerURL,
		"LITELLM_ENABLE_MCP_STDIO=true",
		"LITELLM_MCP_STDIO_EXTRA_COMMANDS=" + filepath.Base(getStudioBinary()) + "," + filepath.Base(b.executable),
	}
	for _, download := range []string{"MODEL_COST_MAP", "ANTHROPIC_BETA_HEADERS", "AUTOROUTER_PRESETS", "BLOG_POSTS", "POLICY_TEMPLATES"} {
		env = append(env, "LITELLM_LOCAL_"+download+"=True")
	}
	model := object{
		"model_name": config.model, "model_info": object{"supports_function_calling": true},
		"litellm_params": object{"model": "ollama_chat/" + config.model, "api_base": config.modelServerURL},
	}
	return b.startPeer(ctx, config, peerSpec{
		healthPath: "/health/liveliness",
		settings:   object{"model_list": []object{model}, "mcp_servers": b.buildPeerServers(config, "http")},
		env:        env,
		buildCommand: func(port, settingsPath string) []string {
			return []string{getVenvPath("litellm") + "/bin/litellm", "--config", settingsPath, "--host", "127.0.0.1", "--port", port}
		},
		newClient: func(baseURL string, config systemConfig) prepareFunc {
			tool := object{"type": "mcp", "server_label": "litellm", "server_url": "litellm_proxy", "require_approval": "never"}
			return newCompletionsClientWithFields(baseURL, config, object{"tools": []object{tool}})
		},
	})
}

func (b *bench) startLangGraph(ctx context.Context, config systemConfig) (*instance, error) {
	return b.startPeer(ctx, config, peerSpec{
		healthPath: "/health",
		settings: object{
			"servers": b.buildPeerServers(config, "streamable_http"),
			"model":   config.model, "base_url": config.modelServerURL + "/v1", "max_tokens": config.maxTokens,
		},
		env: []string{"LANGSMITH_TRACING=false"},
		buildCommand: func(port, settingsPath string) []string {
			return []string{getPythonPath("langgraph"), getPeerPath("react_agent.py"), port, settingsPath}
		},
		newClient: newCompletionsClient,
	})
}
