// Package store reads and writes the SQLite database. It contains SQL only: package
// conversation validates input and enforces ownership. Several processes may share a data directory.
package store

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"time"

	"studio/internal/apperr"
)

// FileName is the name of the database in the data directory.
const FileName = "studio.db"

const (
	readerConnections = 4
	readerIdleTimeout = time.Minute
	busyTimeoutMS     = "10000"
	// The writer overwrites deleted content with zeros, keeps temporary tables in
	// memory, and syncs each commit, so that acknowledged writes survive a power failure.
	writerOptions = "_txlock=immediate&_pragma=busy_timeout(" + busyTimeoutMS + ")&_pragma=journal_mode(WAL)" +
		"&_pragma=synchronous(FULL)&_pragma=foreign_keys(ON)&_pragma=secure_delete(ON)&_pragma=temp_store(MEMORY)" +
		"&_pragma=journal_size_limit(8388608)"
	readerOptions = "mode=ro&_pragma=busy_timeout(" + busyTimeoutMS + ")&_pragma=temp_store(MEMORY)"
)

// Store is an open database. It is safe for concurrent use.
type Store struct {
	path string
	// openedFile identifies the file that path named at Open.
	openedFile fs.FileInfo
	// writer has one connection, so that writes queue in the process and not in SQLite's busy handler.
	writer *sql.DB
	reader *sql.DB
	// lookups contains the prepared statements of Lookup.
	lookups *statementCache
	// lockedRunIDs is the set of runs whose lock this process has.
	lockedRunIDs sync.Map
}

// Open opens or creates the database in dataDirectory, and migrates it.
func Open(ctx context.Context, dataDirectory string) (*Store, error) {
	path, err := filepath.Abs(filepath.Join(dataDirectory, FileName))
	if err != nil {
		return nil, err
	}
	s := &Store{path: path}
	if err := s.createFiles(); err != nil {
		return nil, s.translateError(err)
	}
	s.openedFile, err = os.Stat(path)
	if err != nil {
		return nil, s.translateError(err)
	}
	s.reader, err = s.openPool(readerOptions, readerConnections)
	if err != nil {
		return nil, err
	}
	s.reader.SetConnMaxIdleTime(readerIdleTimeout)
	s.lookups = &statementCache{DB: s.reader}
	s.writer, err = s.openPool(writerOptions, 1)
	if err != nil {
		return nil, err
	}
	if err := s.migrate(ctx); err != nil {
		_ = s.Close()
		return nil, s.translateError(err)
	}
	return s, nil
}

// Exists reports whether dataDirectory contains a database.
func Exists(dataDirectory string) bool {
	_, err := os.Stat(filepath.Join(dataDirectory, FileName))
	return err == nil
}

// createFiles creates the database with mode 0600. SQLite gives the write-ahead log the same mode.
func (s *Store) createFiles() error {
	if err := os.MkdirAll(s.getLockPath(""), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(s.path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return file.Close()
}

func (s *Store) getLockPath(name string) string {
	return filepath.Join(filepath.Dir(s.path), "locks", name)
}

func (s *Store) openPool(options string, connectionCount int) (*sql.DB, error) {
	pool, err := sql.Open("sqlite", "file:"+url.PathEscape(filepath.ToSlash(s.path))+"?"+options)
	if err != nil {
		return nil, err
	}
	pool.SetMaxOpenConns(connectionCount)
	pool.SetMaxIdleConns(connectionCount)
	return pool, nil
}

// checkFileIdentity fails once path no longer names the opened file. SQLite would continue to write to the unlinked one.
func (s *Store) checkFileIdentity() error {
	current, err := os.Stat(s.path)
	if err == nil && os.SameFile(current, s.openedFile) {
		return nil
	}
	return apperr.New(apperr.Storage, "database_replaced",
		"%s was moved, deleted or replaced while the studio was running. Restart the studio to use the current data directory.", s.path)
}

// Ping reports whether the database is readable and is still the file that was opened.
func (s *Store) Ping(ctx context.Context) error {
	return s.Read(ctx, func(tx *Tx) error {
		_, err := tx.getSchemaVersion()
		return err
	})
}

// Close closes the database. The writer closes last, and checkpoints the write-ahead log.
func (s *Store) Close() error { return errors.Join(s.reader.Close(), s.writer.Close()) }
