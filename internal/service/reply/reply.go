// Package reply reads the replies of a service: rules give each an outcome, and captures take values from it.
package reply

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/valyala/fasthttp"
)

// reply is a response as rules and captures see it. It works out each form of the body once, and only if asked.
type reply struct {
	*fasthttp.Response
	body string

	text             string
	checked, isValid bool
}

var unicodeEscapes = regexp.MustCompile(`(\\u[0-9a-fA-F]{4})+`)

// readable is the body with \uXXXX spelled out, since PHP and Python services write Chinese that way.
func (r *reply) readable() string {
	if r.text != "" {
		return r.text
	}
	if r.text = r.body; strings.Contains(r.body, `\u`) {
		r.text = unicodeEscapes.ReplaceAllStringFunc(r.body, func(escapes string) (letters string) {
			_ = json.Unmarshal([]byte(`"`+escapes+`"`), &letters) // the pattern admits only valid escapes
			return letters
		})
	}
	return r.text
}

// isJSON guards gjson, which would also find a path in an error page or in half a reply.
func (r *reply) isJSON() bool {
	if !r.checked {
		r.checked, r.isValid = true, gjson.Valid(r.body)
	}
	return r.isValid
}
