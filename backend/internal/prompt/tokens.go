package prompt

import (
	"unicode/utf8"

	"studio/internal/chat"
)

const (
	// unitsPerToken is the resolution of the estimate: byte weights are in eighths of a token.
	unitsPerToken = 8
	// toolOverheadTokens is the token count of the JSON that a chat template adds around a tool definition.
	toolOverheadTokens = 16
)

// EstimateTokens estimates the token count of text. It overestimates for tokenizers
// with a large vocabulary; the agent calibrates it with the model server's usage.
func EstimateTokens[T string | ~[]byte](text T) int {
	return estimatePrefixTokens(text, Unlimited)
}

// estimatePrefixTokens returns the token count of the longest prefix of text that has at most maxTokens.
func estimatePrefixTokens[T string | ~[]byte](text T, maxTokens int) int {
	units, _ := measurePrefix(text, min(maxTokens, len(text)*4)*unitsPerToken)
	return (units + unitsPerToken - 1) / unitsPerToken
}

// EstimateToolTokens estimates the token count of a tool definition in the prompt, including template overhead.
func EstimateToolTokens(tool chat.ToolDefinition) int {
	return toolOverheadTokens + EstimateTokens(tool.Name) + EstimateTokens(tool.Description) + EstimateTokens(tool.Parameters)
}

// TruncateToTokens returns the longest prefix of text that fits in tokenBudget.
func TruncateToTokens(text string, tokenBudget int) string {
	_, end := measurePrefix(text, tokenBudget*unitsPerToken)
	for end > 0 && end < len(text) && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end]
}

// measurePrefix returns the weight and byte length of the longest prefix that weighs at most maxUnits.
// A plain byte count misjudges numbers, JSON and non-Latin scripts by a factor of three.
func measurePrefix[T string | ~[]byte](text T, maxUnits int) (units, end int) {
	var previous byteClass
	repeatCount := 0
	for i := range len(text) {
		current := byteClasses[text[i]]
		weight := transitionWeights[previous][current]
		repeatCount++
		if current != previous {
			repeatCount = 0
		}
		if current == classLower && repeatCount >= 4 {
			// A short word is one token, and a long word is several.
			weight = 2 + min(repeatCount/12, 1)*2
		}
		if units+weight > maxUnits {
			return units, i
		}
		units += weight
		previous = current
	}
	return units, len(text)
}

type byteClass uint8

const (
	classNewline byteClass = iota
	classSpace
	classLower
	classUpper
	classDigit
	classPunctuation
	classLead2 // the first byte of a UTF-8 sequence of two, three or four bytes
	classLead3
	classLead4
	classContinuation
	classCount
)

var byteClasses = func() (table [256]byteClass) {
	for b := range table {
		switch {
		case b == '\n':
			table[b] = classNewline
		case b == ' ':
			table[b] = classSpace
		case b >= 'a' && b <= 'z':
			table[b] = classLower
		case b >= 'A' && b <= 'Z':
			table[b] = classUpper
		case b >= '0' && b <= '9':
			table[b] = classDigit
		case b < 0x80:
			table[b] = classPunctuation
		case b < 0xC0:
			table[b] = classContinuation
		case b < 0xE0:
			table[b] = classLead2
		case b < 0xF0:
			table[b] = classLead3
		default:
			table[b] = classLead4
		}
	}
	return table
}()

// transitionWeights is the weight of a byte, indexed by the previous byte's class and its own.
var transitionWeights = func() (table [classCount][classCount]int) {
	for previous := range table {
		table[previous] = [classCount]int{
			classNewline: 8, classLower: 8, classUpper: 8, classDigit: 8, classPunctuation: 8,
			classLead2: 7, classLead3: 14, classLead4: 24,
		}
	}
	table[classLower][classLower] = 0
	table[classUpper][classLower] = 2
	table[classUpper][classUpper] = 4
	table[classPunctuation][classPunctuation] = 4
	table[classSpace][classSpace] = 1
	table[classNewline][classNewline] = 4
	// Tokenizers merge a space with a following word, but not with a following number.
	table[classSpace][classDigit] = 16
	return table
}()
