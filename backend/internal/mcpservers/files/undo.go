package files

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"studio/internal/atomicfile"
)

// change describes a change to the app, in the structured content of a result.
type change struct {
	// ID is the argument of undo_change.
	ID        string `json:"id"`
	Operation string `json:"operation"`
	Path      string `json:"path"`
	Diff      string `json:"diff"`
}

func newChangeResult(description change, summary string) *mcp.CallToolResult {
	return mcp.NewToolResultStructured(map[string]any{"change": description}, summary)
}

type storedLocation struct {
	Directory string `json:"directory"`
	Path      string `json:"path"`
}

// undoRecord contains what is needed to undo a change. Undoing restores OldData, or moves Target back, or else removes Target.
type undoRecord struct {
	Target storedLocation `json:"target"`
	// Digest identifies the content of Target after the change.
	Digest     string          `json:"digest"`
	HasOldData bool            `json:"has_old_data,omitempty"`
	OldData    []byte          `json:"old_data,omitempty"`
	MovedFrom  *storedLocation `json:"moved_from,omitempty"`
	// CreatedDirectories lists the parents of Target that the change created, deepest first.
	CreatedDirectories []string `json:"created_directories,omitempty"`
}

func newUndoRecord(target location) undoRecord {
	record := undoRecord{Target: storedLocation{Directory: target.realPath, Path: target.path}}
	for parent := target.join(".."); parent.path != "." && !parent.exists(); parent = parent.join("..") {
		record.CreatedDirectories = append(record.CreatedDirectories, parent.path)
	}
	return record
}

// journal stores one file per undoRecord.
type journal struct {
	directory string
}

func (j journal) getRecordPath(id string) string { return filepath.Join(j.directory, id+".json") }

// getMarkerPath returns the path of the empty file that replaces the record of an undone change.
func (j journal) getMarkerPath(id string) string { return filepath.Join(j.directory, id+".undone") }

// applyChange stores record before it calls perform, so that no change exists without its record.
func (j journal) applyChange(record undoRecord, perform func() error) (id string, err error) {
	removeExpiredFiles(j.directory)
	id = rand.Text()
	data, err := json.Marshal(record)
	if err != nil {
		return "", err
	}
	if err := atomicfile.Write(j.getRecordPath(id), data); err != nil {
		return "", fmt.Errorf("the undo record cannot be saved in %s: %s", j.directory, unwrapPathError(err).Error())
	}
	if err := perform(); err != nil {
		_ = os.Remove(j.getRecordPath(id))
		return "", err
	}
	return id, nil
}

func validateChangeID(id string) error {
	if strings.ContainsAny(id, `./\:`) {
		return fmt.Errorf("%q is not the id of a change", id)
	}
	return nil
}

func (j journal) loadRecord(id string) (record undoRecord, err error) {
	if err := validateChangeID(id); err != nil {
		return record, err
	}
	data, err := os.ReadFile(j.getRecordPath(id))
	if errors.Is(err, fs.ErrNotExist) {
		return record, fmt.Errorf("this change was already undone, or is older than %.0f days", stateRetention.Hours()/24)
	}
	if err != nil {
		return record, err
	}
	err = json.Unmarshal(data, &record)
	return record, err
}

type changeArguments struct {
	ID string `json:"id"`
}

// getChangeStatus returns "undoable", "undone", or "expired" if the journal has no file for the change.
func (s *Server) getChangeStatus(_ context.Context, arguments changeArguments) (*mcp.CallToolResult, error) {
	if err := validateChangeID(arguments.ID); err != nil {
		return nil, err
	}
	if _, err := os.Stat(s.journal.getRecordPath(arguments.ID)); err == nil {
		return mcp.NewToolResultText("undoable"), nil
	}
	if _, err := os.Stat(s.journal.getMarkerPath(arguments.ID)); err == nil {
		return mcp.NewToolResultText("undone"), nil
	}
	return mcp.NewToolResultText("expired"), nil
}

func (s *Server) undoChange(_ context.Context, arguments changeArguments) (*mcp.CallToolResult, error) {
	s.changeMutex.Lock()
	defer s.changeMutex.Unlock()
	record, err := s.journal.loadRecord(arguments.ID)
	if err != nil {
		return nil, err
	}
	target, err := s.workspace.resolveStoredLocation(record.Target)
	if err != nil {
		return nil, err
	}
	if !matchesRecordedDigest(target, record) {
		return nil, fmt.Errorf("%s was changed, moved or deleted after this change, so nothing was undone. Undo later changes first", target)
	}
	summary, err := s.revertChange(target, record)
	if err != nil {
		return nil, newAccessError("restore", target, err)
	}
	for _, directoryPath := range record.CreatedDirectories {
		_ = target.root.Remove(directoryPath) // This fails for a directory that is no longer empty.
	}
	_ = os.WriteFile(s.journal.getMarkerPath(arguments.ID), nil, 0o600) // Without it, the status is "expired".
	_ = os.Remove(s.journal.getRecordPath(arguments.ID))
	return mcp.NewToolResultText(summary), nil
}

func matchesRecordedDigest(target location, record undoRecord) bool {
	if record.HasOldData {
		data, err := readRegularFile(target) // Like the change itself, this follows a symbolic link.
		return err == nil && computeDigest(data) == record.Digest
	}
	digest, err := computeTreeDigest(target)
	return err == nil && digest == record.Digest
}

func (s *Server) revertChange(target location, record undoRecord) (summary string, err error) {
	if record.HasOldData {
		return "Restored " + target.String() + ".", replaceFile(target, record.OldData)
	}
	if record.MovedFrom == nil {
		return "Removed " + target.String() + ".", target.root.RemoveAll(target.path)
	}
	origin, err := s.workspace.resolveStoredLocation(*record.MovedFrom)
	if err != nil {
		return "", err
	}
	if origin.exists() && !isCaseChange(target, origin) {
		return "", fmt.Errorf("%s exists again", origin)
	}
	return fmt.Sprintf("Moved %s back to %s.", target, origin), moveTree(target, origin)
}

func (w *workspace) resolveStoredLocation(stored storedLocation) (location, error) {
	for _, current := range w.directories {
		if current.realPath == stored.Directory {
			return location{current, path.Clean(stored.Path)}, nil
		}
	}
	return location{}, errors.New("this change was made in a directory that this server does not have")
}

// computeDigest returns what computeTreeDigest returns for a file that contains data.
func computeDigest(data []byte) string {
	hash := sha256.New()
	_ = hashEntry(hash, ".", bytes.NewReader(data))
	return hex.EncodeToString(hash.Sum(nil))
}

// computeTreeDigest hashes the names and the content of a file or directory.
func computeTreeDigest(top location) (string, error) {
	entries, err := listTree(top)
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	for _, entry := range entries {
		if !entry.mode.IsRegular() {
			fmt.Fprintf(hash, "%q %s\n", entry.path, entry.mode.Type())
			continue
		}
		file, err := top.root.Open(top.join(entry.path).path)
		if err != nil {
			return "", err
		}
		if err := errors.Join(hashEntry(hash, entry.path, file), file.Close()); err != nil {
			return "", err
		}
	}
	return hex.EncodeToString(hash.Sum(nil)), nil
}

func hashEntry(hash io.Writer, name string, content io.Reader) error {
	size, err := io.Copy(hash, content)
	fmt.Fprintf(hash, "%q %d\n", name, size)
	return err
}
