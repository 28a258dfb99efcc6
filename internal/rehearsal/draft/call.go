package draft

import (
	"encoding/base64"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"
)

// field is a named value in a request.
type field struct {
	name, value string
	given       *capture // where an earlier reply has the value
}

// call is one imported request, and its reply if that was recorded.
type call struct {
	where  string // file and line
	title  string // what the user called it
	method string
	origin string
	route  string // the path as it was imported, without the query

	segments, query, headers, cookies []*field
	scripted                          []*field // those of the cookies that no reply has set
	body                              body

	reply      *reply
	redirectOf *call
	follow     bool
	optional   bool // a browser sent it by itself, perhaps only to show something

	role     role
	answers  string // what its reply is about, if the role says so
	captures []*capture
	computes []field
}

type reply struct {
	status int
	header http.Header
	body   string
}

// capture is a value to take from a reply, as in {json: data.id}.
type capture struct {
	like       string // what to name it after
	name       string
	from, at   string // the capture's key and its value
	matches    string // the part of a header to take
	urlEncoded bool
}

var (
	webAddress = regexp.MustCompile(`(?is)^(https?)://(?:([^/?#]*)@)?([^/?#\s]+)([^?#]*)(?:\?([^#]*))?`)
	// Browsers, proxies and tracing libraries add these by themselves, and seckillctl sets those that HTTP needs.
	automatic = regexp.MustCompile(`^(sec-.*|accept-(encoding|language|charset)|user-agent|host|origin|referer|` +
		`(proxy-)?connection|proxy-authorization|keep-alive|content-length|transfer-encoding|expect|te|dnt|priority|` +
		`pragma|cache-control|upgrade.*|if-(none-match|modified-since)|purpose|postman-token|x-client-data|` +
		`trace(parent|state)|baggage|sentry-trace|alt-used)$`)
	idLike = regexp.MustCompile(`\d|^.{20,}$`)
)

// newCall returns nil for an address that is not http or https. It is more lenient than net/url, as browsers are.
func newCall(where, method, address string) *call {
	parts := webAddress.FindStringSubmatch(address)
	if parts == nil {
		return nil
	}
	scheme := strings.ToLower(parts[1])
	host := strings.TrimSuffix(strings.ToLower(parts[3]), map[string]string{"http": ":80", "https": ":443"}[scheme])
	route, _, _ := strings.Cut(parts[4], ";jsessionid=") // a servlet's copy of the session cookie
	c := &call{where: where, method: strings.ToUpper(method), origin: scheme + "://" + host, route: route}
	owner := "" // an id is named after the word before it, as in /orders/81
	for segment := range strings.SplitSeq(strings.TrimPrefix(route, "/"), "/") {
		c.segments = append(c.segments, &field{name: owner, value: segment})
		if !idLike.MatchString(segment) {
			owner = segment
		}
	}
	c.query = parsePairs(parts[5])
	if parts[2] != "" {
		c.addAccount(parts[2])
	}
	return c
}

func parsePairs(encoded string) (fields []*field) {
	for pair := range strings.SplitSeq(encoded, "&") {
		switch name, value, _ := strings.Cut(pair, "="); {
		case strings.Trim(value, "=") == "" && isToken(name): // base64 may end in =
			fields = append(fields, &field{value: unescape(pair)})
		case pair != "":
			fields = append(fields, &field{name: unescape(name), value: unescape(value)})
		}
	}
	return fields
}

func unescape(text string) string {
	if plain, err := url.QueryUnescape(text); err == nil {
		return plain
	}
	return text
}

func (c *call) addAccount(userAndPassword string) {
	c.addHeader("authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(userAndPassword)))
}

// addHeader keeps what the application has set. Of two headers with one name, the later one is used.
func (c *call) addHeader(name, value string) {
	name, value = strings.ToLower(strings.TrimSpace(name)), strings.TrimSpace(value)
	switch {
	case !httpguts.ValidHeaderFieldName(name) || automatic.MatchString(name): // HTTP/2's :path is not valid
	case name == "accept" && (value == "*/*" || strings.HasPrefix(value, "text/html")):
	case name == "cookie":
		for pair := range strings.SplitSeq(value, ";") {
			if name, value, isPair := strings.Cut(strings.TrimSpace(pair), "="); isPair {
				c.cookies = append(c.cookies, &field{name: name, value: value})
			}
		}
	default:
		c.headers = append(c.headers, &field{name: name, value: value})
	}
}

func (c *call) header(name string) string {
	for _, header := range slices.Backward(c.headers) {
		if header.name == name {
			return header.value
		}
	}
	return ""
}

func (c *call) writes() bool { return c.method != http.MethodGet }

// fields lists every value that may differ between buyers, other than the cookies.
func (c *call) fields() []*field {
	var ids []*field
	for _, segment := range c.segments {
		if idLike.MatchString(segment.value) {
			ids = append(ids, segment)
		}
	}
	return slices.Concat(ids, c.query, c.headers, c.body.fields)
}

// String names the call in a note.
func (c *call) String() string {
	text, separator := c.method+" "+withoutSecrets(c.route), "?"
	for _, f := range c.routingFields() {
		text, separator = text+separator+f.name+"="+f.value, "&"
	}
	return text
}

// withoutSecrets cuts an address down to what may be printed.
func withoutSecrets(address string) string {
	if parts := webAddress.FindStringSubmatch(address); parts != nil {
		address = parts[4]
	}
	segments := strings.Split(address[:strings.IndexAny(address+"?", "?#;")], "/")
	for i, segment := range segments {
		if isDistinct(segment) || i > 0 && isSecretName(segments[i-1]) && idLike.MatchString(segment) {
			segments[i] = "..."
		}
	}
	return "/" + strings.TrimPrefix(strings.Join(segments, "/"), "/")
}
