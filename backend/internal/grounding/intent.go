// Package grounding validates a model's text and tool calls against the user's request and the tool results. It is
// pure: file access is passed in.
package grounding

import (
	"slices"
	"strings"

	"studio/internal/lazyregexp"
)

// Effect classifies a request by whether it asks to change data.
type Effect int

// The values of Effect.
const (
	// EffectUnknown is a statement, or a request in a language without word lists here.
	EffectUnknown Effect = iota
	// EffectRead is a question, or a request that text alone fulfils.
	EffectRead
	// EffectChange is a request to create, change or delete stored data.
	EffectChange
)

// Intent is the keyword-based classification of a user message.
type Intent struct {
	// Text is the analysed part of the message.
	Text   string
	Effect Effect
	// IsClassified is set if the model classified Effect. Such an Effect permits a change but does not require one.
	IsClassified bool
	// Adds, Replaces, Copies, Moves and Deletes are set if the message contains a verb of that class.
	Adds, Replaces, Copies, Moves, Deletes bool
	// Modifies, Creates and Overwrites are set for a change of existing text, a new item, and the replacement of a complete file.
	Modifies, Creates, Overwrites bool
	// IsExternalAction is set if the message asks only for an action, such as sending or booking, that no change of a file can carry out.
	IsExternalAction bool
	// HasSeveralParts is set if one write may not complete the request.
	HasSeveralParts bool
	// Polls is set if the message asks to repeat an action or to wait for a condition.
	Polls bool
	// AsksForMetadata is set if the message mentions a property of a file other than its content.
	AsksForMetadata bool
	// IsImpersonal is set for an English question that refers neither to the user's data nor to current events.
	IsImpersonal bool
	// Aggregates is set if the message asks for a total, a count or an extreme value, and Filters if it selects a part of something.
	Aggregates, Filters bool
	// MentionsTime and MentionsFile are set if the message has a word for the time or the date, and for a file.
	MentionsTime, MentionsFile bool
	// Calculates is set if the answer may need arithmetic.
	Calculates bool
	// AsksForCurrentTime is set if the message asks for the time of day.
	AsksForCurrentTime bool
	// ReadsURL is set if the message needs the content of one of its URLs, and OpensLink if it asks to open a link that is stored elsewhere.
	ReadsURL, OpensLink bool
	// Summarizes is set if the message asks for a summary.
	Summarizes bool
	// FileNames are the words that have the form of a file name, and URLs the web URLs.
	FileNames []string
	URLs      []string
}

// maxIntentBytes is the number of bytes that are analysed at each end of a long message.
const maxIntentBytes = 1000

var (
	urlPattern      = lazyregexp.New(`https?://[^\s<>"')\]]+`)
	emailPattern    = lazyregexp.New(`[\w.+-]+@[\w-]+(?:\.[\w-]+)+`)
	fileNamePattern = lazyregexp.New(`[\p{Latin}\d_./-]*[\p{Latin}\d_]\.[a-zA-Z][a-zA-Z0-9]{1,4}\b`)
	quotedPattern   = lazyregexp.New("(?s)```.*?```|\"[^\"]*\"|“[^”]*”")
	backupPattern   = lazyregexp.New(`(?i)\bback(?: \S+){0,3}? up\b`)
	// arithmeticPattern matches "add" in the sense of a sum.
	arithmeticPattern = lazyregexp.New(`(?i)\badd(?: \S+){0,4}? (?:up|together)\b`)
	removalPattern    = lazyregexp.New(`(?i)\b(?:take|strike|scratch)(?: \S+){0,4}? (?:off|out)\b`)
	overwritePattern  = lazyregexp.New(`(?i)\b(?:overwrite|rewrite|wipe|truncate|sort|sobrescribe)\b|überschreibe|` +
		`\b(?:clear|empty|reset) (?:out )?(?:the |my )?(?:\S+ )?(?:file|list)\b|\breplace (?:the |its )?(?:\S+ )?(?:contents?|everything)\b`)
	currentTimePattern = lazyregexp.New(`(?i)\bcurrent (?:local )?time\b|\btime (?:is it|it is|(?:right )?now)\b|wie spät|` +
		`heure est-il|qué hora es|che or[ae] (?:è|sono)|que horas são`)
	// sourceURLPattern matches a URL, after its replacement by the word URL, that is the source of a change and not its content.
	sourceURLPattern = lazyregexp.New(`(?i)\b(?:from|at|on|in|per|according to|fetch|get|read|open|check|visit|download|summari[sz]e|` +
		`von|auf|de|sur|en|da|em) URL\b`)
	openLinkPattern = lazyregexp.New(`(?i)\b(?:open|follow|visit|fetch)(?: \S+){0,3}? (?:link|url|page|site|website|bookmark)\b`)
	clausePattern   = lazyregexp.New(`[.,;:!?\n—¿]|\s-\s`)
	summaryPattern  = lazyregexp.New(`(?i)summar|tl;?dr|overview|main points|key points|` +
		`zusammenfass|fasse\b|résum|resum|riassum|总结|摘要|要約`)
)

