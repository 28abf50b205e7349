package fetch

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"
)

// This sends no request: convertHTML only returns the target of a refresh.
func FuzzConvertPage(f *testing.F) {
	f.Add("site.example/a#b", `<meta http-equiv=refresh content="0; url='/next'"><script src=a></script>`, "")
	f.Add("http://site.example", "<main><p>Text</main>", "5;URL=?page=2")
	f.Fuzz(func(t *testing.T, address, source, refresh string) {
		pageURL, err := parseURL(address)
		if err != nil {
			return
		}
		require.Empty(t, pageURL.Fragment)
		_, refreshURL, _ := response{url: pageURL, header: http.Header{"Refresh": {refresh}}, body: []byte(source)}.convertHTML()
		if refreshURL != nil {
			require.Contains(t, []string{"http", "https"}, refreshURL.Scheme)
		}
	})
}
