package app

import (
	"context"
	"path/filepath"

	"studio/internal/agent"
	"studio/internal/assistant"
	"studio/internal/config"
	"studio/internal/llm/ollama"
	"studio/internal/memory"
	"studio/internal/modelmanager"
	"studio/internal/resolver"
	"studio/internal/skill"
)

// NewAgentOptions returns the agent's options for cfg.
func NewAgentOptions(
	cfg config.Config, client *ollama.Client, resolveRequest func(context.Context, agent.Request) (agent.Request, error),
) agent.Options {
	return agent.Options{
		Temperature:      cfg.Temperature,
		MaxRuns:          cfg.MaxRuns,
		AllowCloudModels: cfg.AllowCloudModels(),
		FallbackModel:    cfg.FallbackModel,
		Embed:            NewEmbedFunc(cfg, client),
		ResolveRequest:   resolveRequest,
		ModelStats:       agent.NewModelStats(filepath.Join(cfg.DataDir, "guidance.json")),
	}
}

// NewResolver returns a resolver with the default model and the skills, which need no database.
func NewResolver(cfg config.Config, client *ollama.Client, models *modelmanager.Manager) resolver.Resolver {
	return resolver.Resolver{
		GetDefaultModel: models.GetDefaultModel, GetProfile: client.GetProfile,
		Skills: skill.NewLibrary(cfg.SkillsDir), AllowCloudModels: cfg.AllowCloudModels(),
	}
}

// ExtendResolver returns base with the assistants and memories of the database.
func (s SessionStore) ExtendResolver(base resolver.Resolver) resolver.Resolver {
	base.Assistants, base.Memories = assistant.New(s.database, s.Service), memory.New(s.database, s.RequestErasure)
	return base
}
