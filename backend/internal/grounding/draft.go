package grounding

import (
	"slices"
	"strings"

	"studio/internal/event"
	"studio/internal/lazyregexp"
)

// Facts is the state of the current user turn against which a draft answer is checked.
type Facts struct {
	Intent Intent
	// ToolNames are the tools that the model is offered.
	ToolNames []string
	// CanWrite is set if one of them changes data.
	CanWrite bool
	// HasRelevantTool is false if the tools are a client's and none is related to the request.
	HasRelevantTool bool
	// UnreadReference is a file or URL that the user named, that a tool can read, and that no tool call has used.
	UnreadReference string
	// SuccessCount and WriteCount count the successful tool calls, and those among them that changed data.
	SuccessCount, WriteCount int
	// LastError is the last result from a server, if it is an error.
	LastError string
	// FollowsFileLookup is set if the previous answer is a short fact from a file, to which the request may refer as "it".
	FollowsFileLookup bool
	// MayAnswerInJSON is set if the client or the user may have asked for JSON in the form of a tool call.
	MayAnswerInJSON bool
	// WasDenied is set if the user or a safety rule rejected a call.
	WasDenied bool
}

// IsChangePending reports whether the user requested a change that a tool could make and that has not been made.
func (f Facts) IsChangePending() bool {
	changesValue := f.FollowsFileLookup && (f.Intent.Modifies || strings.ContainsAny(f.Intent.Text, "0123456789"))
	isRequired := f.Intent.Effect == EffectChange && (!f.Intent.IsClassified || len(f.Intent.FileNames) > 0 || changesValue)
	return isRequired && f.CanWrite && f.WriteCount == 0 && !f.WasDenied
}

// NeedsCall reports whether the request cannot be answered without another tool call.
func (f Facts) NeedsCall() bool {
	return f.IsChangePending() || f.UnreadReference != "" && !f.WasDenied
}

var (
	denialPattern = lazyregexp.New(`(?i)\b(?:I(?:['’]m| am)? (?:currently |really |do )?` +
		`(?:unable|not able|can['’]?t|cannot|don['’]t have|not have|have no)\b[^.!?]{0,60}` +
		`\b(?:access|abilit|capabilit|tool|browse|real-time|file|internet|interact|perform|execute|information|remember)` +
		`|as an? (?:AI|language model|text-based)|keinen Zugriff|pas accès|pas accéder|no (?:tengo acceso|puedo acceder)|non ho accesso` +
		`|não tenho acesso)|无法访问|アクセスできません`)
	announcementPattern = lazyregexp.New(
		`(?i)\b(?:I(?:['’]ll| will| am going to|['’]m going to| need to| would need to)|let me|let['’]s|we need to)` +
			`(?: (?:now|first|just|need to|try to|go ahead and))* ` +
			`(?:use|call|read|check|look|fetch|search|open|run|list|retrieve|query|save|store)\b`,
	)
	claimPattern = lazyregexp.New(
		`(?i)\b(?:I(?:['’]ve| have)?|ha(?:s|ve) been|is now|are now|was|successfully)(?: (?:now|just|also|successfully))* ` +
			`(?:creat|sav|add|append|updat|chang|renam|mov|delet|remov|commit+|stag|stor|copi|edit|fix|replac|record|insert|not|schedul|book)ed\b` +
			`|\b(?:I(?:['’]ve| have)|ha(?:s|ve) been) (?:written|sent|made)\b|\bI(?:['’]ll| will) remember\b`,
	)
	negationPattern     = lazyregexp.New(`(?i)\b(?:no|not|nothing|never|unable|cannot|if|once|when|whether)\b|n['’]t\b`)
	sentencePattern     = lazyregexp.New(`[.!?]\s+|\n`)
	fixableErrorPattern = lazyregexp.New(`(?i)invalid|required|must be|expected|did you mean|instead|outside allowed|not in allowed|syntax` +
		`|exact match|no such (?:table|column)|is a directory|not a directory|is not defined|cannot specify`)
)

// ClaimsChange reports whether text states that data was changed.
func ClaimsChange(text string) bool {
	return slices.ContainsFunc(sentencePattern().Split(text, -1), func(sentence string) bool {
		match := claimPattern().FindStringIndex(sentence)
		return match != nil && !negationPattern().MatchString(sentence[:match[1]])
	})
}

// IsFalseClaim reports whether text claims a requested change although no tool made one.
func (f Facts) IsFalseClaim(text string) bool {
	return f.Intent.Effect == EffectChange && f.WriteCount == 0 && ClaimsChange(text)
}

var admissionPattern = lazyregexp.New(`(?i)\b(?:fail\w*|error|sorry|missing|already|nicht|keine?|pas|aucune?|non)\b|não|[?？]`)

var deliveryPattern = lazyregexp.New(`(?i)\b(?:sent|e?mailed|texted|posted|published|uploaded|booked|scheduled|notified)\b`)

var unavailablePattern = lazyregexp.New(`(?i)exist|f(?:ou|i)nd|locat|availab|no such|unable|cannot|(?:can|could)(?: not|n?['’]t)`)

