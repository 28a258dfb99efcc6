// Package page is the sale page: one static document, the same for every sale and buyer, so that a CDN can keep it.
package page

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"strings"
)

var (
	//go:embed page.html
	markup string
	//go:embed page.css
	style string
	//go:embed page.js
	script string

	// HTML is the whole page.
	HTML = []byte(strings.NewReplacer(
		"<style></style>", "<style>"+style+"</style>",
		"<script></script>", "<script>"+script+"</script>",
	).Replace(markup))
	// ETag changes when the page does.
	ETag = `"` + digest(string(HTML)) + `"`
	// Policy lets the page run its own script and style, and talk to its own origin.
	Policy = fmt.Sprintf("default-src 'none'; connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; "+
		"frame-ancestors 'none'; "+
		"style-src 'sha256-%s'; script-src 'sha256-%s'", digest(style), digest(script))
)

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return base64.StdEncoding.EncodeToString(sum[:])
}