// ParseIntent analyses a user message.
func ParseIntent(text string) Intent {
	if len(text) > 2*maxIntentBytes {
		text = text[:maxIntentBytes] + "\n" + text[len(text)-maxIntentBytes:]
	}
	intent := Intent{Text: text, URLs: ListURLs(text), Summarizes: summaryPattern().MatchString(text)}
	text = emailPattern().ReplaceAllString(urlPattern().ReplaceAllString(text, "URL"), "address")
	intent.FileNames = fileNamePattern().FindAllString(text, -1)
	text = quotedPattern().ReplaceAllString(fileNamePattern().ReplaceAllString(text, "file"), "text")
	text = backupPattern().ReplaceAllString(arithmeticPattern().ReplaceAllString(text, "calculate"), "backup")

	words := splitWords(text)
	intent.Adds, intent.Replaces = addVerbs.containsAny(words), replaceVerbs.containsAny(words)
	intent.Copies, intent.Moves, intent.Deletes = copyVerbs.containsAny(words), moveVerbs.containsAny(words), deleteVerbs.containsAny(words)
	intent.Polls, intent.AsksForMetadata = pollingWords.containsAny(words), metadataWords.containsAny(words)
	intent.Aggregates, intent.Filters = aggregateWords.containsAny(words), filterWords.containsAny(words)
	intent.Deletes = intent.Deletes || removalPattern().MatchString(text)
	intent.Modifies, intent.Creates = intent.Replaces || modifyVerbs.containsAny(words), createVerbs.containsAny(words)
	intent.Overwrites, intent.HasSeveralParts = overwritePattern().MatchString(text), pluralWords.containsAny(words)
	intent.MentionsTime, intent.MentionsFile = timeWords.containsAny(words), fileWords.containsAny(words)
	verbs := findClauseFirstWords(text)
	intent.IsExternalAction = externalVerbs.containsAny(verbs) &&
		!slices.ContainsFunc(verbs, func(verb string) bool { return isChangeVerb(verb) && !externalVerbs[verb] })
	intent.Effect = classifyEffect(text, mentionsStoredData(words))
	hasNumber := strings.ContainsAny(text, "0123456789")
	intent.Calculates = intent.Aggregates || hasNumber || arithmeticWords.containsAny(words)
	intent.AsksForCurrentTime, intent.OpensLink = !hasNumber && currentTimePattern().MatchString(text), openLinkPattern().MatchString(text)
	intent.ReadsURL = len(intent.URLs) > 0 && (intent.Effect == EffectRead || sourceURLPattern().MatchString(text))
	intent.IsImpersonal = intent.Effect == EffectRead && len(intent.FileNames)+len(intent.URLs) == 0 && isImpersonal(words)
	return intent
}

// ListURLs returns the web URLs in text, without the punctuation that follows them.
func ListURLs(text string) []string {
	urls := urlPattern().FindAllString(text, -1)
	for index, url := range urls {
		urls[index] = strings.TrimRight(url, ".,;:!?")
	}
	return urls
}

func isImpersonal(words []string) bool {
	for i, word := range words {
		if personalWords[word] || (storageNouns[word] || ownedNouns[word]) && followsDeterminer(words, i) {
			return false
		}
	}
	return len(words) > 0 && questionWords[words[0]]
}

func mentionsStoredData(words []string) bool {
	for i, word := range words {
		if storageNouns[word] || ownedNouns[word] && followsDeterminer(words, i) {
			return true
		}
	}
	return false
}

func followsDeterminer(words []string, index int) bool {
	return determiners.containsAny(words[max(index-2, 0):index])
}

// IsShortQuestion reports whether the message is a question, as opposed to a request to write or explain something.
func (i Intent) IsShortQuestion() bool {
	return i.Effect == EffectRead && !i.IsClassified && strings.ContainsAny(i.Text, "?？")
}

// listSubjectWords returns the words after "my", "our" or "the", and the proper names, in lower case.
func (i Intent) listSubjectWords() (subjects []string) {
	text := i.Text
	if i.IsImpersonal {
		// What follows such a question describes the form of its answer.
		text, _, _ = strings.Cut(text, "?")
	}
	words, names := splitWords(text), splitWords(strings.Join(innerNamePattern().FindAllString(text, -1), " "))
	for index, word := range words {
		isSubject := followsDeterminer(words, index) || slices.Contains(names, word)
		if len(word) > 3 && isSubject && !courtesyWords[word] && !slices.Contains(subjects, word) {
			subjects = append(subjects, word)
		}
	}
	return subjects
}

func classifyEffect(text string, mentionsStoredData bool) Effect {
	effect, hasAmbiguousVerb := EffectUnknown, false
	for _, verb := range findClauseFirstWords(text) {
		isEdit := addVerbs[verb] || replaceVerbs[verb] || textVerbs[verb]
		switch {
		case storageVerbs[verb] || copyVerbs[verb] || moveVerbs[verb] || deleteVerbs[verb], isEdit && mentionsStoredData:
			return EffectChange
		case isEdit:
			hasAmbiguousVerb = true
		case readOpeners[verb]:
			effect = EffectRead
		}
	}
	switch {
	case hasAmbiguousVerb:
		return EffectUnknown
	case strings.ContainsAny(text, "?？") && !strings.Contains(strings.ToLower(text), " you "):
		return EffectRead
	}
	return effect
}

// findClauseFirstWords returns the first word of each clause, after courtesy words.
// Inside a question, "and" does not start a clause: "How do I copy and delete files?" requests no change.
func findClauseFirstWords(text string) []string {
	var openers []string
	for _, clause := range clausePattern().Split(text, -1) {
		words := splitWords(clause)
		isHowTo := len(words) > 1 && (words[0] == "how" && words[1] != "many" && words[1] != "much" || words[0] == "why")
		expectsVerb := true
		for _, word := range words {
			switch {
			case clauseSeparators[word] && !isHowTo:
				expectsVerb = true
			case expectsVerb && !courtesyWords[word]:
				openers, expectsVerb = append(openers, word), false
			}
		}
	}
	return openers
}

var webPattern = lazyregexp.New(`(?i)://|\.(?:com|org|net|io|dev|edu|gov)\b|\b(?:www|web|website|site|online|internet|wikipedia|fetch)\b`)

// MentionsWeb reports whether text contains a URL, a domain or a word for the web.
func MentionsWeb(text string) bool { return webPattern().MatchString(text) }
