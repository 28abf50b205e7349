package config

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"

	"studio/internal/loopback"
)

// Listen opens ListenAddr, unless that would expose a studio that has no key.
// With port 0, PublicURL gets the port that the system chose.
func (c *Config) Listen(ctx context.Context) (net.Listener, error) {
	if err := c.checkListenAddress(); err != nil {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", c.ListenAddr)
	if err != nil {
		return nil, fmt.Errorf("%w; stop the program that uses the address, or set LISTEN_ADDR to another", err)
	}
	if base, ok := strings.CutSuffix(c.PublicURL, ":0"); ok {
		c.PublicURL = base + ":" + strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
	}
	return listener, nil
}

func (c *Config) checkListenAddress() error {
	host, _, _ := net.SplitHostPort(c.ListenAddr)
	if loopback.IsLoopbackHost(host) || c.APIKey != "" || c.ListenWithoutKey {
		return nil
	}
	return fmt.Errorf("LISTEN_ADDR=%s would let other machines use the studio: set STUDIO_API_KEY, "+
		"or LISTEN_WITHOUT_KEY=true if something else restricts access", c.ListenAddr)
}

func (c *Config) resolveAddresses() (err error) {
	host, port, err := net.SplitHostPort(c.ListenAddr)
	if err != nil || !isValidPort(port) {
		return fmt.Errorf("LISTEN_ADDR must be a host and a port, such as 127.0.0.1:8000, not %q", c.ListenAddr)
	}
	c.PublicURL = cmp.Or(c.PublicURL, "http://"+net.JoinHostPort(toDialHost(host), port))
	public, err := parseHTTPURL("PUBLIC_URL", c.PublicURL)
	if err != nil {
		return err
	}
	c.PublicURL = public.String()

	if c.LLMBaseURL == "" {
		c.LLMBaseURL, err = parseOllamaHost(getenv("OLLAMA_HOST"))
		return err
	}
	base, err := parseHTTPURL("LLM_BASE_URL", c.LLMBaseURL)
	if err != nil {
		return err
	}
	// Ollama, llama.cpp, vLLM and LM Studio all serve under /v1, which users often omit.
	base.Path = cmp.Or(base.Path, "/v1")
	c.LLMBaseURL = base.String()
	return nil
}

// parseHTTPURL does not quote an invalid value, which may contain a password.
func parseHTTPURL(name, value string) (*url.URL, error) {
	address, err := url.Parse(strings.TrimRight(strings.TrimSpace(value), "/"))
	if err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, fmt.Errorf("%s must be a URL that starts with http:// or https://", name)
	}
	// Paths are appended to the URL, and would become part of a query or fragment.
	if strings.ContainsAny(value, "?#") {
		return nil, fmt.Errorf("%s must be a URL without a query or fragment; in a password, write ? as %%3F and # as %%23", name)
	}
	return address, nil
}

// parseOllamaHost parses OLLAMA_HOST as Ollama does: the default port is 11434 without a scheme, and otherwise the scheme's default port.
func parseOllamaHost(value string) (string, error) {
	value = cmp.Or(strings.Trim(value, `"' `), "localhost")
	scheme, rest, hasScheme := strings.Cut(value, "://")
	port := map[string]string{"http": "80", "https": "443"}[scheme]
	if !hasScheme {
		scheme, rest, port = "http", value, "11434"
	}
	authority, path, _ := strings.Cut(rest, "/")
	hostIndex := strings.LastIndex(authority, "@") + 1
	host, explicitPort, err := net.SplitHostPort(authority[hostIndex:])
	if err != nil {
		host, explicitPort = strings.Trim(authority[hostIndex:], "[]"), port
	}
	port = cmp.Or(explicitPort, port)
	address, err := parseHTTPURL("", scheme+"://"+authority[:hostIndex]+net.JoinHostPort(toDialHost(host), port)+"/"+path)
	if err != nil || !isValidPort(port) {
		return "", errors.New("OLLAMA_HOST must be a host, host:port or an http(s) URL")
	}
	return strings.TrimSuffix(address.String(), "/v1") + "/v1", nil
}

// toDialHost converts a listen host to the host that a client dials.
func toDialHost(host string) string {
	if host == "" || net.ParseIP(host).IsUnspecified() {
		return "127.0.0.1"
	}
	return host
}

func isValidPort(port string) bool {
	_, err := strconv.ParseUint(port, 10, 16)
	return err == nil
}
