package store

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"studio/internal/apperr"
	"studio/internal/event"
)

// ErrNotFound is the error of a query for one row that does not exist.
var ErrNotFound = sql.ErrNoRows

// Tx is a transaction. Its methods are the queries of the studio.
type Tx struct {
	ctx context.Context
	sql executor
}

// executor is implemented by *sql.Tx and by *statementCache.
type executor interface {
	PrepareContext(ctx context.Context, query string) (*sql.Stmt, error)
	ExecContext(ctx context.Context, query string, arguments ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, arguments ...any) (*sql.Rows, error)
	QueryRowContext(ctx context.Context, query string, arguments ...any) *sql.Row
}

// Read calls read with a consistent snapshot of the database.
func (s *Store) Read(ctx context.Context, read func(*Tx) error) error {
	return s.translateError(s.runTransaction(ctx, s.reader, read))
}

// Lookup is Read for one short query that every request makes. It starts no transaction, reuses the prepared
// statement and cannot be cancelled. Results are not cached, so a commit of another process is visible immediately.
func (s *Store) Lookup(read func(*Tx) error) error {
	if err := s.checkFileIdentity(); err != nil {
		return err
	}
	return s.translateError(read(&Tx{ctx: context.Background(), sql: s.lookups}))
}

// Write calls write in a transaction, and returns once that is synced to disk.
// Cancelling ctx does not roll it back. It blocks every other write, so it must be short.
func (s *Store) Write(ctx context.Context, write func(*Tx) error) error {
	if err := ctx.Err(); err != nil {
		return s.translateError(err)
	}
	return s.translateError(s.runTransaction(context.WithoutCancel(ctx), s.writer, write))
}

func (s *Store) runTransaction(ctx context.Context, pool *sql.DB, use func(*Tx) error) error {
	if err := s.checkFileIdentity(); err != nil {
		return err
	}
	tx, err := pool.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // It fails only after the commit.
	if err := use(&Tx{ctx: ctx, sql: tx}); err != nil {
		return err
	}
	if err := tx.Commit(); err != nil {
		return errors.Join(ctx.Err(), err)
	}
	return nil
}

func (tx *Tx) exec(statement string, arguments ...any) error {
	_, err := tx.sql.ExecContext(tx.ctx, statement, arguments...)
	return err
}

// execAndCount returns the number of rows that statement changed.
func (tx *Tx) execAndCount(statement string, arguments ...any) (int64, error) {
	result, err := tx.sql.ExecContext(tx.ctx, statement, arguments...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

func (tx *Tx) queryRow(query string, arguments ...any) *sql.Row {
	return tx.sql.QueryRowContext(tx.ctx, query, arguments...)
}

func (tx *Tx) forEachRow(scan func(*sql.Rows) error, query string, arguments ...any) error {
	rows, err := tx.sql.QueryContext(tx.ctx, query, arguments...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// queryRows returns one T for each row of query. getColumns returns the scan destinations within a T.
func queryRows[T any](tx *Tx, getColumns func(*T) []any, query string, arguments ...any) ([]T, error) {
	values := []T{}
	err := tx.forEachRow(func(rows *sql.Rows) error {
		var value T
		err := rows.Scan(getColumns(&value)...)
		values = append(values, value)
		return err
	}, query, arguments...)
	return values, err
}

// queryColumn returns the only column of query.
func queryColumn[T any](tx *Tx, query string, arguments ...any) ([]T, error) {
	return queryRows(tx, func(value *T) []any { return []any{value} }, query, arguments...)
}

// translateError converts the failures that a user can resolve to an *apperr.Error.
func (s *Store) translateError(err error) error {
	if errors.Is(err, context.Canceled) {
		return apperr.New(apperr.Cancelled, event.CodeCancelled, "The request was cancelled.")
	}
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return s.newWriteError(pathError)
	}
	sqliteError, ok := errors.AsType[*sqlite.Error](err)
	if !ok {
		return err
	}
	switch sqliteError.Code() & 0xff { // The low byte is the primary result code.
	case sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN:
		return s.newWriteError(sqliteError)
	case sqlite3.SQLITE_BUSY:
		return apperr.New(apperr.Unavailable, "database_locked", "Another program has locked %s. Close it and try again.", s.path)
	case sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT:
		return apperr.New(apperr.Storage, "database_damaged",
			"%s is corrupt (%v). Restore it from a backup, or move it to start with an empty database.", s.path, sqliteError)
	}
	return err
}

func (s *Store) newWriteError(cause error) error {
	return apperr.New(apperr.Storage, "storage_failed",
		"Cannot write to %s: the disk is full or read-only (%v). The stored data is intact. Free some space and try again.", s.path, cause)
}
