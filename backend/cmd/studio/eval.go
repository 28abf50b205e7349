package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"studio/internal/agent"
	"studio/internal/app"
	"studio/internal/config"
	"studio/internal/eval"
	"studio/internal/mcphost"
	"studio/internal/resolver"
	"studio/internal/skill"
)

type evalOptions struct {
	filter      eval.Filter
	runner      eval.Runner
	environment eval.EnvironmentOptions
	proxy       eval.ProxyOptions

	suitePaths                         []string
	model, bfclPath, aids, resultsPath string
	skillsDirectory                    string
	seed                               int64
	printJSON, noCache                 bool
	measureSelection, verify           bool

	output, progress io.Writer
}

func newEvalCommand() *cobra.Command {
	var o evalOptions
	command := &cobra.Command{
		Use:   "eval",
		Short: "Score a model on tool tasks",
		Long: `Runs tasks against a model at temperature 0, in a plain tool loop and in the studio's
loop, and judges the final state and the answer. The tasks use real MCP servers, which
are installed on first use, in a temporary workspace. Ctrl-C prints the totals so far.`,
		Example: `  studio eval --model llama3.2 --limit 1       one task of each category
  studio eval --suite my-tasks.yaml            your own tasks and servers
  studio eval --bfcl ./bfcl --half report      Berkeley's function-calling cases`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			o.output, o.progress = cmd.OutOrStdout(), cmd.ErrOrStderr()
			return o.run(cmd.Context())
		},
	}
	flags := command.Flags()
	flags.StringVar(&o.model, "model", "", "the `model` to score (default LLM_MODEL)")
	flags.StringVar(&o.proxy.BaseURL, "base-url", "", "the model server's `URL` (default LLM_BASE_URL)")
	flags.StringVar(&o.aids, "aids", "both", "off is the plain loop, on is the studio's loop; or both")
	flags.StringArrayVar(&o.suitePaths, "suite", nil, "run the tasks of this YAML `file` instead of the built-in tasks (repeatable)")
	flags.StringVar(&o.bfclPath, "bfcl", "", "run the BFCL file or directory at this `path` instead of the built-in tasks")

	flags.StringVar(&o.filter.Half, "half", "", "run one half of the tasks: tune or report")
	flags.StringSliceVar(&o.filter.Categories, "category", nil, "run only these `categories`")
	flags.StringSliceVar(&o.filter.Sets, "set", nil, "run only the tasks of these server `sets`")
	flags.StringVar(&o.filter.IDPattern, "id", "", "run only the tasks whose id matches this `regexp`")
	flags.IntVar(&o.filter.Limit, "limit", 0, "run at most `n` tasks of each category")

	flags.IntVar(&o.runner.Sampling.MaxTokens, "max-tokens", 256, "limit each round's output to `n` tokens, thinking included")
	flags.IntVar(&o.runner.MaxSteps, "max-steps", 8, "limit each run to `n` rounds with tool calls")
	flags.StringVar(&o.runner.Sampling.ReasoningEffort, "reasoning-effort", "none", "the thinking `level`; empty is the model's default")
	flags.Int64Var(&o.seed, "seed", 1, "the model's random seed")
	flags.BoolVar(&o.runner.AddCompute, "compute", true, "add the compute server in the studio's loop")
	flags.StringVar(&o.skillsDirectory, "skills", "", "use the skills in this `directory` in the studio's loop")
	flags.BoolVar(&o.runner.IsolateTasks, "isolate", false, "discard what the agent learned about the model after each task")
	flags.BoolVar(&o.environment.UseStudioFiles, "studio-files", false, "replace the official filesystem server with the built-in Files")
	flags.StringVar(&o.environment.WorkspaceDirectory, "workspace", filepath.Join(os.TempDir(), "studio-eval"),
		"the empty `directory` that the tools work in")

	flags.BoolVar(&o.noCache, "no-cache", false, "neither read nor write the response cache")
	flags.StringVar(&o.proxy.CacheName, "cache-name", "", "identify the model server in the response cache by this `name`, not by its URL")
	flags.StringVar(&o.runner.TranscriptDirectory, "transcripts", "", "write transcripts to this `directory` (default: in the user's cache)")
	flags.StringVar(&o.resultsPath, "results", "", "append each result to this `file` as a line of JSON")
	flags.BoolVar(&o.printJSON, "json", false, "print the totals as JSON")
	flags.BoolVar(&o.verify, "verify", false, "replay each task's solution against the servers, without a model")
	flags.BoolVar(&o.measureSelection, "selection", false, "with --bfcl: score only tool selection, without a model")
	command.MarkFlagsMutuallyExclusive("bfcl", "suite")
	command.MarkFlagsMutuallyExclusive("bfcl", "verify")
	return command
}

