package request

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"seckillctl/internal/platform/input"
	"seckillctl/internal/service/internal/escape"
	"seckillctl/internal/service/internal/parse"
	"seckillctl/internal/service/secrets"
)

// Spec is a request as the target file has it.
type Spec struct {
	Method  string            `yaml:"method"`
	Path    string            `yaml:"path"`
	Headers map[string]string `yaml:"headers"`
	JSON    input.Value       `yaml:"json"`
	Form    map[string]string `yaml:"form"`
	Body    string            `yaml:"body"`
	Follow  bool              `yaml:"follow"`
}

var (
	methods     = []string{"GET", "POST", "PUT", "PATCH", "DELETE"}
	quotedJSON  = regexp.MustCompile(`^\s*(\[|\{[^{])`)
	wholeNumber = regexp.MustCompile(`^\{\{\s*(?:(quantity)|([^{}|]*?)\s*\|\s*number)\s*\}\}$`)
)

type compiler struct {
	*parse.Context
	key   string
	scope *Scope
}

// Compile checks the request at key. The scope is nil for a request that belongs to no buyer, and so has no variables.
func Compile(c *parse.Context, key string, spec Spec, scope *Scope) *Template {
	r, t := compiler{c, key, scope}, &Template{}
	if spec.Follow && scope == nil {
		c.Problemf(key+".follow", "only a buyer's requests follow redirects; give the path that the redirect leads to")
	}
	headers := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(spec.Headers)) {
		if _, twice := headers[strings.ToLower(name)]; twice {
			c.Problemf(key+".headers."+name, "this header is given twice, in different cases; keep one")
		}
		headers[strings.ToLower(name)] = spec.Headers[name]
	}
	contentType := r.compileBody(&t.body, spec, headers["content-type"])
	method := strings.ToUpper(spec.Method)
	if method == "" && t.body != nil {
		method = "POST"
	}
	if method = cmp.Or(method, "GET"); !slices.Contains(methods, method) {
		c.Problemf(key+".method", "%s", input.Unknown("method", spec.Method, methods))
	}
	_, t.ownHost = headers["host"]
	t.hasBody = t.body != nil || method != "GET"

	t.head.literal(method+" "+c.PathPrefix, escape.Verbatim)
	r.compilePath(&t.head, spec.Path)
	t.head.literal(" HTTP/1.1\r\n", escape.Verbatim)
	r.compileHeaders(&t.head, spec.Headers)
	if headers["user-agent"] == "" {
		t.head.literal("User-Agent: seckillctl\r\n", escape.Verbatim)
	}
	if _, own := headers["accept-encoding"]; !own { // without the header, any encoding is allowed
		t.head.literal("Accept-Encoding: identity\r\n", escape.Verbatim)
	}
	if headers["content-type"] == "" && contentType != "" {
		t.head.literal("Content-Type: "+contentType+"\r\n", escape.Verbatim)
	}
	for _, part := range slices.Concat(t.head, t.body) {
		if part.esc != nil && !slices.Contains(t.slots, part.slot) {
			t.slots = append(t.slots, part.slot)
		}
	}
	return t
}

func (r compiler) compilePath(head *segments, target string) {
	key := r.key + ".path"
	if !strings.HasPrefix(target, "/") {
		r.Problemf(key, "the path must start with /, as in path: /sale/7/buy")
	}
	path, query, hasQuery := strings.Cut(target, "?")
	r.compileText(head, key, path, escape.InURL, escape.InPath)
	if hasQuery {
		head.literal("?", escape.Verbatim)
		r.compileText(head, key, query, escape.InURL, escape.InQuery)
	}
	r.NoteSecretPairs(query, "&")
}

func (r compiler) compileHeaders(head *segments, headers map[string]string) {
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		key := r.key + ".headers." + name
		switch lower := strings.ToLower(name); {
		case !httpguts.ValidHeaderFieldName(name):
			r.Problemf(key, "%q cannot be a header's name; use letters, digits and hyphens", name)
		case lower == "content-length" || lower == "transfer-encoding":
			r.Problemf(key, "this header is worked out for each request; remove it")
		case lower == "cookie":
			r.NoteSecretPairs(headers[name], ";")
		}
		head.literal(name+": ", escape.Verbatim)
		r.compileField(head, key, name, strings.TrimSpace(headers[name]), escape.InHeader)
		head.literal("\r\n", escape.Verbatim)
	}
}

var bodyFormat = regexp.MustCompile("json|urlencoded|xml")

