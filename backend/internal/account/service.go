// Package account manages private accounts: their keys, and the servers and assistants that each may use.
// Its callers check that a change comes from the owner.
package account

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"

	"studio/internal/apperr"
	"studio/internal/chat"
	"studio/internal/identity"
	"studio/internal/mcphost"
	"studio/internal/mcphost/catalog"
	"studio/internal/record"
	"studio/internal/store"
)

// Options contains the dependencies of a Service.
type Options struct {
	Store   *store.Store
	MCPHost *mcphost.Manager
	// CancelRuns stops the stored runs of a user in this process.
	CancelRuns func(userID int64)
	// DeleteConversations deletes and erases a user's conversations, files, sessions and defaults.
	DeleteConversations func(ctx context.Context, userID int64) error
	// RequestErasure removes deleted text from the database files.
	RequestErasure func()
}

// Service is safe for concurrent use.
type Service struct {
	options  Options
	sessions sessionTable
	// hadUsers is the last successful result of HasUsers.
	hadUsers atomic.Bool
}

// New returns a Service, which must be closed.
func New(ctx context.Context, options Options) (*Service, error) {
	s := &Service{options: options}
	s.sessions.init(ctx)
	return s, s.refreshHasUsers()
}

// Access contains the permissions of a user. A nil list is unchanged, or the default for a new user.
type Access struct {
	Servers    []string `json:"mcp_servers,omitempty"`
	Assistants []string `json:"assistants,omitempty"`
}

// HasUsers reports whether a private account exists. While the database is unreadable, it returns the last known result.
func (s *Service) HasUsers() bool {
	_ = s.refreshHasUsers()
	return s.hadUsers.Load()
}

// refreshHasUsers queries the database, because another process may have added a user.
func (s *Service) refreshHasUsers() error {
	return s.options.Store.Lookup(func(tx *store.Tx) error {
		hasUsers, err := tx.HasUsers()
		if err == nil {
			s.hadUsers.Store(hasUsers)
		}
		return err
	})
}

// List returns the users sorted by name.
func (s *Service) List(ctx context.Context) (users []record.User, err error) {
	err = s.options.Store.Read(ctx, func(tx *store.Tx) error {
		users, err = tx.ListUsers()
		return err
	})
	return users, err
}

// Add creates a user and returns the key, of which only a hash is stored. By default the user may use no assistant, and only the servers
// that access no local data.
func (s *Service) Add(ctx context.Context, name string, access Access) (record.User, string, error) {
	if err := record.ValidateName(name); err != nil {
		return record.User{}, "", err
	}
	key := generateKey()
	user := record.User{Name: name, KeyHash: hashKey(key), Servers: s.listDefaultServers(), Assistants: []string{}, CreatedAt: record.Now()}
	err := s.options.Store.Write(ctx, func(tx *store.Tx) error {
		_, err := tx.GetUser(name)
		if err == nil {
			return apperr.New(apperr.Conflict, "user_exists", "The user %s exists. Choose another name, or issue a new key for that user.", name)
		}
		if !errors.Is(err, store.ErrNotFound) {
			return err
		}
		if err := s.applyAccess(tx, &user, access); err != nil {
			return err
		}
		return tx.PutUser(&user)
	})
	return user, key, err
}

// listDefaultServers omits servers with the owner's credentials, whose data is as private as local data.
func (s *Service) listDefaultServers() []string {
	names := []string{}
	for _, server := range s.options.MCPHost.Servers() {
		hasLocalTool := slices.ContainsFunc(server.Tools, func(tool mcphost.ToolStatus) bool { return tool.Scope == chat.ScopeLocal })
		if server.Enabled && server.Scope != chat.ScopeLocal && !hasLocalTool && !s.hasCredentials(server) {
			names = append(names, server.Name)
		}
	}
	return names
}

