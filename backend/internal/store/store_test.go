package store

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"studio/internal/apperr"
	"studio/internal/record"
)

func openStore(t testing.TB, directory string) *Store {
	s, err := Open(t.Context(), directory)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, s.Close()) })
	return s
}

// insertRun stores a conversation with one run, both of which have the returned id.
func insertRun(ctx context.Context, s *Store, content string) (string, error) {
	id := record.NewID()
	return id, s.Write(ctx, func(tx *Tx) error {
		if err := tx.PutConversation(record.Conversation{ID: id}); err != nil {
			return err
		}
		return tx.InsertRun(id, record.Run{ID: id, Status: record.Done, Content: content})
	})
}

func queryValue[T any](t testing.TB, s *Store, query string) (value T) {
	require.NoError(t, s.writer.QueryRowContext(t.Context(), query).Scan(&value))
	return value
}

func TestFilesArePrivateInDirectoryOfAnyName(t *testing.T) {
	directory := filepath.Join(t.TempDir(), "my data?#%20é")
	s := openStore(t, directory)
	unlock, err := s.LockRun("run")
	require.NoError(t, err)
	defer unlock()
	var names []string
	require.NoError(t, filepath.WalkDir(directory, func(path string, entry fs.DirEntry, _ error) error {
		info, err := entry.Info()
		require.NoError(t, err)
		assert.Zero(t, info.Mode().Perm()&0o077, path)
		names = append(names, entry.Name())
		return nil
	}))
	assert.Contains(t, names, FileName+"-wal")
}

func TestNewerDatabaseIsRejectedUnmodified(t *testing.T) {
	for _, journalMode := range []string{"WAL", "DELETE"} {
		directory := t.TempDir()
		s, err := Open(t.Context(), directory)
		require.NoError(t, err)
		require.NoError(t, s.reader.Close())
		queryValue[string](t, s, `INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, 1); PRAGMA journal_mode = `+journalMode)
		require.NoError(t, s.Close())
		before, err := os.ReadFile(s.path)
		require.NoError(t, err)
		_, err = Open(t.Context(), directory)
		require.ErrorContains(t, err, "format 999")
		assert.True(t, apperr.Has(err, "database_too_new"))
		after, err := os.ReadFile(s.path)
		require.NoError(t, err)
		assert.True(t, bytes.Equal(before, after), "the database in %s mode was modified", journalMode)
	}
}

func TestCorruptDatabaseErrorContainsItsFileName(t *testing.T) {
	directory := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(directory, FileName), bytes.Repeat([]byte("notes\n"), 1000), 0o600))
	_, err := Open(t.Context(), directory)
	require.ErrorContains(t, err, FileName)
	assert.True(t, apperr.Has(err, "database_damaged"))
}

func TestConcurrentStartsShareOneDirectory(t *testing.T) {
	directory := t.TempDir()
	var starts sync.WaitGroup
	for range 4 {
		starts.Go(func() {
			_, err := insertRun(t.Context(), openStore(t, directory), "text")
			assert.NoError(t, err)
		})
	}
	starts.Wait()
	assert.Equal(t, 4, queryValue[int](t, openStore(t, directory), `SELECT count(*) FROM runs`))
}

func TestFullDiskRejectsWriteAndKeepsData(t *testing.T) {
	s, large := openStore(t, t.TempDir()), strings.Repeat("word ", 50_000)
	_, err := insertRun(t.Context(), s, "kept")
	require.NoError(t, err)
	queryValue[int](t, s, `PRAGMA max_page_count = 1`) // SQLite raises this to the current size.
	_, err = insertRun(t.Context(), s, large)
	require.ErrorContains(t, err, "disk is full")
	assert.True(t, apperr.Has(err, "storage_failed"))
	assert.Equal(t, "kept", queryValue[string](t, s, `SELECT group_concat(content) FROM runs`))
	assert.Equal(t, "ok", queryValue[string](t, s, `PRAGMA integrity_check`))

	queryValue[int](t, s, `PRAGMA max_page_count = 1000000`)
	_, err = insertRun(t.Context(), s, large)
	assert.NoError(t, err)
}

func TestRequestsAreRestoredExactlyAndShareSegmentsAndBlobs(t *testing.T) {
	s, image := openStore(t, t.TempDir()), record.NewBlob(bytes.Repeat([]byte("image"), 10_000))
	id, err := insertRun(t.Context(), s, "go")
	require.NoError(t, err)
	require.NoError(t, s.PutBlob(t.Context(), 0, image))
	encodedImage := base64.StdEncoding.EncodeToString(image.Data)
	messages := `{"role":"user","content":"data:image/png;base64,` + encodedImage + `","other":"data:;base64,AAAA"}`
	location, bodies := RunLocation{ConversationID: id}, map[int][]byte{}
	require.NoError(t, s.Write(t.Context(), func(tx *Tx) error {
		require.NoError(t, tx.AddBlobReferences(0, id, []string{image.Digest}))
		for round := 1; round <= 30; round++ {
			messages += fmt.Sprintf(`,{"role":"tool","content":"%d %s"}`, round, strings.Repeat("x", 1000))
			bodies[round] = fmt.Appendf(nil, `{"messages":[%s],"tools":[{"d":"%s"}],"seed":%d}`, messages, strings.Repeat("t", 5000), round)
			require.NoError(t, tx.InsertRequest(location, id, round, SplitRequest(bodies[round])))
		}
		for round, expected := range bodies {
			actual, err := tx.GetRequest(location, id, round)
			require.NoError(t, err)
			assert.True(t, bytes.Equal(expected, actual), "round %d differs", round)
		}
		return nil
	}))
	assert.Less(t, queryValue[int](t, s, `SELECT sum(length(data)) FROM request_segments`), (len(bodies[30])-len(encodedImage))*11/10)
}

func FuzzSplitRequest(f *testing.F) {
	f.Add([]byte(`{"messages":[{"url":"data:image/png;base64,AAAA"},{"role":"user","content":";base64,;base64,"}],"tools":[{}]}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		var joined []byte
		for _, segment := range SplitRequest(body) {
			joined = append(joined, segment.data...)
		}
		assert.Equal(t, string(body), string(joined))
	})
}

func TestLookupSeesTheCommitsOfAnotherConnection(t *testing.T) {
	directory := t.TempDir()
	s, other := openStore(t, directory), openStore(t, directory)
	assertCount := func(expected int) {
		assert.NoError(t, s.Lookup(func(tx *Tx) error {
			hasUsers, usersErr := tx.HasUsers()
			memories, memoriesErr := tx.ListMemories(1)
			assert.Equal(t, expected > 0, hasUsers)
			assert.Len(t, memories, expected)
			return errors.Join(usersErr, memoriesErr)
		}))
	}
	assertCount(0)
	require.NoError(t, other.Write(t.Context(), func(tx *Tx) error {
		_, err := tx.InsertMemory(1, "I live in Oslo.")
		return errors.Join(err, tx.PutUser(&record.User{ID: 1, Name: "alice"}))
	}))
	var readers sync.WaitGroup
	for range 2 * readerConnections {
		readers.Go(func() { assertCount(1) })
	}
	readers.Wait()
	require.NoError(t, other.Write(t.Context(), func(tx *Tx) error { return tx.DeleteUser(1) }))
	assertCount(0)
}
