//go:build linux

package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"time"

	"studio/internal/llm/ollama"
)

// variantName is the model of -model with the context window of -window. It exists only during the model section.
const variantName = "studio-bench"

// taskTotals sums the finished tasks of one system.
type taskTotals struct {
	modelUsage
	taskCount, solvedCount, errorCount int
	seconds                            float64
}

func (t taskTotals) getSecondsPerSolvedTask() measurement {
	if t.solvedCount == 0 {
		return measurement{err: errNotMeasured}
	}
	return measurement{t.seconds / float64(t.solvedCount), t.err}
}

// modelSection runs the tasks on Ollama, through a usageRecorder.
type modelSection struct {
	*bench
	ollamaURL string
	config    systemConfig
	recorder  *usageRecorder
}

// runModelSection measures the seconds per solved task.
func (b *bench) runModelSection(ctx context.Context) error {
	m := modelSection{bench: b, ollamaURL: b.fixturesURL, config: b.newScriptedConfig()}
	description := "The scripted model, which only tests this section"
	if b.ollamaHost != "" {
		m.ollamaURL, m.config.model, description = "http://"+b.ollamaHost, b.model, b.model
	}
	if b.ollamaHost != "" && b.contextLength > 0 {
		m.config.model, description = variantName, fmt.Sprintf("%s with a context window of %d tokens", b.model, b.contextLength)
		if err := ollama.New(ollama.Options{BaseURL: m.ollamaURL + "/v1"}).CreateVariant(ctx, variantName, b.model, b.contextLength); err != nil {
			return err
		}
		defer m.deleteVariant(context.WithoutCancel(ctx))
	}
	target, err := url.Parse(m.ollamaURL)
	if err != nil {
		return err
	}
	m.config.workspace, err = os.MkdirTemp(b.tempDirectory, "files")
	if err != nil {
		return err
	}
	m.recorder = newUsageRecorder(target, b.maxTokens)
	proxy := httptest.NewServer(m.recorder)
	defer proxy.Close()
	m.config.modelServerURL, m.config.maxTokens, m.config.filtersURLs = proxy.URL, b.maxTokens, true
	return m.printTable(ctx, description)
}

func (m modelSection) deleteVariant(ctx context.Context) {
	if _, err := sendHTTP(ctx, http.MethodDelete, m.ollamaURL+"/api/delete", encodeJSON(object{"model": variantName})); err != nil {
		log.Printf("cannot delete the model %s: %v", variantName, err)
	}
}

func (m modelSection) printTable(ctx context.Context, modelDescription string) error {
	const method = "%s; temperature 0, no thinking, at most %d tokens per turn. Each system runs the same model-labelled tasks once, " +
		"with Time, Fetch and the official filesystem server, and starts with an empty prompt cache. " +
		"Seconds include the unsolved tasks. A request that fails or exceeds %s is an error, and its task is unsolved. " +
		"Tokens are Ollama's counts over all rounds, and prompt tokens include the cached ones."
	t := newTable("Seconds per solved task", fmt.Sprintf(method, modelDescription, m.maxTokens, m.answerTimeout),
		"System", "Solved", "Errors", "Seconds", "Seconds per solved task", "Relative to Studio", "Rounds", "Prompt tokens", "Generated tokens")
	defer t.printFootnotes()
	systems := m.listSystems()
	if m.skipsStudio {
		systems = m.listPeers()
	}
	var studio taskTotals
	for i, system := range systems {
		totals, err := m.runTasks(ctx, system)
		if i == 0 && !m.skipsStudio {
			studio = totals
		}
		secondsPerTask := totals.getSecondsPerSolvedTask()
		t.printRow(system.name, fmt.Sprintf("%d of %d", totals.solvedCount, totals.taskCount), fmt.Sprint(totals.errorCount),
			formatNumber(totals.seconds), t.formatCell(secondsPerTask, ""), formatRatio(secondsPerTask, studio.getSecondsPerSolvedTask()),
			fmt.Sprint(totals.roundCount), fmt.Sprint(totals.promptTokens), fmt.Sprint(totals.generatedTokens))
		if err != nil {
			return err
		}
	}
	return nil
}

// runTasks returns the totals of the finished tasks, also after an error.
func (m modelSection) runTasks(ctx context.Context, system system) (totals taskTotals, err error) {
	if err := resetWorkspace(m.config.workspace); err != nil {
		return totals, err
	}
	target, err := system.start(ctx, m.config)
	if err != nil {
		return totals, err
	}
	defer target.stop()
	// A system's lazy initialization must not count toward its first task.
	m.recorder.usesScriptedModel.Store(true)
	_, err = askQuestion(ctx, target.prepare, newWordsQuestion(shortAnswerTokens))
	m.recorder.usesScriptedModel.Store(false)
	if err := cmp.Or(err, m.clearPromptCache(ctx)); err != nil {
		return totals, err
	}
	for _, t := range listTasks(m.fixturesURL) {
		startTime := time.Now()
		answer, requestErr := m.requestAnswer(ctx, target, t.prompt)
		seconds, usage := time.Since(startTime).Seconds(), m.recorder.readAndResetUsage()
		isSolved := requestErr == nil && t.isSolved(answer, startTime, m.config.workspace)
		if err := cmp.Or(ctx.Err(), resetWorkspace(m.config.workspace)); err != nil {
			return totals, err
		}
		log.Printf("%s, %s: solved %t, %.1f s, %d rounds, error %v: %.600q",
			system.name, t.name, isSolved, seconds, usage.roundCount, cmp.Or(requestErr, usage.err), answer)
		totals.add(usage)
		totals.taskCount++
		totals.seconds += seconds
		if isSolved {
			totals.solvedCount++
		}
		if requestErr != nil {
			totals.errorCount++
		}
	}
	return totals, nil
}

// clearPromptCache loads the model and fills its only cache slot with unrelated text.
func (m modelSection) clearPromptCache(ctx context.Context) error {
	body := object{"model": m.config.model, "prompt": "1 2 3", "raw": true, "stream": false, "options": object{"num_predict": 1}}
	_, err := sendHTTP(ctx, http.MethodPost, m.ollamaURL+"/api/generate", encodeJSON(body))
	return err
}

func (m modelSection) requestAnswer(ctx context.Context, target *instance, prompt string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, m.answerTimeout)
	defer cancel()
	response, err := askQuestion(ctx, target.prepare, question{prompt: prompt})
	return extractAnswer(response), err
}
