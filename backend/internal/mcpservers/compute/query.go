package compute

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"modernc.org/sqlite"
	sqlitelib "modernc.org/sqlite/lib"
)

// databaseURL keeps temporary data in memory, and makes an unknown quoted column an error instead of a string.
const databaseURL = "file::memory:?_dqs=false&_pragma=temp_store(memory)"

// tableSource is the text of one table. Its SQL name is the name of its file without the extension, or of its sheet.
type tableSource struct {
	name, fileName, text, sheetName string
}

// listTableSources returns the files and attachments, with one entry per sheet for a spreadsheet that has several.
func (in Inputs) listTableSources() (sources []tableSource) {
	for _, texts := range []map[string]string{in.Files, in.Attachments} {
		for _, filePath := range slices.Sorted(maps.Keys(texts)) {
			fileName, text := path.Base(filePath), texts[filePath]
			sheetNames, _ := splitSheets(text)
			if len(sheetNames) < 2 {
				sources = append(sources, tableSource{strings.TrimSuffix(fileName, path.Ext(fileName)), fileName, text, ""})
				continue
			}
			for _, sheetName := range sheetNames {
				sources = append(sources, tableSource{sheetName, sheetName, text, sheetName})
			}
		}
	}
	return sources
}

func quoteIdentifier(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

// replaceReferences rewrites the references to the table in query, which may have an extension or other separators,
// as its quoted name. It reports whether query refers to the table.
func (s tableSource) replaceReferences(query string) (string, bool) {
	separators := regexp.MustCompile(`[^\pL\d]+`)
	stem := separators.ReplaceAllLiteralString(s.name, `[^\pL\d]+`)
	extension := regexp.QuoteMeta(strings.TrimPrefix(s.fileName, s.name))
	reference := regexp.MustCompile(`(?i)(\b(?:from|join)\s+|,\s*)(?:['"` + "`" + `](?:[^'"` + "`" + `]*/)?` + stem + `(?:` + extension +
		`)?['"` + "`" + `]|` + stem + `(?:` + extension + `)?)([\s,)]|$)`)
	isReferenced := false
	return reference.ReplaceAllStringFunc(query, func(match string) string {
		parts := reference.FindStringSubmatch(match)
		isReferenced = true
		// After a comma, quoted text may be a string literal.
		if strings.HasPrefix(parts[1], ",") {
			return match
		}
		return parts[1] + quoteIdentifier(s.name) + parts[2]
	}), isReferenced
}

// queryTables runs one SELECT statement in an in-memory SQLite database that contains the tables that it names.
func (in Inputs) queryTables(query string) (table, error) {
	query = strings.TrimRight(query, ";. \r\n")
	if !regexp.MustCompile(`(?i)^\s*(?:select|with)\b[^;]*$`).MatchString(query) {
		return table{}, errors.New("queryTables needs one SELECT statement")
	}
	database, err := sql.Open("sqlite", databaseURL)
	if err != nil {
		return table{}, err
	}
	defer database.Close()
	connection, err := database.Conn(context.Background())
	if err != nil {
		return table{}, err
	}
	defer connection.Close()
	// ATTACH is the only statement that opens a file.
	_, err = sqlite.Limit(connection, sqlitelib.SQLITE_LIMIT_ATTACHED, 0)
	if err != nil {
		return table{}, err
	}
	var descriptions []string
	for _, source := range in.listTableSources() {
		description, isReferenced := quoteIdentifier(source.name), false
		query, isReferenced = source.replaceReferences(query)
		if isReferenced {
			description, err = createTable(connection, source, query)
		}
		if err != nil {
			return table{}, fmt.Errorf("cannot query %s: %w", source.fileName, err)
		}
		descriptions = append(descriptions, description)
	}
	result, err := readRows(connection, query)
	if err != nil {
		return table{}, fmt.Errorf("%w. The tables are: %.1000s", err, strings.Join(descriptions, "; "))
	}
	return result, nil
}

// createTable loads source and returns its name and columns.
func createTable(connection *sql.Conn, source tableSource, query string) (string, error) {
	parsed, err := parseTable(source.text, source.sheetName)
	if err != nil {
		return "", err
	}
	definitions := make([]string, len(parsed.columns))
	for index, column := range parsed.columns {
		// REAL prevents integer division.
		definitions[index] = quoteIdentifier(column) + " REAL"
		if _, isText := parsed.rows[0][index].(string); !isText {
			continue
		}
		definitions[index] = quoteIdentifier(column) + " TEXT COLLATE NOCASE"
		// SQLite would add text as zero, or as its numeric prefix.
		if regexp.MustCompile(`(?i)\b(?:sum|avg|total)\(\W*` + regexp.QuoteMeta(column) + `\W*\)`).MatchString(query) {
			return "", fmt.Errorf("the column %q has cells that are not numbers", column)
		}
	}
	description := quoteIdentifier(source.name) + " (" + strings.Join(definitions, ", ") + ")"
	ctx := context.Background()
	_, err = connection.ExecContext(ctx, "CREATE TABLE "+description)
	if err != nil {
		return "", err
	}
	placeholders := strings.TrimPrefix(strings.Repeat(",?", len(parsed.columns)), ",")
	insert, err := connection.PrepareContext(ctx, "INSERT INTO "+quoteIdentifier(source.name)+" VALUES ("+placeholders+")")
	if err != nil {
		return "", err
	}
	defer insert.Close()
	for _, row := range parsed.rows {
		_, err = insert.ExecContext(ctx, row...)
		if err != nil {
			return "", err
		}
	}
	return strings.ReplaceAll(description, " COLLATE NOCASE", ""), nil
}

func readRows(connection *sql.Conn, query string) (result table, err error) {
	rows, err := connection.QueryContext(context.Background(), query)
	if err != nil {
		return result, err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	result.columns = assignColumnNames([][]string{columns})
	for err == nil && rows.Next() {
		row, pointers := make([]any, len(columns)), make([]any, len(columns))
		for index := range row {
			pointers[index] = &row[index]
		}
		err = rows.Scan(pointers...)
		result.rows = append(result.rows, row)
	}
	return result, errors.Join(err, rows.Err())
}
