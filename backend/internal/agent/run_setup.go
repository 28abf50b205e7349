package agent

import (
	"cmp"
	"fmt"
	"hash/crc64"
	"slices"
	"strconv"
	"strings"

	"studio/internal/apperr"
	"studio/internal/event"
	"studio/internal/grounding"
	"studio/internal/llm"
	"studio/internal/mcphost"
)

// minGuidedOutputTokens is the smallest max_tokens under which a guided round can complete.
const minGuidedOutputTokens = 128

// setRequest resolves and validates request, and fills in the defaults.
func (r *run) setRequest(request Request) (err error) {
	options := &r.agent.options
	if options.ResolveRequest != nil {
		request, err = options.ResolveRequest(r.ctx, request)
		if err != nil {
			return err
		}
	}
	request.Model = cmp.Or(request.Model, options.Model)
	request.MaxSteps = cmp.Or(request.MaxSteps, DefaultSteps)
	request.Sampling.Temperature = cmp.Or(request.Sampling.Temperature, options.Temperature)
	if request.MaxSteps < 1 || request.MaxSteps > StepLimit {
		return apperr.New(apperr.Invalid, "invalid_max_steps", "max_steps must be between 1 and %d, but is %d.", StepLimit, request.MaxSteps)
	}
	if len(request.Messages) == 0 {
		return apperr.New(apperr.Invalid, "invalid_messages", "messages must contain at least one message.")
	}
	r.history = newHistory(request.Messages)
	if !request.Interactive {
		r.history.markUnverifiedAnswers(r.agent.getAnswerScope)
	}
	if request.AffinityKey == "" && len(r.history.messages) > 0 {
		first := r.history.messages[0].Content
		request.AffinityKey = strconv.FormatUint(crc64.Checksum([]byte(first[:min(len(first), 4096)]), crc64.MakeTable(crc64.ISO)), 36)
	}
	r.ctx = llm.WithConversation(r.ctx, request.AffinityKey)
	r.request, r.window = request, newContextWindow(r.agent, request.Model)
	return nil
}

// prepare determines the tools and the context of the run, and returns the state for its first round.
func (r *run) prepare() (recoveryState, error) {
	available, err := r.getAvailableTools()
	if err != nil {
		return recoveryState{}, err
	}
	r.tools = newToolset(r.agent.loadToolRegistry(available, &r.request, false), r.request.ClientTools, r.agent.schemas)
	r.window.profile = r.window.stats.getProfile(r.ctx, r.agent.model, r.request.Model, r.isPromptSmall())
	r.emitStart()
	for _, step := range []func() error{r.checkCloudModel, r.validateToolChoice, r.omitUnreadableImages} {
		err = step()
		if err != nil {
			return recoveryState{}, err
		}
	}
	r.loadModel()
	r.pipeline.selectTools(r)
	r.window.context = r.pipeline.buildContext(r)
	err = r.commitContextItems()
	if err == nil && r.pipeline.fitsAttachments {
		err = r.prepareAttachments()
	}
	for _, item := range r.request.Context {
		r.history.citations = slices.Concat(r.history.citations, item.Citations)
	}
	return r.getInitialState(), err
}

func (r *run) commitContextItems() error {
	for _, item := range r.request.Context {
		if item.Commit != nil {
			if err := item.Commit(r.ctx); err != nil {
				return err
			}
			r.history.intent = new(grounding.ParseIntent(item.RemainingRequest))
			r.history.intent.Text = r.history.getLastUserMessageText()
			if item.RemainingRequest == "" {
				r.history.intent.Effect = grounding.EffectRead
			}
		}
		r.events.emitNoticef(event.KindContext, event.Code(item.Code), "%s", item.Summary)
	}
	return nil
}

func (r *run) getAvailableTools() (*mcphost.ToolSet, error) {
	if r.request.Servers != nil && len(r.request.Servers) == 0 {
		return emptyToolSet, nil
	}
	available, err := r.agent.host.GetToolSet(r.ctx, r.request.Servers)
	if r.request.ToolChoice.Mode == ChoiceNone {
		r.request.ClientTools = nil
		return emptyToolSet, err
	}
	return available, err
}