var variantsByAids = map[string][]eval.Variant{
	"off":  {eval.VariantPlain},
	"on":   {eval.VariantStudio},
	"both": {eval.VariantPlain, eval.VariantStudio},
}

func (o *evalOptions) run(ctx context.Context) error {
	o.runner.Variants = variantsByAids[o.aids]
	switch {
	case o.runner.Variants == nil:
		return fmt.Errorf("--aids must be off, on or both, not %q", o.aids)
	case o.runner.Sampling.MaxTokens < 1 || o.filter.Limit < 0:
		return errors.New("--max-tokens and --limit must be positive")
	case o.runner.MaxSteps < 1 || o.runner.MaxSteps > agent.StepLimit:
		return fmt.Errorf("--max-steps must be between 1 and %d", agent.StepLimit)
	case o.measureSelection && o.bfclPath == "":
		return errors.New("--selection needs --bfcl")
	}
	if err := checkSkills(o.skillsDirectory); err != nil {
		return err
	}
	userCacheDirectory, err := os.UserCacheDir()
	if err != nil {
		return err
	}
	o.environment.CacheDirectory = filepath.Join(userCacheDirectory, "mcp-ollama-studio")
	if o.bfclPath != "" {
		return o.runBFCL(ctx)
	}
	return o.runSuite(ctx)
}

// checkSkills rejects a directory with which the evaluation would silently run without the expected skills.
func checkSkills(directory string) error {
	if directory == "" {
		return nil
	}
	skills := skill.NewLibrary(directory).List()
	if len(skills) == 0 {
		return fmt.Errorf("--skills: %s has no subdirectory with a SKILL.md", directory)
	}
	for _, listed := range skills {
		if listed.Error != "" {
			return fmt.Errorf("--skills: %s/%s", listed.Name, listed.Error)
		}
	}
	return nil
}

func (o *evalOptions) runBFCL(ctx context.Context) error {
	all, err := eval.LoadBFCL(o.bfclPath)
	if err != nil {
		return err
	}
	tasks, err := o.filter.Apply(all)
	if err != nil {
		return err
	}
	if o.measureSelection {
		return o.printTotals(eval.MeasureSelection(ctx, all, tasks))
	}
	return o.scoreModel(ctx, tasks)
}

func (o *evalOptions) runSuite(ctx context.Context) (err error) {
	suite, err := eval.LoadSuite(o.suitePaths...)
	if err != nil {
		return err
	}
	tasks, err := o.filter.Apply(suite.Tasks)
	if err != nil {
		return err
	}
	o.environment.Version, o.environment.Progress = version, o.progress
	o.runner.Environment, err = eval.OpenEnvironment(ctx, suite, o.environment)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, o.runner.Environment.Close()) }()
	if o.verify {
		return o.verifyTasks(ctx, tasks)
	}
	return o.scoreModel(ctx, tasks)
}

func (o *evalOptions) verifyTasks(ctx context.Context, tasks []eval.Task) error {
	defectCount := 0
	err := o.runner.Environment.Verify(ctx, tasks, func(id string, defect error) {
		if defect != nil {
			defectCount++
			fmt.Fprintf(o.output, "%s: %v\n", id, defect)
		}
	})
	if err != nil {
		return err
	}
	if defectCount > 0 {
		return fmt.Errorf("%d of %d tasks failed verification", defectCount, len(tasks))
	}
	_, err = fmt.Fprintf(o.output, "Verified %d tasks.\n", len(tasks))
	return err
}

