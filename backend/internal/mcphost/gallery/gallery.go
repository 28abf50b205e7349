// Package gallery describes popular MCP servers, and builds a server's settings from the few values that it needs.
package gallery

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"

	"studio/internal/mcphost/catalog"
)

// The values of Parameter.Kind that need more than substitution.
const (
	kindPath        = "path"
	kindDirectories = "directories"
	kindChoice      = "choice"
)

//go:embed servers.json
var templatesJSON []byte

// Server is a server of the gallery.
type Server struct {
	ID          string `json:"id"`
	Label       string `json:"label"`
	Description string `json:"description"`
	// Builtin marks a server that is part of the studio.
	Builtin bool `json:"builtin"`
	// Added is set if the catalog has a server that runs the same program or uses the same URL.
	Added bool `json:"added"`
	// Command is the command line or the URL, with <name> in place of each parameter.
	Command    string      `json:"command"`
	Runtime    Runtime     `json:"runtime"`
	Parameters []Parameter `json:"parameters"`
} // @name gallery.Server

// Runtime is the software that a server needs on this machine.
type Runtime struct {
	// Name is empty for a built-in or remote server.
	Name      string `json:"name"`
	Installed bool   `json:"installed"`
	// Advice says how to install a runtime that is missing.
	Advice string `json:"advice"`
} // @name gallery.Runtime

// Parameter is a value that the user supplies.
type Parameter struct {
	Name        string `json:"name"`
	Label       string `json:"label"`
	Description string `json:"description"`
	// Kind directories takes one path per line.
	Kind        string   `json:"kind" enums:"text,secret,path,directories,choice"`
	Required    bool     `json:"required"`
	Options     []string `json:"options,omitempty"`
	Placeholder string   `json:"placeholder,omitempty"`
} // @name gallery.Parameter

// Selection is a server of the gallery, with values for its parameters.
type Selection struct {
	ID string `json:"id"`
	// Name is the name in the catalog. It defaults to the ID, with a number if that name is taken.
	Name   string            `json:"name,omitempty"`
	Values map[string]string `json:"values,omitempty"`
} // @name gallery.Selection

// template is a spec whose name is the server's ID, and in which <name> refers to a parameter.
type template struct {
	catalog.Spec
	Parameters []Parameter `json:"parameters"`
	// RequiresOneOf names optional parameters of which at least one needs a value, here or as a variable of the studio.
	RequiresOneOf []string `json:"requires_one_of"`
}

var loadTemplates = sync.OnceValue(func() (templates []template) {
	if err := json.Unmarshal(templatesJSON, &templates); err != nil {
		panic(fmt.Sprintf("gallery: servers.json is invalid: %v", err))
	}
	return templates
})

const dockerAdvice = " In Docker, use the backend image that has npx and uvx (docs/docker.md)."

var runtimesByCommand = map[string]Runtime{
	"npx": {Name: "Node.js", Advice: "Install Node.js from nodejs.org, and restart the studio." + dockerAdvice},
	"uvx": {Name: "uv", Advice: "Install uv from docs.astral.sh/uv, and restart the studio." + dockerAdvice},
}

// ListServers returns the gallery. configured are the connections of the servers in the catalog.
func ListServers(configured []catalog.Connection) []Server {
	var servers []Server
	for _, t := range loadTemplates() {
		servers = append(servers, Server{
			ID: t.Name, Label: t.Label, Description: t.Description, Builtin: t.BuiltinName() != "",
			Added:   slices.ContainsFunc(configured, t.matchesConnection),
			Command: cmp.Or(t.URL, strings.Join(append([]string{t.Command}, t.Args...), " ")),
			Runtime: detectRuntime(t.Command), Parameters: append([]Parameter{}, t.Parameters...),
		})
	}
	return servers
}

func detectRuntime(command string) Runtime {
	runtime, isExternal := runtimesByCommand[command]
	if _, err := exec.LookPath(command); !isExternal || err == nil {
		return Runtime{Name: runtime.Name, Installed: true}
	}
	return runtime
}