func (r *run) validateToolChoice() error {
	choice := r.request.ToolChoice
	if choice.Mode == ChoiceNone {
		r.tools = newToolset(r.tools.registry, nil, nil)
	}
	if choice.Name != "" && r.tools.find(choice.Name) == nil {
		return apperr.New(apperr.Invalid, "invalid_tool_choice", "tool_choice names %q, which is not among the usable tools (%s).",
			choice.Name, joinNames(r.tools.names, maxToolsWithoutSelection))
	}
	if choice.Mode == ChoiceRequired && len(r.tools.names) == 0 {
		return apperr.New(apperr.Invalid, "invalid_tool_choice", "tool_choice is required, but there is no tool to call.")
	}
	return nil
}

func (r *run) emitStart() {
	registry := r.tools.registry
	start := &event.Start{Model: r.request.Model, Servers: make([]string, len(registry.source.Servers)), Tools: len(r.tools.names)}
	for i, server := range registry.source.Servers {
		start.Servers[i] = server.Name
	}
	summary := fmt.Sprintf("Running %s with %s", start.Model, formatCount(start.Tools, "tool"))
	if len(start.Servers) > 0 {
		summary += " (" + strings.Join(start.Servers, ", ") + ")"
	}
	r.events.emit(&event.Event{Kind: event.KindStart, Start: start, Summary: summary + "."})
	for _, server := range registry.source.Down {
		r.events.emitNoticef(event.KindNotice, event.CodeServerDown, "The server %s is unavailable: %s",
			server.Name, summarizeText(server.Detail, summaryLength))
	}
	if len(registry.approvalRequiredNames) > 0 {
		r.events.emitNoticef(event.KindNotice, event.CodeToolsWithheld,
			`Not offered, because nobody can be asked to approve them here: %s. `+
				`The owner can set their policy to allow in the app, or "approval": "allow" in the server's file.`,
			joinNames(registry.approvalRequiredNames, 8))
	}
}

func (r *run) getInitialState() recoveryState {
	request, hasTools := &r.request, len(r.tools.visible) > 0
	state := recoveryState{limits: runLimits{
		maxSteps:          request.MaxSteps,
		hasTools:          hasTools,
		hasClientTools:    len(request.ClientTools) > 0,
		forcesNamedTool:   request.ToolChoice.Name != "",
		hasResponseFormat: request.ResponseFormat != nil,
		hasFallback:       r.canUseFallback(),
		contextLengthHint: r.window.profile.ContextLengthHint,
	}}
	config := RoundConfig{CallRequired: request.ToolChoice.Mode == ChoiceRequired || request.ToolChoice.Name != ""}
	switch {
	case !hasTools || !r.pipeline.guides:
	case r.window.profile.Lacks(llm.CapabilityTools):
		config.Format = formatDescribed
		r.events.emitNotices(toolsInPromptNotice)
	case r.isGuidanceEnabled() && !config.CallRequired && !state.limits.hasClientTools &&
		r.agent.options.ModelStats.guidance.needsGuidance(request.Model):
		config.Format, config.IsInduced = formatGuided, true
		r.events.emitNoticef(event.KindNotice, event.CodeGuided,
			"%s has needed guidance in recent runs, so it works in guided steps.", request.Model)
	}
	state.round = config
	if config.Format == formatGuided {
		state.round = *state.nextToolRound(r.buildGroundingFacts())
	} else {
		state.round.Mode = state.getToolMode()
	}
	return state
}

func (r *run) isGuidanceEnabled() bool {
	maxTokens := r.request.Sampling.MaxTokens
	return r.pipeline.guides && r.request.ResponseFormat == nil && (maxTokens == 0 || maxTokens >= minGuidedOutputTokens)
}

// canUseFallback returns false for a cloud fallback model unless AllowCloudModels is set, because the user has not approved it.
func (r *run) canUseFallback() bool {
	options := &r.agent.options
	if options.FallbackModel == "" || options.FallbackModel == r.request.Model {
		return false
	}
	return options.AllowCloudModels ||
		!r.agent.getModelStats(options.FallbackModel).getProfile(r.ctx, r.agent.model, options.FallbackModel, true).IsCloud
}
