package target

import (
	"encoding/json"
	"fmt"
	"html"
	"net/url"
	"strings"

	"github.com/valyala/fasthttp"
)

// escaper appends a value in the form that keeps it plain text at one place in a request.
// The usual values need no change, and then none allocates.
type escaper func(dst, value []byte) []byte

func verbatim(dst, value []byte) []byte { return append(dst, value...) }

func inQuery(dst, value []byte) []byte { return fasthttp.AppendQuotedArg(dst, value) }

func inPath(dst, value []byte) []byte { return append(dst, url.PathEscape(view(value))...) }

func inXML(dst, value []byte) []byte { return append(dst, html.EscapeString(view(value))...) }

// inHeader has no standard escape to use; what matters is that no value can end its line.
func inHeader(dst, value []byte) []byte {
	return percentEncode(dst, value, func(b byte) bool { return b < ' ' || b == 0x7f })
}

// inURL is for the text of a path as its author wrote it, where / ? & and % keep their meaning.
func inURL(dst, value []byte) []byte {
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

func inJSONString(dst, value []byte) []byte {
	if !strings.ContainsFunc(view(value), func(r rune) bool { return r < ' ' || r == '"' || r == '\\' }) {
		return append(dst, value...)
	}
	quoted, _ := json.Marshal(string(value)) // a string always encodes
	return append(dst, quoted[1:len(quoted)-1]...)
}

// asJSONNumber leaves the quotes off a whole number. Anything else stays a string.
func asJSONNumber(dst, value []byte) []byte {
	if text := view(value); text != "" && strings.Trim(text, "0123456789") == "" && (text[0] != '0' || text == "0") {
		return append(dst, value...)
	}
	return append(inJSONString(append(dst, '"'), value), '"')
}
