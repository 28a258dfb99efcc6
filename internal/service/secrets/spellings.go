package secrets

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"seckillctl/internal/service/internal/escape"
)

// spellings are the forms of a secret in a request, and in a reply that echoes it.
func spellings(secret string) []string {
	if !strings.ContainsFunc(secret, mayBeEscaped) {
		return []string{secret}
	}
	raw := []byte(secret)
	forms := []string{
		secret, string(escape.InQuery(nil, raw)), string(escape.InPath(nil, raw)),
		string(escape.InHeader(nil, raw)), string(escape.InXML(nil, raw)), string(escape.InJSONString(nil, raw)),
		strings.Trim(secret, `"`), // a quoted cookie, as the service reads it
	}
	for _, dialect := range htmlDialects {
		forms = append(forms, dialect.Replace(secret))
	}
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(secret) // a string always encodes
	inJSON := quoted.String()[len(`"`) : quoted.Len()-len("\"\n")]
	for _, text := range slices.Compact([]string{inJSON, inASCII(inJSON, `\u%04x`), inASCII(inJSON, `\u%04X`)}) {
		forms = append(forms, text)
		for _, dialect := range jsonDialects {
			forms = append(forms, dialect.Replace(text))
		}
	}
	return slices.Compact(forms)
}

// inASCII escapes as PHP's json_encode and Python's json.dumps do.
func inASCII(text, format string) string {
	var escaped []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		if unit > unicode.MaxASCII {
			escaped = fmt.Appendf(escaped, format, unit)
		} else {
			escaped = append(escaped, byte(unit))
		}
	}
	return string(escaped)
}

func htmlWithQuotes(single, double string) *strings.Replacer {
	return strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "'", single, `"`, double)
}

var (
	htmlDialects = []*strings.Replacer{
		htmlWithQuotes("&#039;", "&quot;"), // PHP
		htmlWithQuotes("'", "&quot;"),      // PHP before 8.1
		htmlWithQuotes("&#39;", "&quot;"),  // Spring
		htmlWithQuotes("&#39;", "&#34;"),   // Go
		htmlWithQuotes("&#x27;", "&quot;"), // Python
	}
	jsonDialects = []*strings.Replacer{
		strings.NewReplacer("/", `\/`),                                                                 // PHP
		strings.NewReplacer("&", `\u0026`, "<", `\u003c`, ">", `\u003e`),                               // Go
		strings.NewReplacer("&", `\u0026`, "<", `\u003c`, ">", `\u003e`, "=", `\u003d`, "'", `\u0027`), // Gson
	}
)

func mayBeEscaped(r rune) bool {
	return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.", r)
}
