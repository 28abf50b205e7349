package ollama

import (
	"context"

	"studio/internal/apperr"
	"studio/internal/llm"
)

// ModelDetails contains the family, the parameter count and the quantization of a model.
type ModelDetails struct {
	Family        string `json:"family"`
	ParameterSize string `json:"parameter_size"`
	Quantization  string `json:"quantization_level"`
}

// ListModels returns the installed models.
func (c *Client) ListModels(ctx context.Context) ([]llm.Model, error) {
	if c.detectServer(ctx).isOtherServer() {
		return c.openai.ListModels(ctx)
	}
	var response struct {
		Models []struct {
			llm.Model
			Digest     string       `json:"digest"`
			RemoteHost string       `json:"remote_host"`
			Details    ModelDetails `json:"details"`
		} `json:"models"`
	}
	err := c.fetchNativeJSON(ctx, "/api/tags", nil, &response)
	if apperr.Has(err, llm.CodeUnreachable) {
		return nil, err
	}
	if err != nil || response.Models == nil {
		return c.openai.ListModels(ctx)
	}
	models := make([]llm.Model, len(response.Models))
	for i, entry := range response.Models {
		models[i] = entry.Model
		models[i].Digest, models[i].Parameters, models[i].Quantization = entry.Digest, entry.Details.ParameterSize, entry.Details.Quantization
		models[i].Cloud = entry.RemoteHost != "" || llm.IsCloudModelName(entry.Name)
	}
	return models, nil
}

// LoadedModel is a model in memory.
type LoadedModel struct {
	Name   string `json:"name"`
	Digest string `json:"digest"`
	Size   int64  `json:"size"`
	// VRAMSize is the part of Size that is on a GPU.
	VRAMSize      int64        `json:"size_vram"`
	ContextLength int          `json:"context_length"`
	Details       ModelDetails `json:"details"`
}

// ListLoadedModels returns the models that Ollama has in memory.
func (c *Client) ListLoadedModels(ctx context.Context) ([]LoadedModel, error) {
	var response struct {
		Models []LoadedModel `json:"models"`
	}
	err := c.fetchNativeJSON(ctx, "/api/ps", nil, &response)
	return response.Models, err
}
