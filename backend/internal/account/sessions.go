package account

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"studio/internal/apperr"
	"studio/internal/identity"
	"studio/internal/record"
	"studio/internal/store"
)

// revocationPollInterval is the maximum delay before a revocation by another process cancels open streams and runs.
const revocationPollInterval = time.Second

// session is shared by all requests of one user until the key is invalidated or access to a server is revoked.
type session struct {
	user   record.User
	ctx    context.Context
	cancel context.CancelFunc
}

func (s *session) isStale(current record.User) bool {
	isWithdrawn := func(server string) bool { return !slices.Contains(current.Servers, server) }
	return current.KeyHash != s.user.KeyHash || slices.ContainsFunc(s.user.Servers, isWithdrawn)
}

type sessionTable struct {
	ctx    context.Context
	cancel context.CancelFunc
	poller sync.WaitGroup

	// mu is held from the query of a user to the update of the session, so that an older row never replaces a newer one.
	mu        sync.Mutex
	byUserID  map[int64]*session
	isPolling bool
}

func (t *sessionTable) init(ctx context.Context) {
	t.ctx, t.cancel = context.WithCancel(context.WithoutCancel(ctx))
	t.byUserID = map[int64]*session{}
}

// Close stops polling for revocations.
func (s *Service) Close() error {
	s.sessions.mu.Lock()
	s.sessions.cancel()
	s.sessions.mu.Unlock()
	s.sessions.poller.Wait()
	return nil
}

// Authenticate returns a context with the user of key. It is cancelled when that key is invalidated or the user's access to a server is
// revoked. The caller calls release when the request ends.
func (s *Service) Authenticate(ctx context.Context, key string) (userCtx context.Context, release func(), err error) {
	table := &s.sessions
	table.mu.Lock()
	defer table.mu.Unlock()
	var user record.User
	err = s.options.Store.Lookup(func(tx *store.Tx) error {
		user, err = tx.GetUserByKeyHash(hashKey(key))
		return err
	})
	if errors.Is(err, store.ErrNotFound) {
		return nil, nil, apperr.New(apperr.Unauthorized, "invalid_api_key",
			"The API key is wrong or has been revoked. Ask the owner for a new sign-in link.")
	}
	if err != nil {
		return nil, nil, err
	}
	s.updateSession(user.ID, user)
	if table.byUserID[user.ID] == nil {
		sessionCtx, cancel := context.WithCancel(table.ctx)
		table.byUserID[user.ID] = &session{user, sessionCtx, cancel}
	}
	if !table.isPolling && table.ctx.Err() == nil {
		table.isPolling = true
		table.poller.Go(s.pollRevocations)
	}
	userCtx, cancel := context.WithCancel(identity.WithUser(ctx, identity.User{
		ID: user.ID, Name: user.Name, Servers: user.Servers, Assistants: user.Assistants,
	}))
	stop := context.AfterFunc(table.byUserID[user.ID].ctx, cancel)
	return userCtx, func() {
		stop()
		cancel()
	}, nil
}

// updateSession closes the user's session if current, which is zero for a removed user, makes it stale. The caller holds the mutex.
func (s *Service) updateSession(userID int64, current record.User) {
	open := s.sessions.byUserID[userID]
	switch {
	case open == nil:
	case open.isStale(current):
		delete(s.sessions.byUserID, userID)
		open.cancel()
		s.options.CancelRuns(userID)
	default:
		open.user = current
	}
}

func (s *Service) pollRevocations() {
	ticker := time.NewTicker(revocationPollInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			s.closeStaleSessions()
		case <-s.sessions.ctx.Done():
			return
		}
	}
}

func (s *Service) closeStaleSessions() {
	s.sessions.mu.Lock()
	defer s.sessions.mu.Unlock()
	users, err := s.List(s.sessions.ctx)
	if err != nil {
		return // The next poll retries.
	}
	usersByID := make(map[int64]record.User, len(users))
	for _, user := range users {
		usersByID[user.ID] = user
	}
	for userID := range s.sessions.byUserID {
		s.updateSession(userID, usersByID[userID])
	}
}
