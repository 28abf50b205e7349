// Package memory stores the facts that a user asks the studio to remember, and selects those
// that are relevant to a question. Every method of Service acts for identity.FromContext(ctx).
package memory

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"studio/internal/apperr"
	"studio/internal/identity"
	"studio/internal/record"
	"studio/internal/store"
)

const (
	maxTextBytes   = 2000
	maxMemoryCount = 1000
)

// Service is safe for concurrent use.
type Service struct {
	store          *store.Store
	requestErasure func()
}

// New returns a Service. requestErasure removes deleted text from the database files.
func New(database *store.Store, requestErasure func()) *Service {
	return &Service{database, requestErasure}
}

// List returns the user's memories, newest first.
func (s *Service) List(ctx context.Context) (memories []record.Memory, err error) {
	err = s.store.Lookup(func(tx *store.Tx) error {
		memories, err = tx.ListMemories(identity.FromContext(ctx).ID)
		return err
	})
	return memories, err
}

func validateText(text string) error {
	if text == "" || len(text) > maxTextBytes {
		return apperr.New(apperr.Invalid, "invalid_value", "The `text` of a memory must have 1 to %d bytes.", maxTextBytes)
	}
	return nil
}

func findDuplicate(memories []record.Memory, text string) int {
	const terminators = ".!。"
	return slices.IndexFunc(memories, func(memory record.Memory) bool {
		return strings.EqualFold(strings.TrimRight(memory.Text, terminators), strings.TrimRight(text, terminators))
	})
}

// CheckAdd returns the error with which Add would reject text, given the user's memories.
func CheckAdd(memories []record.Memory, text string) error {
	if len(memories) >= maxMemoryCount && findDuplicate(memories, text) < 0 {
		return apperr.New(apperr.Conflict, "too_many_memories", "You have the maximum of %d memories. Delete some first.", maxMemoryCount)
	}
	return validateText(text)
}

// Add stores text as a memory. If a duplicate exists, it becomes the newest memory instead.
func (s *Service) Add(ctx context.Context, text string) (memory record.Memory, err error) {
	text, userID := strings.TrimSpace(text), identity.FromContext(ctx).ID
	err = s.store.Write(ctx, func(tx *store.Tx) error {
		memories, err := tx.ListMemories(userID)
		if err := cmp.Or(err, CheckAdd(memories, text)); err != nil {
			return err
		}
		index := findDuplicate(memories, text)
		if index >= 0 {
			memory, err = tx.UpdateMemory(userID, memories[index].ID, text)
		} else {
			memory, err = tx.InsertMemory(userID, text)
		}
		return err
	})
	return memory, err
}

// Update replaces the text of a memory.
func (s *Service) Update(ctx context.Context, id int64, text string) (memory record.Memory, err error) {
	text = strings.TrimSpace(text)
	if err := validateText(text); err != nil {
		return memory, err
	}
	err = s.modifyAndErase(ctx, id, func(tx *store.Tx) error {
		memory, err = tx.UpdateMemory(identity.FromContext(ctx).ID, id, text)
		return err
	})
	return memory, err
}

// Delete deletes a memory.
func (s *Service) Delete(ctx context.Context, id int64) error {
	return s.modifyAndErase(ctx, id, func(tx *store.Tx) error { return tx.DeleteMemory(identity.FromContext(ctx).ID, id) })
}

func (s *Service) modifyAndErase(ctx context.Context, id int64, modify func(*store.Tx) error) error {
	err := s.store.Write(ctx, func(tx *store.Tx) error { return cmp.Or(modify(tx), tx.AddPendingErasure()) })
	if errors.Is(err, store.ErrNotFound) {
		return apperr.New(apperr.NotFound, "memory_not_found", "There is no memory %d. It may have been deleted.", id)
	}
	if err == nil {
		s.requestErasure()
	}
	return err
}
