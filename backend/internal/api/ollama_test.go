package api_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"studio/internal/config"
	"studio/test/modeltest"
	"studio/test/studiotest"
)

const pullsPath = "/api/v1/ollama/pulls"

func TestOllamaStatusReportsMissingComponents(t *testing.T) {
	other, unreachableURL := modeltest.Start(t), modeltest.NewUnreachableURL(t)
	other.SetFlavor(modeltest.LMStudio)
	for expected, configure := range map[string]func(*config.Config){
		`[true,true,"present",false]`:   func(*config.Config) {},
		`[true,true,"missing",false]`:   func(c *config.Config) { c.Model = "big:70b" },
		`[true,true,"arriving",false]`:  func(c *config.Config) { c.Model, c.ArrivingModel = "big:70b", "big:70b" },
		`[true,false,"present",false]`:  func(c *config.Config) { c.LLMBaseURL = other.URL + "/v1" },
		`[false,false,"unknown",false]`: func(c *config.Config) { c.LLMBaseURL = unreachableURL + "/v1" },
	} {
		status := studiotest.Start(t, studiotest.WithOnlyServers(), studiotest.WithConfig(configure)).Do("GET", "/api/v1/ollama/status", nil)
		assert.Equal(t, expected, status.Get("[reachable,ollama,model_state,remote]").Raw)
		assert.NotEqual(t, status.Get("reachable").Bool(), status.Get("detail").Exists(), status.Body)
	}
}

func TestOllamaModelsReportContextWindowAndGPUUse(t *testing.T) {
	s := studiotest.Start(t, studiotest.WithOnlyServers())
	s.Model.SetModels(
		modeltest.Model{Name: "gpu:1b", Capabilities: []string{"tools"}, Window: 8192, GPU: true},
		modeltest.Model{Name: "cpu:1b", Window: 4096},
		modeltest.Model{Name: "far:cloud", Unloaded: true},
	)
	assert.Equal(t, `[["gpu:1b",["tools"],true,8192,1],["cpu:1b",[],true,4096,0],["far:cloud",[],false,true]]`,
		s.Do("GET", "/api/v1/ollama/models", nil).Get("models.#.[name,capabilities,loaded,window,gpu_share,cloud]").Raw)
}

func TestOllamaModelsReportThinkingLevels(t *testing.T) {
	s, thinking := studiotest.Start(t, studiotest.WithOnlyServers()), []string{"thinking"}
	s.Model.SetFlavor(modeltest.Ollama040)
	s.Model.SetModels(
		modeltest.Model{Name: "levels", Capabilities: thinking, ThinkingLevels: []any{false, "low", "xhigh"}, DefaultThinkingLevel: "low"},
		modeltest.Model{Name: "switch", Capabilities: thinking, ThinkingLevels: []any{true, false}, DefaultThinkingLevel: false},
		modeltest.Model{Name: "unlisted", Capabilities: thinking},
		modeltest.Model{Name: "never"},
	)
	assert.Equal(t, `[[["none","low","xhigh"],"low"],[["none","medium"],"none"],[["none","medium"],"medium"],[[]]]`,
		s.Do("GET", "/api/v1/ollama/models", nil).Get("models.#.[thinking_levels,default_thinking_level]").Raw)
}

func TestOllamaModelsOfferOnlyLargerContextWindows(t *testing.T) {
	s := studiotest.Start(t, studiotest.WithOnlyServers())
	s.Model.SetModels(modeltest.Model{Name: "m:1b", Window: 16384, Unloaded: true})
	assert.Equal(t, `[[]]`, s.Do("GET", "/api/v1/ollama/models", nil).Get("models.0.[window,larger_windows]").Raw)
	assert.Equal(t, `[16384,[32768,40960]]`, s.Do("POST", "/api/v1/ollama/load", `{"model":"m:1b"}`).Get("[window,larger_windows]").Raw)
	assert.Equal(t, http.StatusNotFound, s.Do("POST", "/api/v1/ollama/load", `{"model":"absent"}`).Status)
}

