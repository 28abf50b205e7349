package api

import (
	"net/http"

	"github.com/gin-gonic/gin"

	"studio/internal/account"
	"studio/internal/identity"
	"studio/internal/record"
)

func (s *server) addUserRoutes(v1 *gin.RouterGroup) {
	v1.GET("/me", s.getCurrentUser)
	users := v1.Group("/users", wrapHandler(s.requireOwner))
	users.GET("", wrapHandler(s.listUsers))
	users.POST("", wrapHandler(s.addUser))
	users.PATCH("/:name", wrapHandler(s.updateUser))
	users.DELETE("/:name", wrapHandler(s.removeUser))
	users.POST("/:name/key", wrapHandler(s.replaceUserKey))
}

// CurrentUser describes the caller.
type CurrentUser struct {
	ID int64 `json:"id"`
	// Name is empty for the shared account.
	Name    string `json:"name"`
	IsOwner bool   `json:"is_owner"`
	// IsShared is set for the owner token, for STUDIO_API_KEY, and for a request without a credential.
	IsShared    bool `json:"is_shared"`
	HasAccounts bool `json:"has_accounts"`
} // @name api.Me

// UserList lists the private accounts by name.
type UserList struct {
	Users []record.User `json:"users"`
} // @name api.UserList

// NewUser describes an account to create. By default it may use no assistant, and the servers that touch no local data.
type NewUser struct {
	Name string `json:"name"`
	account.Access
} // @name api.NewUser

// UserChange contains the fields to change.
type UserChange struct {
	account.Access
	// Revoked invalidates the user's key, and ends the user's runs and streams. A new key restores access.
	Revoked bool `json:"revoked,omitempty"`
} // @name api.UserChange

// IssuedKey is a user with a new key, which cannot be read again.
type IssuedKey struct {
	record.User
	APIKey    string `json:"api_key"`
	SignInURL string `json:"sign_in_url"`
} // @name account.NewKey

// getCurrentUser godoc
//
//	@Summary	Describe the caller's account
//	@Tags		accounts
//	@Success	200	{object}	CurrentUser
//	@Router		/api/v1/me [get]
func (s *server) getCurrentUser(c *gin.Context) {
	user := getUser(c)
	c.JSON(http.StatusOK, CurrentUser{
		ID: user.ID, Name: user.Name, IsOwner: user.IsOwner, IsShared: user.ID == identity.SharedID,
		HasAccounts: s.Accounts.HasUsers(),
	})
}

// listUsers godoc
//
//	@Summary	List the users
//	@Tags		accounts
//	@Security	bearer
//	@Success	200	{object}	UserList
//	@Router		/api/v1/users [get]
func (s *server) listUsers(c *gin.Context) error {
	users, err := s.Accounts.List(c.Request.Context())
	return writeResult(c, UserList{users}, err)
}

// addUser godoc
//
//	@Summary		Add a user
//	@Description	While a user exists, every request needs a credential.
//	@Tags			accounts
//	@Security		bearer
//	@Param			request	body		NewUser	true	"The user"
//	@Success		201		{object}	IssuedKey
//	@Router			/api/v1/users [post]
func (s *server) addUser(c *gin.Context) error {
	var request NewUser
	if err := readJSON(c, &request); err != nil {
		return err
	}
	user, key, err := s.Accounts.Add(c.Request.Context(), request.Name, request.Access)
	return writeStatusResult(c, http.StatusCreated, IssuedKey{user, key, s.Config.OwnerLink(key)}, err)
}

// updateUser godoc
//
//	@Summary	Change what a user may use, or revoke the user's key
//	@Tags		accounts
//	@Security	bearer
//	@Param		name	path		string		true	"User name"
//	@Param		request	body		UserChange	true	"The changes"
//	@Success	200		{object}	record.User
//	@Router		/api/v1/users/{name} [patch]
func (s *server) updateUser(c *gin.Context) error {
	var change UserChange
	if err := readJSON(c, &change); err != nil {
		return err
	}
	user, err := s.Accounts.Update(c.Request.Context(), c.Param("name"), change.Access, change.Revoked)
	return writeResult(c, user, err)
}

// replaceUserKey godoc
//
//	@Summary	Issue a new key, and invalidate the previous one
//	@Tags		accounts
//	@Security	bearer
//	@Param		name	path		string	true	"User name"
//	@Success	200		{object}	IssuedKey
//	@Router		/api/v1/users/{name}/key [post]
func (s *server) replaceUserKey(c *gin.Context) error {
	user, key, err := s.Accounts.ReplaceKey(c.Request.Context(), c.Param("name"))
	return writeResult(c, IssuedKey{user, key, s.Config.OwnerLink(key)}, err)
}

// removeUser godoc
//
//	@Summary	Remove a user, and erase the user's data
//	@Tags		accounts
//	@Security	bearer
//	@Param		name	path	string	true	"User name"
//	@Success	204
//	@Router		/api/v1/users/{name} [delete]
func (s *server) removeUser(c *gin.Context) error {
	return writeStatusResult(c, http.StatusNoContent, nil, s.Accounts.Remove(c.Request.Context(), c.Param("name")))
}
