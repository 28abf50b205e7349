package agent

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"studio/internal/grounding"
)

// In modeGuidedStep the model writes a short reason and one action under a JSON
// schema. The tools and the earlier steps are plain text in the same format, so
// the mode does not depend on the chat template, and each step extends the cached prompt.

//go:embed guided_prompt.txt
var guidedPrompt string

//go:embed guided_edit_example.txt
var guidedEditExample string

const (
	// replyAction and giveUpAction end the tool calls.
	replyAction  = "reply"
	giveUpAction = "give_up"
	// maxThoughtLength limits the "thought" string, because long forced reasoning reduces the accuracy of small models.
	maxThoughtLength = 200
	// maxRequiredTextLength limits the reply of a step with RequiresText.
	maxRequiredTextLength = 500
	// minDescriptionLength is the minimum length of a shortened description. It prevents truncation after a title or an abbreviation.
	minDescriptionLength = 20
	// maxParameterNoteLength is the maximum length of a parameter description in the tool list.
	maxParameterNoteLength = 90

	finalActionParameters = `{"type":"object","properties":{"text":{"type":"string"}},"required":["text"]}`

	classificationInstruction = `Before you act, classify the message above. Examples:
"What colour is the door?" {"type": "question"}
"Write a joke about doors." {"type": "creative"}
"Paint the door blue." {"type": "modification"}
"The door code is 42 now, keep that in mind." {"type": "modification"}`
)

var classificationFormat = buildResponseFormat("classification",
	`{"type":"object","properties":{"type":{"enum":["question","creative","modification"]}},"required":["type"]}`)

// parseEffect treats any unexpected output as a request that permits no write.
func parseEffect(output string) grounding.Effect {
	if gjson.Get(output, "type").Str == "modification" {
		return grounding.EffectChange
	}
	return grounding.EffectRead
}

func describeGuidedTools(tools []*tool) string {
	lines := make([]string, len(tools))
	for i, t := range tools {
		lines[i] = "- " + t.schema.Signature(t.name()) + ": " + shortenDescription(t)
		for name, property := range gjson.GetBytes(t.compact.Parameters, "properties").ForEach {
			note := property.Get("description").Str
			if note != "" && property.Get("type").Str == "string" && !property.Get("enum").Exists() {
				lines[i] += " " + name.Str + ": " + summarizeText(note, maxParameterNoteLength)
			}
		}
	}
	text := fmt.Sprintf(guidedPrompt, strings.Join(lines, "\n"))
	if slices.Contains(getToolNames(tools), replaceActionName) {
		text += "\n" + guidedEditExample
	}
	return strings.TrimSpace(text)
}

// shortenDescription returns the first sentence of a tool description, because short descriptions improve a small
// model's tool choice. The studio's own descriptions are already concise, except for their list of script functions.
func shortenDescription(t *tool) string {
	sentence, _, hasMore := strings.Cut(t.compact.Description, ". ")
	if !hasMore || t.mcp == nil || t.mcp.Builtin != "" && t.mcp.Builtin != "compute" || len(sentence) < minDescriptionLength {
		return t.compact.Description
	}
	return sentence + "."
}

