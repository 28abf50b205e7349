package grounding

import (
	"fmt"
	"slices"
	"strings"

	"studio/internal/lazyregexp"
)

var (
	statementParameter = lazyregexp.New(`(?i)^(?:sql|query|statement)$`)
	// writeStatementPattern captures the verb and the table of a SQL statement that changes data.
	writeStatementPattern = lazyregexp.New(`(?is)\b(insert|replace|delete|update|drop|alter|create|truncate)\s+` +
		`(?:(?:into|from|table)\s+(?:if\s+(?:not\s+)?exists\s+)?(\S+)|(\S+)\s+set\b)`)
	// nestedTextPattern matches a string literal, or parentheses that contain no others.
	nestedTextPattern = lazyregexp.New(`'[^']*'|\([^()']*\)`)
	allRowsWords      = newWordSet(`all every each everything everyone entire whole clear empty wipe truncate`)
)

// HasWriteStatement reports whether arguments contain SQL that changes data, which the name of a query tool does not show.
func HasWriteStatement(arguments string) bool {
	return writeStatementPattern().MatchString(joinStrings(arguments, statementParameter()))
}

// CheckStatement returns an error if the SQL in arguments changes more rows or another table than the request covers.
func (i Intent) CheckStatement(arguments string) error {
	statement, words := joinStrings(arguments, statementParameter()), splitWords(i.Text)
	for _, match := range writeStatementPattern().FindAllStringSubmatch(statement, -1) {
		verb, table := strings.ToLower(match[1]), strings.Trim(match[2]+match[3], "\"`;")
		table, _, _ = strings.Cut(table, "(")
		isMentioned := sharesKeyword(table, listKeywords(i.Text))
		changesAllRows := verb == "truncate" || (verb == "update" || verb == "delete") && !hasOuterWhereClause(statement)
		switch {
		case slices.Contains(words, "table") && !isMentioned && verb != "create":
			return fmt.Errorf("it would change the table %s, and the user named another", table)
		case verb == "drop" && (!i.Deletes || !isMentioned), verb == "delete" && !i.Deletes && !i.Replaces:
			return fmt.Errorf("it would delete data of %s, and the user did not ask for that", table)
		case changesAllRows && !allRowsWords.containsAny(words):
			return fmt.Errorf("it has no WHERE clause, so it would change every row of %s", table)
		}
	}
	return nil
}

func hasOuterWhereClause(statement string) bool {
	// maxNestingDepth bounds the passes. A deeper statement counts as having no clause.
	const maxNestingDepth = 16
	for range maxNestingDepth {
		statement = nestedTextPattern().ReplaceAllString(statement, " ")
	}
	return !strings.Contains(statement, "(") && slices.Contains(splitWords(statement), "where")
}