func TestOllamaMutationsRequireTheOwnerToken(t *testing.T) {
	s := studiotest.Start(t, studiotest.WithOnlyServers())
	for _, route := range []string{"POST pull", "POST pulls", "DELETE pulls?model=m", "POST variants"} {
		method, path, _ := strings.Cut(route, " ")
		assert.Equal(t, http.StatusForbidden, s.Do(method, "/api/v1/ollama/"+path, `{"model":"m"}`).Status, route)
	}
}

func TestOllamaPullStreamsProgress(t *testing.T) {
	t.Parallel()
	s := studiotest.Start(t, studiotest.WithOnlyServers())
	succeeded := s.DoAsOwner("POST", "/api/v1/ollama/pull", `{"model":"new:1b"}`).Body
	assert.Contains(t, succeeded, `"completed":2600000000`)
	assert.True(t, strings.HasSuffix(succeeded, "data: {\"status\":\"success\"}\n\n"), succeeded)
	assert.Contains(t, s.DoAsOwner("POST", "/api/v1/ollama/pull", `{"model":"`+modeltest.MissingModel+`"}`).Body,
		"event: error\ndata: {\"error\":{\"message\":\"Ollama could not get")
}

func TestOllamaPullRunsOnTheServerUntilStopped(t *testing.T) {
	t.Parallel()
	s := studiotest.Start(t, studiotest.WithOnlyServers(), studiotest.WithConfig(func(c *config.Config) { c.Model = modeltest.SlowModel }))
	body := map[string]string{"model": modeltest.SlowModel}
	waitForPull := func(expectedPull, expectedModelState string) {
		studiotest.WaitUntil(t, expectedPull, func() bool {
			return s.Do("GET", pullsPath, nil).Get("pulls.#.[state,completed]").Raw == expectedPull
		})
		assert.Equal(t, expectedModelState, s.Do("GET", "/api/v1/ollama/status", nil).Get("model_state").Str)
	}

	for range 2 {
		require.Equal(t, http.StatusAccepted, s.DoAsOwner("POST", pullsPath, body).Status)
	}
	follower := studiotest.Open(t, "POST", s.URL+"/api/v1/ollama/pull", body, "Authorization", "Bearer "+s.OwnerToken)
	require.NoError(t, follower.Body.Close())
	waitForPull(`[["running",2600000000]]`, "arriving")
	assert.EqualValues(t, 1, s.Model.ActivePulls.Load())

	require.Equal(t, http.StatusNoContent, s.DoAsOwner("DELETE", pullsPath+"?model="+modeltest.SlowModel, nil).Status)
	waitForPull(`[["stopped",2600000000]]`, "missing")
	studiotest.WaitUntil(t, "the download to end", func() bool { return s.Model.ActivePulls.Load() == 0 })

	s.Model.ReleaseBarrier(modeltest.PullBarrier)
	s.DoAsOwner("POST", pullsPath, body)
	waitForPull(`[["succeeded",5200000000]]`, "present")
}

func TestOllamaVariantReplacesNoModel(t *testing.T) {
	s := studiotest.Start(t, studiotest.WithOnlyServers())
	for body, expected := range map[string]string{
		`{"from":"qwen3:8b","window":16384}`:                   `"name":"qwen3:8b-16k"`,
		`{"from":"embedder","window":1000}`:                    `"name":"embedder:1000"`,
		`{"from":"qwen3:8b","window":65536}`:                   "between 512 and 40960",
		`{"from":"qwen3:8b","window":16384,"name":"qwen3:8b"}`: "model_exists",
		`{"from":"absent:1b","window":16384}`:                  "model_not_found",
	} {
		assert.Contains(t, s.DoAsOwner("POST", "/api/v1/ollama/variants", body).Body, expected)
	}
	assert.Equal(t, 16384, s.Models.LoadModel(t.Context(), "qwen3:8b-16k").ContextLength)
}
