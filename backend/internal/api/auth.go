package api

import (
	"crypto/subtle"
	"slices"
	"strings"

	"github.com/gin-gonic/gin"

	"studio/internal/account"
	"studio/internal/apperr"
	"studio/internal/identity"
)

// getCredentials returns the bearer token and the value of X-Api-Key, which Anthropic's clients send. Some send both.
func getCredentials(c *gin.Context) []string {
	var credentials []string
	scheme, token, _ := strings.Cut(c.GetHeader("Authorization"), " ")
	if strings.EqualFold(scheme, "Bearer") {
		credentials = append(credentials, strings.TrimSpace(token))
	}
	return append(credentials, c.Request.Header["X-Api-Key"]...)
}

func hasCredential(c *gin.Context, secret string) bool {
	return secret != "" && slices.ContainsFunc(getCredentials(c), func(credential string) bool {
		return subtle.ConstantTimeCompare([]byte(credential), []byte(secret)) == 1
	})
}

// authenticate puts the user in the request's context. Without a valid credential a request acts for the shared
// account, but only while there is neither STUDIO_API_KEY nor a private account, whose user could otherwise omit the key.
func (s *server) authenticate(c *gin.Context) error {
	ctx, credentials := c.Request.Context(), getCredentials(c)
	keyIndex := slices.IndexFunc(credentials, account.IsKey)
	switch {
	case hasCredential(c, s.OwnerToken):
		c.Request = c.Request.WithContext(identity.WithUser(ctx, identity.User{IsOwner: true}))
		return nil
	case hasCredential(c, s.Config.APIKey):
		return nil
	case keyIndex >= 0:
		return s.continueAsUser(c, credentials[keyIndex])
	case s.Config.APIKey != "":
		return requestBearerToken(c, apperr.New(apperr.Unauthorized, "invalid_api_key",
			"The API key is missing or wrong. Send your key, or the value of STUDIO_API_KEY, as a bearer token or in X-Api-Key."))
	case s.Accounts.HasUsers():
		return requestBearerToken(c, apperr.New(apperr.Unauthorized, "invalid_api_key",
			"This studio has accounts. Open your sign-in link, or send its key as a bearer token. The owner gets a link from `studio token`."))
	}
	return nil
}

func (s *server) continueAsUser(c *gin.Context, key string) error {
	request := c.Request
	ctx, release, err := s.Accounts.Authenticate(request.Context(), key)
	if err != nil {
		return requestBearerToken(c, err)
	}
	defer release()
	c.Request = request.WithContext(ctx)
	defer func() { c.Request = request }() // Outer middleware must not treat the released context as a disconnect.
	c.Next()
	return nil
}

func requestBearerToken(c *gin.Context, err error) error {
	c.Header("WWW-Authenticate", "Bearer")
	return err
}

func getUser(c *gin.Context) identity.User { return identity.FromContext(c.Request.Context()) }

// requireOwner accepts a request with the owner token. Use it as a middleware
// through wrapHandler, or call it where only some requests need the owner.
func (s *server) requireOwner(c *gin.Context) error {
	if hasCredential(c, s.OwnerToken) {
		return nil
	}
	return apperr.New(apperr.Forbidden, "owner_required",
		"Only the owner may do this. Run `studio token` and open the link that it prints, or send its token as `Authorization: Bearer`.")
}

// requireSharedAccount rejects private accounts on the routes that return data of all users.
func (s *server) requireSharedAccount(c *gin.Context) error {
	if getUser(c).ID == identity.SharedID {
		return nil
	}
	return s.requireOwner(c)
}

// requireServerAccess rejects a user who may not use the server in the path parameter name.
func (s *server) requireServerAccess(c *gin.Context) error {
	user, name := getUser(c), c.Param("name")
	_, exists := s.MCPHost.GetServerID(name)
	if user.ID == identity.SharedID || exists && user.MayUseServer(name) {
		return nil
	}
	return account.NewServerNotAllowedError(apperr.NotFound, name)
}
