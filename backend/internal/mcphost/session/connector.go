// Package session connects to one MCP server and sends requests to it. It negotiates the transport and the protocol version,
// enforces timeouts, masks secrets, and converts results to the types of package chat.
package session

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"studio/internal/config"
	"studio/internal/mcphost/catalog"
	"studio/internal/mcphost/mcptransport"
	"studio/internal/mcphost/oauth"
	"studio/internal/mcphost/subprocess"
)

// Options are the settings of the studio that a Connector needs.
type Options struct {
	// TokenFile, IssuerDirectory and PublicURL are those of oauth.Options.
	TokenFile, IssuerDirectory, PublicURL string
	// DataDirectory is passed to the built-in servers that store data.
	DataDirectory string
	// Version is the studio's version.
	Version string
	// Shutdown is cancelled when the studio stops, which cancels every running call.
	Shutdown context.Context
}

// Connector opens sessions with one server. It contains the state that those sessions share.
type Connector struct {
	// Connection has its variables expanded.
	catalog.Connection
	// Builtin is the subcommand of `studio mcp` that the server runs, or "".
	Builtin string
	// Directories are the server's roots and directory arguments on this machine.
	Directories []string
	Redactor    *catalog.Redactor
	// Account is nil for a process, and if the server's file supplies the credentials.
	Account *oauth.Account

	options Options
	// stderr belongs to the latest process.
	stderr atomic.Pointer[subprocess.Tail]
}

// NewConnector resolves the variables of a connection. It starts no process and sends no request.
func NewConnector(connection catalog.Connection, options Options) (*Connector, error) {
	resolved, redactor, err := connection.Resolve()
	if err != nil {
		return nil, err
	}
	c := &Connector{
		Connection: resolved, Builtin: resolved.BuiltinName(), Directories: resolved.ListDirectories(), Redactor: redactor, options: options,
	}
	if c.Builtin != "" {
		c.Env = c.buildBuiltinEnvironment()
	}
	if c.Command == catalog.BuiltinCommand {
		c.Command, err = os.Executable()
		if err != nil {
			return nil, err
		}
	}
	c.stderr.Store(&subprocess.Tail{Redact: redactor.RedactDiagnostics})
	if c.URL != "" && !c.hasStaticCredentials() {
		accountOptions := oauth.Options{
			TokenFile: options.TokenFile, IssuerDirectory: options.IssuerDirectory, PublicURL: options.PublicURL,
			ServerURL: c.URL, RegisterSecrets: redactor.AddSecrets,
		}
		if c.OAuth != nil {
			accountOptions.Client = *c.OAuth
		}
		c.Account = oauth.Open(accountOptions)
	}
	return c, nil
}

func (c *Connector) hasStaticCredentials() bool {
	for name := range c.Headers {
		if strings.EqualFold(name, "Authorization") {
			return true
		}
	}
	parsed, err := url.Parse(c.URL)
	return err == nil && parsed.User != nil
}

// buildBuiltinEnvironment returns the server's own variables, and the settings of the studio that the built-in server reads.
func (c *Connector) buildBuiltinEnvironment() map[string]string {
	var names []string
	environment := map[string]string{}
	switch c.Builtin {
	case "fetch":
		names = []string{"FETCH_ALLOW_HOSTS"}
	case "search":
		// A provider in the server's file replaces all of the studio's provider settings, so that an API key is never
		// sent to another provider.
		if c.Env["SEARCH_URL"] == "" && c.Env["SEARCH_PROVIDER"] == "" {
			names = []string{"SEARCH_URL", "SEARCH_PROVIDER", "SEARCH_API_KEY"}
		}
	case "files", "ollama":
		names = slices.DeleteFunc(append(config.ListVariableNames(), "OLLAMA_HOST", "OLLAMA_MODEL"), func(name string) bool {
			return name == "STUDIO_API_KEY" || name == "DATA_DIR" || strings.HasPrefix(name, "SEARCH_")
		})
		environment["DATA_DIR"], _ = filepath.Abs(c.options.DataDirectory) // the server may have another working directory
	}
	for _, name := range names {
		value := os.Getenv(name)
		if value != "" {
			environment[name] = value
		}
		if strings.HasSuffix(name, "_API_KEY") && value != "ollama" { // the placeholder key is also an ordinary word
			c.Redactor.AddSecrets(value)
		}
	}
	maps.Copy(environment, c.Env)
	return environment
}

// Stderr returns the end of the latest process's stderr, with secrets masked.
func (c *Connector) Stderr() string { return c.stderr.Load().String() }

// Connect makes one connection attempt, which may take several handshakes.
func (c *Connector) Connect(ctx context.Context) (*Session, *Listing, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, c.ConnectTimeout(), fmt.Errorf("it did not respond within %s", c.ConnectTimeout()))
	defer cancel()
	transportName, version := c.InitialTransport(), ""
	if transportName == catalog.SSE {
		version = mcp.LATEST_LEGACY_PROTOCOL_VERSION
	}
	session, listing, err := c.openSession(ctx, transportName, version)
	// Some older servers exit on server/discover. Others reject it with an error after which mcp-go does not try initialize.
	if rejection, isHandshakeErr := errors.AsType[*handshakeError](err); isHandshakeErr && version == "" && ctx.Err() == nil {
		session, listing, err = c.openSession(ctx, transportName, rejection.selectLegacyVersion())
	}
	if errors.Is(err, transport.ErrLegacySSEServer) && c.Transport == "" {
		if session, listing, err := c.openSession(ctx, catalog.SSE, mcp.LATEST_LEGACY_PROTOCOL_VERSION); err == nil {
			return session, listing, nil
		}
	}
	return session, listing, err
}

// handshakeError reports a failed handshake with a reachable server.
type handshakeError struct{ error }

func (e *handshakeError) Unwrap() error { return e.error }

func (e *handshakeError) selectLegacyVersion() string {
	if rejection, listsVersions := errors.AsType[mcp.UnsupportedProtocolVersionError](e.error); listsVersions {
		legacyVersions := slices.DeleteFunc(slices.Clone(rejection.Supported), mcp.IsModernProtocol)
		if version := mcp.NegotiateMutuallySupportedVersion(legacyVersions); version != "" {
			return version
		}
	}
	return mcp.LATEST_LEGACY_PROTOCOL_VERSION
}

// openTransport starts the process, or creates the HTTP client.
func (c *Connector) openTransport(ctx context.Context, transportName string, disconnect func(error)) (transport.Interface, error) {
	if transportName == catalog.Stdio {
		stderr := &subprocess.Tail{Redact: c.Redactor.RedactDiagnostics}
		process, err := subprocess.Start(subprocess.Command{Name: c.Command, Args: c.Args, Env: c.Env, Dir: c.Cwd, Stderr: stderr})
		if err != nil {
			return nil, err
		}
		c.stderr.Store(stderr)
		return mcptransport.NewStdio(process, func(err error) { disconnect(processError{err, stderr}) }), nil
	}
	endpoint := mcptransport.Endpoint{URL: c.URL, Headers: c.Headers}
	if c.Account != nil {
		endpoint.Authorize = c.Account.WrapTransport
	}
	if transportName == catalog.SSE {
		return mcptransport.NewSSE(ctx, endpoint, disconnect)
	}
	return mcptransport.NewStreamable(endpoint, disconnect)
}