func (t *template) matchesConnection(connection catalog.Connection) bool {
	switch {
	case t.URL != "":
		fixedSuffix := t.URL[strings.LastIndex(t.URL, ">")+1:]
		return strings.HasSuffix(connection.URL, fixedSuffix)
	case t.BuiltinName() != "":
		return connection.BuiltinName() == t.BuiltinName()
	}
	packageName := t.Args[slices.IndexFunc(t.Args, func(arg string) bool { return !strings.HasPrefix(arg, "-") })]
	return slices.ContainsFunc(connection.Args, func(arg string) bool { return arg == packageName || strings.HasPrefix(arg, packageName+"@") })
}

// BuildSpec returns the settings of the selected server. It omits each variable and header whose optional parameter has no value.
func BuildSpec(selection Selection) (catalog.Spec, error) {
	index := slices.IndexFunc(loadTemplates(), func(t template) bool { return t.Name == selection.ID })
	if index < 0 {
		return catalog.Spec{}, fmt.Errorf("the gallery has no server %.40q", selection.ID)
	}
	t := loadTemplates()[index]
	if err := t.validateNames(selection.Values); err != nil {
		return catalog.Spec{}, err
	}
	spec := t.Spec
	spec.Name, spec.Env, spec.Headers = cmp.Or(selection.Name, t.Name), maps.Clone(t.Env), maps.Clone(t.Headers)
	for _, parameter := range t.Parameters {
		values, err := parameter.parseValue(selection.Values[parameter.Name])
		if err != nil {
			return catalog.Spec{}, err
		}
		substituteParameter(&spec.Connection, "<"+parameter.Name+">", values)
	}
	return spec, nil
}

func (t *template) validateNames(values map[string]string) error {
	for name := range values {
		if !slices.ContainsFunc(t.Parameters, func(parameter Parameter) bool { return parameter.Name == name }) {
			return fmt.Errorf("the server %s has no parameter %.40q", t.Name, name)
		}
	}
	for variable, placeholder := range t.Env {
		name := strings.Trim(placeholder, "<>")
		if slices.Contains(t.RequiresOneOf, name) && (strings.TrimSpace(values[name]) != "" || os.Getenv(variable) != "") {
			return nil
		}
	}
	var labels []string
	for _, parameter := range t.Parameters {
		if slices.Contains(t.RequiresOneOf, parameter.Name) {
			labels = append(labels, strconv.Quote(parameter.Label))
		}
	}
	if len(labels) > 0 {
		return fmt.Errorf("either %s is required", strings.Join(labels, " or "))
	}
	return nil
}

// parseValue returns no value for an empty optional parameter, and several only for directories.
func (p *Parameter) parseValue(text string) (values []string, err error) {
	for line := range strings.Lines(text) {
		if value := strings.TrimSpace(line); value != "" {
			values = append(values, value)
		}
	}
	switch {
	case len(values) == 0 && p.Required:
		return nil, fmt.Errorf("the field %q is required", p.Label)
	case len(values) > 1 && p.Kind != kindDirectories:
		return nil, fmt.Errorf("the field %q must be a single line", p.Label)
	case len(values) == 1 && p.Kind == kindChoice && !slices.Contains(p.Options, values[0]):
		return nil, fmt.Errorf("the field %q must be one of %s", p.Label, strings.Join(p.Options, ", "))
	case p.Kind == kindPath || p.Kind == kindDirectories:
		for i := range values {
			values[i], err = resolvePath(values[i], p.Kind == kindDirectories)
			if err != nil {
				return nil, err
			}
		}
	}
	return values, nil
}

// substituteParameter repeats an argument for each value.
func substituteParameter(connection *catalog.Connection, placeholder string, values []string) {
	if index := slices.Index(connection.Args, placeholder); index >= 0 {
		connection.Args = slices.Concat(connection.Args[:index], values, connection.Args[index+1:])
	}
	value := strings.Join(values, "")
	connection.URL = strings.ReplaceAll(connection.URL, placeholder, strings.TrimRight(value, "/"))
	for _, settings := range []map[string]string{connection.Env, connection.Headers} {
		for name, setting := range settings {
			if strings.Contains(setting, placeholder) && value == "" {
				delete(settings, name)
			} else {
				settings[name] = strings.ReplaceAll(setting, placeholder, value)
			}
		}
	}
}
