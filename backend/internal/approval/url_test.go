package approval

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func FuzzFindURL(f *testing.F) {
	f.Add(`{"url":"https://Example.com:8443/a%20b/?q=1#top"}`, "See (example.com:8443/a%20b?q=1).")
	f.Add(`{"url":"[::1]/ü"}`, "İ http://[::1]/%C3%BC")
	f.Fuzz(func(t *testing.T, arguments, text string) {
		target := extractURL(arguments)
		if target.occursIn(text) {
			assert.Contains(t, strings.ToLower(text), strings.ToLower(target.host))
		}
	})
}