// buildGuidedStepFormat offers replyAction only if nothing that the user requested is known to be pending.
func (input requestInput) buildGuidedStepFormat(tools []*tool) json.RawMessage {
	facts := input.facts
	var choices []string
	thought := buildSentenceSchema(maxThoughtLength)
	if input.config.RequiresText {
		parameters := `{"type":"object","properties":{"text":` + buildSentenceSchema(maxRequiredTextLength) + `},"required":["text"]}`
		return buildStepFormat(thought, []string{buildCallSchema(replyAction, []byte(parameters))})
	}
	hasSuggestedTool := slices.ContainsFunc(tools, func(t *tool) bool {
		isNamedInError := strings.Contains(t.name(), "_") && strings.Contains(facts.LastError, t.name())
		return isNamedInError && !slices.Contains(input.choices.calledNames, t.name())
	})
	switch {
	// The error names the tool that corrects it.
	case hasSuggestedTool && facts.IsChangePending() && input.choices.failureCount == 1:
	case !input.choices.isGeneralQuestion:
		choices = append(choices, buildCallSchema(giveUpAction, []byte(finalActionParameters)))
	case len(tools) == 0:
		// After a free thought about its tools, a small model declines to answer.
		thought = `{"enum":["This is general knowledge, so I answer it myself."]}`
	}
	switch {
	case !input.config.IsFinalStep && (facts.IsChangePending() || facts.UnreadReference != "" || input.choices.requiresCall()):
	case input.config.ExcludedTool == replyAction:
	case facts.SuccessCount > 0 || facts.LastError != "" || facts.Intent.Effect == grounding.EffectChange || facts.Intent.IsShortQuestion():
		choices = append(choices, buildCallSchema(replyAction, []byte(finalActionParameters)))
	default:
		// An answer that needs no tool may be long, so it is generated in a separate, streamed round.
		choices = append(choices, `{"type":"object","properties":{"name":{"enum":["`+replyAction+`"]}},"required":["name"]}`)
	}
	for _, t := range tools {
		schemas, isRestricted := input.choices.schemasByTool[t.name()]
		if !isRestricted {
			choices = append(choices, buildCallSchema(t.name(), omitUnrequestedOptions(t.compact.Parameters, facts.Intent)))
		}
		for _, parameters := range schemas {
			choices = append(choices, buildCallSchema(t.name(), []byte(parameters)))
		}
	}
	return buildStepFormat(thought, choices)
}

// buildSentenceSchema has a pattern because a small model writes a tool call or a template where it should write a sentence.
func buildSentenceSchema(maxLength int) string {
	return fmt.Sprintf(`{"type":"string","pattern":"^[A-Z][^\"\\\\{}\\x00-\\x1F]{0,%d}$"}`, maxLength-1)
}

func buildStepFormat(thought string, choices []string) json.RawMessage {
	return buildResponseFormat("step", fmt.Sprintf(
		`{"type":"object","properties":{"thought":%s,"call":{"anyOf":[%s]}},"required":["thought","call"]}`,
		thought, strings.Join(choices, ",")))
}

// isFinalAction reports whether the output of a guided step ends the tool calls.
func isFinalAction(output gjson.Result) bool {
	name := output.Get("call.name").Str
	return name == replyAction || name == giveUpAction
}

// restrictIdentifier returns the schema of a parameter. For a name or another identifier, it excludes the nested JSON
// that a small model writes into a string.
func restrictIdentifier(name string, property gjson.Result) string {
	isFreeString := property.Get("type").Str == "string" && !property.Get("enum").Exists() && !property.Get("pattern").Exists()
	if isFreeString && grounding.IsIdentifierParameter(name) {
		return `{"type":"string","pattern":"^[^\"\\\\{}\\x00-\\x1F]*$"}`
	}
	return property.Raw
}

// omitUnrequestedOptions removes the optional boolean and numeric parameters that the user message does not refer to.
// A small model sets them to arbitrary values, such as a dry-run flag or a line limit.
func omitUnrequestedOptions(parameters json.RawMessage, intent grounding.Intent) []byte {
	required := gjson.GetBytes(parameters, "required")
	var properties []string
	for name, property := range gjson.GetBytes(parameters, "properties").ForEach {
		isRequired := slices.ContainsFunc(required.Array(), func(item gjson.Result) bool { return item.Str == name.Str })
		valueType := property.Get("type").Str
		isNumber := valueType == "number" || valueType == "integer"
		if isRequired || !isNumber && valueType != "boolean" || grounding.MentionsName(intent.Text, name.Str) {
			properties = append(properties, name.Raw+":"+restrictIdentifier(name.Str, property))
		}
	}
	schema := `{"type":"object","properties":{` + strings.Join(properties, ",") + `}`
	if required.Exists() {
		schema += `,"required":` + required.Raw
	}
	return []byte(schema + "}")
}
