//go:build linux

package main

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// The scripted model is stateless: the prompt determines its turn. Unlike modeltest, it
// records nothing and also serves Ollama's native chat route, which two of the peers use.

const shortAnswerTokens = 20

// The prompts of the timed requests.
const (
	timePrompt         = "What time is it in Tokyo?"
	reportPromptPrefix = "Read the report of "
	wordsPromptFormat  = "Say %d words."
)

type toolCall struct{ name, arguments string }

// modelTurn has either tool calls or text.
type modelTurn struct {
	calls []toolCall
	text  string
}

// decideFunc returns the response to a chat request.
type decideFunc func(request gjson.Result) modelTurn

// callRule makes a tool call for each match of pattern in the prompt. tool and arguments are templates for Regexp.Expand.
type callRule struct {
	pattern         *regexp.Regexp
	tool, arguments string
	// expectedResult is a substring of a successful result.
	expectedResult string
}

var callRules = []callRule{
	{regexp.MustCompile(`Tokyo`), "get_current_time", `{"timezone":"Asia/Tokyo"}`, "+09:00"},
	{regexp.MustCompile(`New York`), "get_current_time", `{"timezone":"America/New_York"}`, "datetime"},
	{regexp.MustCompile(`http://\S+`), "fetch", `{"url":"$0"}`, "Skerrow"},
	{regexp.MustCompile(`report of (\d+)`), "read_report", `{"bytes":$1}`, "Quarterly"},
	{regexp.MustCompile(`in (\w+\.(txt|csv))`), "read_text_file", `{"path":"$1"}`, ""},
	{regexp.MustCompile(`Create (\S+) with the text (".*")`), "write_file", `{"path":"$1","content":$2}`, "wrote"},
}

func newWordsQuestion(tokenCount int) question {
	return question{prompt: fmt.Sprintf(wordsPromptFormat, tokenCount)}
}

// generateAnswer returns tokenCount distinct words, because the studio stops a model that repeats itself.
func generateAnswer(tokenCount int) string {
	var text []byte
	for i := range tokenCount - 1 {
		text = append(strconv.AppendInt(append(text, 'w'), int64(i), 36), ' ')
	}
	return string(text) + "end."
}

// readLastExchange returns the start of the last user message, and of each tool result that follows it.
func readLastExchange(request gjson.Result) (prompt, results string) {
	for _, message := range slices.Backward(request.Get("messages").Array()) {
		switch message.Get("role").Str {
		case "tool":
			results += fmt.Sprintf("%.600s ", message.Get("content").Raw)
		case "user":
			return fmt.Sprintf("%.600s", message.Get("content").Str), results
		}
	}
	return "", results
}

func decideTurn(request gjson.Result) modelTurn {
	prompt, results := readLastExchange(request)
	var calls []toolCall
	for _, rule := range callRules {
		for _, match := range rule.pattern.FindAllStringSubmatchIndex(prompt, -1) {
			if results != "" && !strings.Contains(results, rule.expectedResult) {
				return modelTurn{text: "The tool failed: " + results}
			}
			name, _ := findToolName(request, string(rule.pattern.ExpandString(nil, rule.tool, prompt, match)))
			calls = append(calls, toolCall{name, string(rule.pattern.ExpandString(nil, rule.arguments, prompt, match))})
		}
	}
	if calls != nil && results == "" {
		return modelTurn{calls: calls}
	}
	if results != "" && prompt != timePrompt && !strings.HasPrefix(prompt, reportPromptPrefix) {
		return modelTurn{text: results} // The tasks of the model section check the answer for the result.
	}
	tokenCount := shortAnswerTokens
	_, _ = fmt.Sscanf(prompt, wordsPromptFormat, &tokenCount) // Any other prompt gets the short answer.
	return modelTurn{text: generateAnswer(tokenCount)}
}

// findToolName returns the name of tool in request, where some peers add the server's name as a prefix.
func findToolName(request gjson.Result, tool string) (name string, isOffered bool) {
	for _, offered := range request.Get("tools.#.function.name").Array() {
		if strings.HasSuffix(offered.Str, tool) {
			return offered.Str, true
		}
	}
	return tool, false
}