// ConcealsFailure reports whether text admits no failure, although the requested change is pending or the last call
// failed. For a question, that applies if it names a file or a URL and every call failed.
func (f Facts) ConcealsFailure(text string) bool {
	// A name such as Node.js may be a product.
	namesFile := slices.ContainsFunc(f.Intent.FileNames, func(name string) bool { return !strings.HasSuffix(name, ".js") })
	if f.Intent.Effect != EffectChange && f.SuccessCount == 0 && f.LastError != "" && (namesFile || f.Intent.ReadsURL) {
		return !unavailablePattern().MatchString(text) && !admissionPattern().MatchString(text)
	}
	isUnsent := f.Intent.IsExternalAction && f.WriteCount == 0 && deliveryPattern().MatchString(text)
	hasFailed := isUnsent || f.IsChangePending() || f.Intent.Effect == EffectChange && f.LastError != ""
	return hasFailed && !negationPattern().MatchString(text) && !admissionPattern().MatchString(text)
}

// IsIncompleteReply reports whether text, a string in a model's JSON output, stops where a quotation would start,
// continues in JSON, or only repeats the request.
func (f Facts) IsIncompleteReply(text string) bool {
	isData := strings.HasPrefix(text, "{") && !f.MayAnswerInJSON
	return isData || strings.HasSuffix(text, " ") || strings.HasSuffix(text, ":") || slices.Equal(splitWords(text), splitWords(f.Intent.Text))
}

// DeniesTools reports whether text states that the model lacks a capability that its tools provide.
func (f Facts) DeniesTools(text string) bool {
	return f.SuccessCount == 0 && f.LastError == "" && f.HasRelevantTool && denialPattern().MatchString(text)
}

func (f Facts) hasFixableError() bool { return fixableErrorPattern().MatchString(f.LastError) }

// FindDefect returns the trace code of the reason why draft, a turn without tool
// calls, is not an acceptable answer. It returns "" for an acceptable one.
func (f Facts) FindDefect(draft string) event.Code {
	draft = strings.TrimSpace(draft)
	asksUser := strings.HasSuffix(draft, "?")
	switch {
	case len(f.ToolNames) == 0 || draft == "":
		return ""
	case f.IsFalseClaim(draft):
		return event.CodeFalseClaim
	case f.WasDenied:
		return ""
	case f.isUnknownCall(draft):
		return event.CodeCallAnnounced
	case f.DeniesTools(draft):
		return event.CodeToolsDenied
	case asksUser && len(draft) < 300:
		return ""
	case f.hasFixableError():
		return event.CodeGaveUp
	case f.LastError != "":
		return ""
	case f.announcesCall(draft):
		return event.CodeCallAnnounced
	case f.UnreadReference != "" && f.SuccessCount == 0:
		return event.CodeInventedResult
	case f.IsChangePending() && (len(f.Intent.FileNames) > 0 || f.SuccessCount > 0):
		return event.CodeUnfinished
	}
	return ""
}

func (f Facts) announcesCall(draft string) bool {
	if f.SuccessCount > 0 && !f.IsChangePending() || !announcementPattern().MatchString(draft) {
		return false
	}
	namesTool := slices.ContainsFunc(
		f.ToolNames,
		func(name string) bool { return strings.Contains(name, "_") && strings.Contains(draft, name) },
	)
	return namesTool || f.HasRelevantTool && len(draft) < 200
}

var bareCallPattern = lazyregexp.New(`^\{\s*"name"\s*:\s*"([\w.-]+)"\s*,\s*"(?:arguments|parameters)"\s*:\s*\{`)

// isUnknownCall reports whether draft is a call, written as text, of a tool that does not exist.
func (f Facts) isUnknownCall(draft string) bool {
	match := bareCallPattern().FindStringSubmatch(draft)
	return match != nil && !f.MayAnswerInJSON && !slices.Contains(f.ToolNames, match[1])
}

func mayBeBareCall(prefix string) bool {
	const opener, maxWhitespaceBytes = `{"name"`, 16
	start := strings.Join(strings.Fields(prefix[:min(len(prefix), len(opener)+maxWhitespaceBytes)]), "")
	return strings.HasPrefix(start, opener) || strings.HasPrefix(opener, start)
}

// suspectOpeners are the prefixes that are frequent in refusals and tool call announcements, and rare in answers.
var suspectOpeners = []string{
	"i'm sorry", "i am sorry", "sorry", "i apologize", "unfortunately", "as an ai", "as a language", "i'm afraid", "i'm an ai",
	"i'm unable", "i am unable", "i'm not able", "i am not able", "i'm currently", "i can't", "i cannot", "i don't have", "i do not have",
	"i'll ", "i will ", "i need to", "i would need", "let me ", "to answer", "to find", "to get", "to determine", "to check",
}

// maxOpenerBytes is the maximum number of bytes that are buffered for a turn that starts with one of suspectOpeners.
const maxOpenerBytes = 320

// MustBuffer reports whether a turn that starts with prefix may turn out to be
// defective, so that its text cannot be streamed yet.
func (f Facts) MustBuffer(prefix string) bool {
	switch {
	case len(f.ToolNames) == 0:
		return false
	case f.Intent.Effect == EffectChange && f.WriteCount == 0 && (f.CanWrite || len(f.Intent.FileNames) > 0), f.hasFixableError():
		return true
	case !f.MayAnswerInJSON && mayBeBareCall(prefix):
		return true
	case f.SuccessCount > 0 || f.WasDenied:
		return false
	case f.UnreadReference != "":
		return true
	case len(prefix) > maxOpenerBytes:
		return f.DeniesTools(prefix) || f.announcesCall(prefix)
	}
	prefix = strings.ToLower(strings.ReplaceAll(strings.TrimLeft(prefix, " \r\n"), "’", "'"))
	return slices.ContainsFunc(suspectOpeners, func(opener string) bool {
		return strings.HasPrefix(prefix, opener) || strings.HasPrefix(opener, prefix)
	})
}
