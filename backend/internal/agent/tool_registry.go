package agent

import (
	"encoding/json"
	"maps"
	"slices"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"studio/internal/approval"
	"studio/internal/chat"
	"studio/internal/grounding"
	"studio/internal/mcphost"
	"studio/internal/prompt"
	"studio/internal/repair"
	"studio/internal/toolselect"
	"studio/internal/workspace"
)

// maxCachedSchemaBytes prevents clients from filling memory with large schemas.
const maxCachedSchemaBytes = 16 << 10

// schema is a compiled JSON schema and its simplified form.
type schema struct {
	*repair.Schema
	simplified json.RawMessage
}

func compileSchema(original json.RawMessage) *schema {
	return &schema{repair.Compile(original), prompt.SimplifySchema(original)}
}

type schemaCache struct{ cache *lru.Cache[string, *schema] }

func (c *schemaCache) get(original json.RawMessage) *schema {
	compiled, isCached := c.cache.Get(string(original))
	if !isCached {
		compiled = compileSchema(slices.Clone(original))
		if len(original) <= maxCachedSchemaBytes {
			c.cache.Add(string(original), compiled)
		}
	}
	return compiled
}

// tool is a function of an MCP server, of the agent or of the client.
type tool struct {
	// original is the definition as it was received, and compact the one with fewer tokens.
	original, compact chat.ToolDefinition
	schema            *schema
	tokenCount        int
	hasReadOnlyName   bool
	// A tool with neither mcp nor builtinHandler is a client tool.
	mcp            *mcphost.Tool
	builtinHandler func(r *run, arguments string) (chat.ToolResult, []chat.Citation)
	// directories are those in which the tool's server works.
	directories workspace.Directories
}

func newTool(original, compact chat.ToolDefinition, compiled *schema) *tool {
	return &tool{
		original: original, compact: compact, schema: compiled,
		tokenCount: prompt.EstimateToolTokens(compact), hasReadOnlyName: grounding.HasReadOnlyName(original.Name),
	}
}

func (t *tool) name() string { return t.original.Name }

func (t *tool) isClientTool() bool { return t.mcp == nil && t.builtinHandler == nil }

// writes reports whether the tool is expected to change data. Client tools and many servers have no annotations, so the
// name also counts. Approval uses the annotations alone.
func (t *tool) writes() bool {
	return t.builtinHandler == nil && (t.mcp == nil || !t.mcp.ReadOnly) && !t.hasReadOnlyName
}

func toApprovalTool(t *mcphost.Tool) approval.Tool {
	return approval.Tool{
		Key: t.Key(), Server: t.Server, Policy: t.Policy, ReadOnly: t.ReadOnly,
		Scope: t.Scope, Fetches: t.Fetches, SendsOnlyURL: t.Builtin == "fetch", Schema: t.Schema,
	}
}

// toolRegistry is the usable part of a tool set. Runs with the same settings share one.
type toolRegistry struct {
	source     *mcphost.ToolSet
	tools      []*tool
	names      []string
	byName     map[string]*tool
	tokenCount int
	// approvalRequiredNames are the tools that are omitted because they require approval and the run is not interactive.
	approvalRequiredNames []string
	getIndex              func() *toolselect.Index
	getSearchTool         func() *tool
}

type registryKey struct {
	source                                    *mcphost.ToolSet
	isInteractive, localOnly, omitsLocalTools bool
	settingsHash                              uint64
}

var emptyToolSet = &mcphost.ToolSet{}