func (s *Service) hasCredentials(server mcphost.Status) bool {
	if server.Builtin != "" {
		return false
	}
	spec, err := s.options.MCPHost.GetSpec(server.Name)
	hasSecretInURL := strings.Contains(spec.URL, catalog.Mask) || strings.Contains(spec.URL, "${")
	return err != nil || server.SignedIn || server.NeedsOAuth || len(spec.Headers) > 0 || len(spec.Env) > 0 || hasSecretInURL
}

func (s *Service) applyAccess(tx *store.Tx, user *record.User, access Access) error {
	if access.Servers != nil {
		servers := s.options.MCPHost.Servers()
		for _, name := range access.Servers {
			isKnown := slices.ContainsFunc(servers, func(server mcphost.Status) bool { return server.Name == name })
			if !isKnown && !slices.Contains(user.Servers, name) {
				return apperr.New(apperr.Invalid, "unknown_server", "`mcp_servers` names %.80q, which is not in the catalog.", name)
			}
		}
		user.Servers = sortUniqueNames(access.Servers)
	}
	if access.Assistants == nil {
		return nil
	}
	names := sortUniqueNames(access.Assistants)
	for index, name := range names {
		assistant, err := tx.GetAssistant(identity.SharedID, name)
		if errors.Is(err, store.ErrNotFound) {
			return apperr.New(apperr.Invalid, "unknown_assistant", "`assistants` names %.80q, which is not one of the owner's assistants.", name)
		}
		if err != nil {
			return err
		}
		names[index] = assistant.Name
	}
	user.Assistants = sortUniqueNames(names)
	return nil
}

// sortUniqueNames returns a non-nil copy of names.
func sortUniqueNames(names []string) []string {
	return append([]string{}, slices.Compact(slices.Sorted(slices.Values(names)))...)
}

// Update changes a user's access, and invalidates the key if revokesKey is set.
func (s *Service) Update(ctx context.Context, name string, access Access, revokesKey bool) (record.User, error) {
	return s.modifyUser(ctx, name, func(tx *store.Tx, user *record.User) error {
		if revokesKey {
			user.KeyHash, user.IsRevoked = "", true
		}
		return s.applyAccess(tx, user, access)
	})
}

// ReplaceKey invalidates a user's key, and returns a new one.
func (s *Service) ReplaceKey(ctx context.Context, name string) (record.User, string, error) {
	key := generateKey()
	user, err := s.modifyUser(ctx, name, func(_ *store.Tx, user *record.User) error {
		user.KeyHash, user.IsRevoked = hashKey(key), false
		return nil
	})
	return user, key, err
}

func (s *Service) modifyUser(ctx context.Context, name string, modify func(*store.Tx, *record.User) error) (user record.User, err error) {
	err = s.options.Store.Write(ctx, func(tx *store.Tx) error {
		user, err = tx.GetUser(name)
		if errors.Is(err, store.ErrNotFound) {
			return apperr.New(apperr.NotFound, "user_not_found", "There is no user %.80q.", name)
		}
		if err != nil {
			return err
		}
		if err := modify(tx, &user); err != nil {
			return err
		}
		return tx.PutUser(&user)
	})
	if err == nil {
		s.closeStaleSessions()
	}
	return user, err
}

// Remove deletes a user with all of the user's data. If it fails midway, the user remains revoked and it can be repeated.
func (s *Service) Remove(ctx context.Context, name string) error {
	user, err := s.Update(ctx, name, Access{}, true)
	if err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	if err := s.options.DeleteConversations(ctx, user.ID); err != nil {
		return err
	}
	err = s.options.Store.Write(ctx, func(tx *store.Tx) error { return tx.DeleteUser(user.ID) })
	if err == nil {
		s.options.RequestErasure()
	}
	return err
}

// NewServerNotAllowedError returns the same error for a forbidden and a nonexistent server, so that it does not disclose the catalog.
func NewServerNotAllowedError(kind apperr.Kind, name string) error {
	return apperr.New(kind, "unknown_server", "There is no MCP server %.80q that you may use. The owner chooses each user's servers.", name)
}