func (o *evalOptions) scoreModel(ctx context.Context, tasks []eval.Task) error {
	closeModel, err := o.connectModel(ctx)
	if err != nil {
		return err
	}
	defer closeModel()
	resultsFile, err := os.OpenFile(cmp.Or(o.resultsPath, os.DevNull), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer resultsFile.Close()
	encoder := json.NewEncoder(resultsFile)
	encoder.SetEscapeHTML(false)

	var results []eval.Result
	o.runner.OnResult = func(result eval.Result) error {
		results = append(results, result)
		fmt.Fprintf(o.progress, "%4d/%d  %s\n", len(results), len(tasks)*len(o.runner.Variants), result)
		return encoder.Encode(result)
	}
	o.runner.TranscriptDirectory = cmp.Or(o.runner.TranscriptDirectory,
		filepath.Join(o.environment.CacheDirectory, "eval-transcripts", time.Now().Format("20060102-150405")))
	fmt.Fprintf(o.progress, "Scoring %s on %d tasks. Ctrl-C prints the totals so far.\nTranscripts: %s\n",
		o.model, len(tasks), o.runner.TranscriptDirectory)
	err = o.runner.Run(ctx, tasks)
	if ctx.Err() != nil {
		err = errors.New("interrupted")
	}
	if len(results) == 0 {
		return err
	}
	report := eval.Report{Model: o.model, Planned: len(tasks), Variants: eval.SumResults(results, o.runner.Variants)}
	return errors.Join(err, o.printTotals(report))
}

// connectModel starts the caching proxy, and configures the runner to create agents that use it.
func (o *evalOptions) connectModel(ctx context.Context) (closeModel func(), err error) {
	cfg, err := config.Load()
	if err != nil {
		return nil, err
	}
	if o.model == "" {
		client := app.NewModelClient(cfg)
		defer client.Close()
		manager := app.NewModelManager(cfg, client, func(ctx context.Context) string { return app.ReadStoredModel(ctx, cfg.DataDir) })
		defer manager.Close()
		o.model = manager.GetDefaultModel(ctx)
	}
	o.proxy.BaseURL = cmp.Or(o.proxy.BaseURL, cfg.LLMBaseURL)
	if !o.noCache {
		o.proxy.CacheDirectory = filepath.Join(o.environment.CacheDirectory, "eval-responses")
	}
	o.runner.Proxy, err = eval.StartModelProxy(ctx, o.proxy)
	if err != nil {
		return nil, err
	}
	cfg.LLMBaseURL = o.runner.Proxy.BaseURL()
	client := app.NewModelClient(cfg)
	embed := app.NewEmbedFunc(cfg, client)
	skillResolver := resolver.Resolver{
		GetDefaultModel: func(context.Context) string { return o.model }, GetProfile: client.GetProfile,
		Skills: skill.NewLibrary(o.skillsDirectory),
	}
	o.runner.Sampling.Temperature, o.runner.Sampling.Seed = new(0.0), &o.seed
	modelStats := agent.NewModelStats("")
	o.runner.NewAgent = func(host *mcphost.Manager, variant eval.Variant) *agent.Agent {
		options := agent.Options{Model: o.model, AllowCloudModels: cfg.AllowCloudModels(), Now: func() time.Time { return eval.FixedTime }}
		options.Baseline = variant == eval.VariantPlain
		if variant == eval.VariantStudio {
			options.Embed, options.FallbackModel = embed, cfg.FallbackModel
			options.ResolveRequest = skillResolver.Resolve
		}
		if variant == eval.VariantStudio && !o.runner.IsolateTasks {
			options.ModelStats = modelStats
		}
		return agent.New(client, host, options)
	}
	return func() {
		client.Close()
		_ = o.runner.Proxy.Close()
	}, nil
}

func (o *evalOptions) printTotals(totals interface{ Print(io.Writer) error }) error {
	if o.printJSON {
		return json.NewEncoder(o.output).Encode(totals)
	}
	return totals.Print(o.output)
}
