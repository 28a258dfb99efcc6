// Package escape writes a value so that it stays plain text at its place in a request.
package escape

import (
	"encoding/json"
	"fmt"
	"html"
	"net/url"
	"strings"

	"github.com/valyala/fasthttp"

	"seckillctl/internal/service/internal/nocopy"
)

// Func appends a value in the form that keeps it plain text at one place in a request.
// The usual values need no change, and then none allocates.
type Func func(dst, value []byte) []byte

// Verbatim changes nothing.
func Verbatim(dst, value []byte) []byte { return append(dst, value...) }

// InQuery is for a query or a form.
func InQuery(dst, value []byte) []byte { return fasthttp.AppendQuotedArg(dst, value) }

// InPath is for one segment of a path.
func InPath(dst, value []byte) []byte { return append(dst, url.PathEscape(nocopy.String(value))...) }

// InXML is for the text or an attribute of an element.
func InXML(dst, value []byte) []byte { return append(dst, html.EscapeString(nocopy.String(value))...) }

// InHeader has no standard escape to use; what matters is that no value can end its line.
func InHeader(dst, value []byte) []byte {
	return percentEncode(dst, value, func(b byte) bool { return b < ' ' || b == 0x7f })
}

// InURL is for the text of a path as its author wrote it, where / ? & and % keep their meaning.
func InURL(dst, value []byte) []byte {
	return percentEncode(dst, value, func(b byte) bool { return b <= ' ' || b >= 0x7f || b == '#' })
}

func percentEncode(dst, value []byte, needsIt func(byte) bool) []byte {
	for _, b := range value {
		if needsIt(b) {
			dst = fmt.Appendf(dst, "%%%02X", b)
		} else {
			dst = append(dst, b)
		}
	}
	return dst
}

// InJSONString is for the inside of a JSON string.
func InJSONString(dst, value []byte) []byte {
	if !strings.ContainsFunc(nocopy.String(value), func(r rune) bool { return r < ' ' || r == '"' || r == '\\' }) {
		return append(dst, value...)
	}
	quoted, _ := json.Marshal(string(value)) // a string always encodes
	return append(dst, quoted[1:len(quoted)-1]...)
}

// AsJSONNumber leaves the quotes off a whole number. Anything else stays a string.
func AsJSONNumber(dst, value []byte) []byte {
	text := nocopy.String(value)
	if text != "" && strings.Trim(text, "0123456789") == "" && (text[0] != '0' || text == "0") {
		return append(dst, value...)
	}
	return append(InJSONString(append(dst, '"'), value), '"')
}