// loadToolRegistry returns the tools of source that request may use.
func (a *Agent) loadToolRegistry(source *mcphost.ToolSet, request *Request, omitsLocalTools bool) *toolRegistry {
	settings := slices.Clone(request.DisabledTools)
	for _, clientTool := range request.ClientTools {
		settings = append(settings, clientTool.Name)
	}
	for _, key := range slices.Sorted(maps.Keys(request.ToolPolicies)) {
		settings = append(settings, key+"="+string(request.ToolPolicies[key]))
	}
	key := registryKey{source, request.Interactive, request.LocalOnly, omitsLocalTools, hashStrings(settings...)}
	registry, isCached := a.registries.Get(key)
	if isCached {
		return registry
	}
	registry = &toolRegistry{source: source, byName: map[string]*tool{}}
	policy := approval.Policy{Overrides: request.ToolPolicies, DisabledTools: request.DisabledTools}
	usableByServer := map[string][]*mcphost.Tool{}
	for _, candidate := range source.Tools {
		isShadowed := slices.ContainsFunc(request.ClientTools, func(d chat.ToolDefinition) bool { return d.Name == candidate.Name })
		isOutOfScope := request.LocalOnly && candidate.Scope.LeavesMachine() || omitsLocalTools && candidate.Scope == chat.ScopeLocal
		switch {
		case isShadowed || isOutOfScope || !policy.IsUsable(toApprovalTool(candidate)):
		case !request.Interactive && policy.AlwaysAsks(toApprovalTool(candidate)):
			registry.approvalRequiredNames = append(registry.approvalRequiredNames, candidate.Name)
		default:
			usableByServer[candidate.Server] = append(usableByServer[candidate.Server], candidate)
		}
	}
	for _, server := range source.Servers {
		registry.addServer(server, usableByServer[server.Name], a.schemas)
	}
	registry.getIndex = sync.OnceValue(registry.newIndex)
	registry.getSearchTool = sync.OnceValue(registry.newSearchTool)
	a.registries.Add(key, registry)
	return registry
}

func (r *toolRegistry) addServer(server mcphost.ConnectedServer, usable []*mcphost.Tool, schemas *schemaCache) {
	originals := make([]chat.ToolDefinition, len(usable))
	for i, source := range usable {
		originals[i] = chat.ToolDefinition{Name: source.Name, Description: source.Description, Parameters: source.Schema}
	}
	for i, compact := range prompt.CompactTools(originals) {
		t := newTool(originals[i], compact, schemas.get(usable[i].Schema))
		t.mcp, t.directories = usable[i], server.Directories
		r.tools, r.names, r.byName[t.name()] = append(r.tools, t), append(r.names, t.name()), t
		r.tokenCount += t.tokenCount
	}
}

// toolset contains the tools of one run.
type toolset struct {
	registry *toolRegistry
	// extra contains the client tools and, once they are offered, the built-in ones.
	extra map[string]*tool
	// names lists the callable tools, and visible those that the model is shown.
	// Both only grow during a run, which keeps the prompt's prefix cached.
	names   []string
	visible []*tool
	// definitionIndices is nil unless inline tools are enabled. It maps a visible tool to the index of
	// the message that defines it, or to 0 if it is among the request's tools.
	definitionIndices map[*tool]int
}

func newToolset(registry *toolRegistry, clientTools []chat.ToolDefinition, schemas *schemaCache) *toolset {
	s := &toolset{registry: registry, names: slices.Clip(registry.names)}
	for _, definition := range clientTools {
		// A client's own descriptions are sent unchanged.
		compiled, simplified := schemas.get(definition.Parameters), definition
		simplified.Parameters = compiled.simplified
		s.add(newTool(definition, simplified, compiled))
	}
	return s
}

func (s *toolset) find(name string) *tool {
	t := s.extra[name]
	if t == nil {
		return s.registry.byName[name]
	}
	return t
}

// add offers a client tool or a built-in tool, unless another tool has its name.
func (s *toolset) add(t *tool) {
	if s.find(t.name()) == nil {
		s.register(t)
		s.visible = append(s.visible, t)
	}
}

// register makes t callable.
func (s *toolset) register(t *tool) {
	if s.extra == nil {
		s.extra = map[string]*tool{}
	}
	s.extra[t.name()], s.names = t, append(s.names, t.name())
}

func (s *toolset) prependVisibleTools(tools []*tool) { s.visible = slices.Concat(tools, s.visible) }

// addVisibleTool appends t to s.visible, unless t is nil or already present.
func (s *toolset) addVisibleTool(t *tool) {
	if t != nil && !slices.Contains(s.visible, t) {
		s.visible = append(s.visible, t)
	}
}

func (s *toolset) countVisibleTokens() int {
	tokenCount := 0
	if s.definitionIndices != nil {
		tokenCount = getProxyTool().tokenCount
	}
	for _, t := range s.visible {
		tokenCount += t.tokenCount
	}
	return tokenCount
}

func getToolNames(tools []*tool) []string {
	names := make([]string, len(tools))
	for i, t := range tools {
		names[i] = t.name()
	}
	return names
}

func formatToolNames(tools []*tool) string {
	return joinNames(getToolNames(tools), 2*maxToolsWithoutSelection)
}