// compileBody returns the content type that the body implies.
func (r compiler) compileBody(body *segments, spec Spec, declaredType string) string {
	switch hasJSON := spec.JSON.Kind != input.Null; {
	case parse.CountTrue(hasJSON, spec.Form != nil, spec.Body != "") > 1:
		r.Problemf(r.key, "a request has one body; keep only one of json, form and body")
	case spec.JSON.Kind == input.Text && quotedJSON.MatchString(spec.JSON.Text):
		r.Problemf(r.key+".json", "this would be sent as one JSON string; "+
			"remove the outer quotes, or use body with a content-type header")
	case hasJSON:
		r.compileJSON(body, spec.JSON)
		return "application/json"
	case spec.Form != nil:
		body.literal("", escape.Verbatim) // an empty form is still a body
		for i, name := range slices.Sorted(maps.Keys(spec.Form)) {
			body.literal(strings.Repeat("&", min(i, 1)), escape.Verbatim)
			body.literal(name, escape.InQuery)
			body.literal("=", escape.Verbatim)
			r.compileField(body, r.key+".form."+name, name, spec.Form[name], escape.InQuery)
		}
		return "application/x-www-form-urlencoded"
	case spec.Body != "":
		escapers := map[string]escape.Func{
			"": escape.Verbatim, "json": escape.InJSONString, "urlencoded": escape.InQuery, "xml": escape.InXML,
		}
		esc := escapers[bodyFormat.FindString(strings.ToLower(declaredType))]
		r.compileText(body, r.key+".body", spec.Body, escape.Verbatim, esc)
		r.NoteSecretPairs(spec.Body, "&")
	}
	return ""
}

func (r compiler) compileJSON(body *segments, value input.Value) {
	key := r.key + ".json"
	switch number := wholeNumber.FindStringSubmatch(value.Text); {
	case value.Kind == input.List || value.Kind == input.Mapping:
		brackets := map[input.Kind]string{input.List: "[]", input.Mapping: "{}"}[value.Kind]
		body.literal(brackets[:1], escape.Verbatim)
		for i, item := range value.Items {
			body.literal(strings.Repeat(",", min(i, 1)), escape.Verbatim)
			if value.Kind == input.Mapping {
				body.literal(`"`+string(escape.InJSONString(nil, []byte(item.Key)))+`":`, escape.Verbatim)
			}
			r.compileJSON(body, item)
		}
		body.literal(brackets[1:], escape.Verbatim)
	case value.Kind == input.Null:
		body.literal("null", escape.Verbatim)
	case value.Kind == input.Literal && json.Valid([]byte(strings.ToLower(value.Text))):
		r.NoteSecret(value.Key, value.Text)
		body.literal(strings.ToLower(value.Text), escape.Verbatim)
	case number != nil:
		r.compileVariable(body, key, number[1]+number[2], escape.AsJSONNumber)
	default:
		body.literal(`"`, escape.Verbatim)
		r.compileField(body, key, value.Key, value.Text, escape.InJSONString)
		body.literal(`"`, escape.Verbatim)
	}
}

func (r compiler) compileField(into *segments, key, name, value string, esc escape.Func) {
	r.NoteSecret(name, value)
	r.compileText(into, key, value, esc, esc)
}

// compileText splits text at its {{variables}} and ${ENVIRONMENT} references.
func (r compiler) compileText(into *segments, key, text string, escapeLiteral, escapeValue escape.Func) {
	if strings.Contains(parse.Placeholder.ReplaceAllString(text, " "), "{{") {
		r.Problemf(key, "a {{ is never closed; write variables as {{name}}")
	}
	done := 0
	for _, at := range parse.Placeholder.FindAllStringSubmatchIndex(text, -1) {
		into.literal(text[done:at[0]], escapeLiteral)
		done = at[1]
		if at[2] >= 0 {
			r.compileVariable(into, key, text[at[2]:at[3]], escapeValue)
			continue
		}
		value, _ := r.LookupEnv(key, text[at[4]:at[5]])
		if len(value) >= secrets.ShortestToken {
			r.Secrets.Add(value)
		}
		into.literal(value, escapeValue)
	}
	into.literal(text[done:], escapeLiteral)
}

func (r compiler) compileVariable(into *segments, key, name string, esc escape.Func) {
	if r.scope == nil {
		r.Problemf(key, "this request belongs to no buyer, so {{%s}} has no value here", name)
		return
	}
	if strings.Contains(name, "|") {
		r.Problemf(key, "{{%s}}: the only filter is number, and only as a whole value in json, "+
			"as in {id: \"{{user|number}}\"}", name)
		return
	}
	slot, _ := r.scope.Use(r.Context, key, name)
	into.variable(slot, esc)
}
