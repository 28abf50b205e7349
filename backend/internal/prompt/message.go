package prompt

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"studio/internal/chat"
	"studio/internal/schematree"
)

const (
	// messageOverheadTokens and callOverheadTokens are the token counts that a chat template adds per message and per tool call.
	messageOverheadTokens = 8
	callOverheadTokens    = 16
	// imageTokens is the token count that Ollama budgets for an image.
	imageTokens = 768
)

// estimateMessageTokens returns the estimated token count of message, excluding reasoning and the images of a tool result.
func estimateMessageTokens(message *chat.Message) int {
	if message.Role == chat.RoleTool {
		// A longer result is truncated in any case, so the remainder is not measured.
		return messageOverheadTokens + estimateCachedTokens(message.Content, maxRoundResultTokens)
	}
	tokens := messageOverheadTokens + estimateCachedTokens(inlineAttachments(message), Unlimited) + len(message.Images)*imageTokens
	for _, call := range message.ToolCalls {
		tokens += callOverheadTokens + EstimateTokens(call.Name) + EstimateTokens(call.Arguments)
	}
	return tokens
}

// inlineAttachments returns the attachments followed by the content, so that the question comes last.
func inlineAttachments(message *chat.Message) string {
	if len(message.Files) == 0 {
		return message.Content
	}
	var parts []string
	for _, file := range message.Files {
		parts = append(parts, `<file name="`, file.Name, "\">\n", file.Text, "\n</file>\n\n")
	}
	return strings.Join(append(parts, message.Content), "")
}

// shortenMessage reduces a user or assistant message to about tokenBudget tokens.
func shortenMessage(message chat.Message, tokenBudget int) chat.Message {
	message.Images = message.Images[:min(len(message.Images), tokenBudget/2/imageTokens)]
	tokenBudget -= len(message.Images) * imageTokens
	partBudget := tokenBudget / (1 + len(message.ToolCalls))
	message.Content, message.Files = truncateMiddle(inlineAttachments(&message), partBudget), nil
	message.ToolCalls = slices.Clone(message.ToolCalls)
	for i, call := range message.ToolCalls {
		message.ToolCalls[i].Arguments = shortenArguments(call, partBudget)
	}
	return message
}

// truncateMiddle omits the middle of text. The user's request is usually at the start or the end, around pasted data.
func truncateMiddle(text string, tokenBudget int) string {
	if len(TruncateToTokens(text, tokenBudget)) == len(text) {
		return text
	}
	head := truncateAtWord(text, tokenBudget/2)
	tail := text[max(len(head), len(text)-len(head)):]
	for EstimateTokens(tail) > max(tokenBudget/2, 0) {
		tail = tail[max(len(tail)/8, 1):]
	}
	tail = strings.ToValidUTF8(tail, "")
	return fmt.Sprintf("%s\n[%d bytes omitted]\n%s", head, len(text)-len(head)-len(tail), tail)
}

// shortenArguments replaces each long argument with a truncated string. The result is a JSON object.
func shortenArguments(call chat.ToolCall, tokenBudget int) string {
	if EstimateTokens(call.Arguments) <= tokenBudget {
		return call.Arguments
	}
	var arguments map[string]json.RawMessage
	_ = json.Unmarshal(call.ArgumentsObject(), &arguments) // ArgumentsObject returns a valid object.
	valueBudget := tokenBudget / max(len(arguments), 1)
	for name, value := range arguments {
		if EstimateTokens(value) > valueBudget {
			text := string(value)
			_ = json.Unmarshal(value, &text) // A value that is not a string stays JSON text.
			arguments[name] = json.RawMessage(schematree.Quote(truncateMiddle(text, valueBudget)))
		}
	}
	encoded, _ := json.Marshal(arguments) // Every value is valid JSON.
	return string(encoded)
}
