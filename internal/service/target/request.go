package target

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"seckillctl/internal/platform/input"
)

var (
	methods     = []string{"GET", "POST", "PUT", "PATCH", "DELETE"}
	placeholder = regexp.MustCompile(`\{\{\s*([^{}]*?)\s*\}\}|` + envReference.String())
	quotedJSON  = regexp.MustCompile(`^\s*(\[|\{[^{])`)
	wholeNumber = regexp.MustCompile(`^\{\{\s*(?:(quantity)|([^{}|]*?)\s*\|\s*number)\s*\}\}$`)
)

// Whether a request belongs to a buyer, and so may use variables.
const (
	noVariables   = false
	withVariables = true
)

type requestCompiler struct {
	*compiler
	key       string
	variables bool
}

func (c *compiler) compileRequest(key string, spec requestSpec, variables bool) *template {
	r, t := requestCompiler{c, key, variables}, &template{}
	headers := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(spec.Headers)) {
		if _, twice := headers[strings.ToLower(name)]; twice {
			c.source.Problemf(key+".headers."+name, "this header is given twice, in different cases; keep one")
		}
		headers[strings.ToLower(name)] = spec.Headers[name]
	}
	contentType := r.compileBody(&t.body, spec, headers["content-type"])
	method := strings.ToUpper(spec.Method)
	if method == "" && t.body != nil {
		method = "POST"
	}
	if method = cmp.Or(method, "GET"); !slices.Contains(methods, method) {
		c.source.Problemf(key+".method", "%s", input.Unknown("method", spec.Method, methods))
	}
	_, t.ownHost = headers["host"]
	t.hasBody = t.body != nil || method != "GET"

	t.head.literal(method+" "+c.pathPrefix, verbatim)
	r.compilePath(&t.head, spec.Path)
	t.head.literal(" HTTP/1.1\r\n", verbatim)
	r.compileHeaders(&t.head, spec.Headers)
	if headers["user-agent"] == "" {
		t.head.literal("User-Agent: seckillctl\r\n", verbatim)
	}
	if _, own := headers["accept-encoding"]; !own { // without the header, any encoding is allowed
		t.head.literal("Accept-Encoding: identity\r\n", verbatim)
	}
	if headers["content-type"] == "" && contentType != "" {
		t.head.literal("Content-Type: "+contentType+"\r\n", verbatim)
	}
	for _, part := range slices.Concat(t.head, t.body) {
		if part.escape != nil && !slices.Contains(t.slots, part.slot) {
			t.slots = append(t.slots, part.slot)
		}
	}
	return t
}

func (r requestCompiler) compilePath(head *segments, target string) {
	key := r.key + ".path"
	if !strings.HasPrefix(target, "/") {
		r.source.Problemf(key, "the path must start with /, as in path: /sale/7/buy")
	}
	path, query, hasQuery := strings.Cut(target, "?")
	r.compileText(head, key, path, inURL, inPath)
	if hasQuery {
		head.literal("?", verbatim)
		r.compileText(head, key, query, inURL, inQuery)
	}
	r.noteSecretPairs(query, "&")
}

func (r requestCompiler) compileHeaders(head *segments, headers map[string]string) {
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		key := r.key + ".headers." + name
		switch lower := strings.ToLower(name); {
		case !httpguts.ValidHeaderFieldName(name):
			r.source.Problemf(key, "%q cannot be a header's name; use letters, digits and hyphens", name)
		case lower == "content-length" || lower == "transfer-encoding":
			r.source.Problemf(key, "this header is worked out for each request; remove it")
		case lower == "cookie":
			r.noteSecretPairs(headers[name], ";")
		}
		head.literal(name+": ", verbatim)
		r.compileField(head, key, name, strings.TrimSpace(headers[name]), inHeader)
		head.literal("\r\n", verbatim)
	}
}

var bodyFormat = regexp.MustCompile("json|urlencoded|xml")

// compileBody returns the content type that the body implies.
func (r requestCompiler) compileBody(body *segments, spec requestSpec, declaredType string) string {
	switch hasJSON := spec.JSON.Kind != input.Null; {
	case countTrue(hasJSON, spec.Form != nil, spec.Body != "") > 1:
		r.source.Problemf(r.key, "a request has one body; keep only one of json, form and body")
	case spec.JSON.Kind == input.Text && quotedJSON.MatchString(spec.JSON.Text):
		r.source.Problemf(r.key+".json", "this would be sent as one JSON string; remove the outer quotes, or use body with a content-type header")
	case hasJSON:
		r.compileJSON(body, spec.JSON)
		return "application/json"
	case spec.Form != nil:
		body.literal("", verbatim) // an empty form is still a body
		for i, name := range slices.Sorted(maps.Keys(spec.Form)) {
			body.literal(strings.Repeat("&", min(i, 1)), verbatim)
			body.literal(name, inQuery)
			body.literal("=", verbatim)
			r.compileField(body, r.key+".form."+name, name, spec.Form[name], inQuery)
		}
		return "application/x-www-form-urlencoded"
	case spec.Body != "":
		escapers := map[string]escaper{"": verbatim, "json": inJSONString, "urlencoded": inQuery, "xml": inXML}
		escape := escapers[bodyFormat.FindString(strings.ToLower(declaredType))]
		r.compileText(body, r.key+".body", spec.Body, verbatim, escape)
		r.noteSecretPairs(spec.Body, "&")
	}
	return ""
}

func (r requestCompiler) compileJSON(body *segments, value input.Value) {
	key := r.key + ".json"
	switch number := wholeNumber.FindStringSubmatch(value.Text); {
	case value.Kind == input.List || value.Kind == input.Mapping:
		brackets := map[input.Kind]string{input.List: "[]", input.Mapping: "{}"}[value.Kind]
		body.literal(brackets[:1], verbatim)
		for i, item := range value.Items {
			body.literal(strings.Repeat(",", min(i, 1)), verbatim)
			if value.Kind == input.Mapping {
				body.literal(`"`+string(inJSONString(nil, []byte(item.Key)))+`":`, verbatim)
			}
			r.compileJSON(body, item)
		}
		body.literal(brackets[1:], verbatim)
	case value.Kind == input.Null:
		body.literal("null", verbatim)
	case value.Kind == input.Literal && json.Valid([]byte(strings.ToLower(value.Text))):
		r.noteSecret(value.Key, value.Text)
		body.literal(strings.ToLower(value.Text), verbatim)
	case number != nil:
		r.compileVariable(body, key, number[1]+number[2], asJSONNumber)
	default:
		body.literal(`"`, verbatim)
		r.compileField(body, key, value.Key, value.Text, inJSONString)
		body.literal(`"`, verbatim)
	}
}

func (r requestCompiler) compileField(into *segments, key, name, value string, escape escaper) {
	r.noteSecret(name, value)
	r.compileText(into, key, value, escape, escape)
}

// compileText splits text at its {{variables}} and ${ENVIRONMENT} references.
func (r requestCompiler) compileText(into *segments, key, text string, escapeLiteral, escapeValue escaper) {
	if strings.Contains(placeholder.ReplaceAllString(text, " "), "{{") {
		r.source.Problemf(key, "a {{ is never closed; write variables as {{name}}")
	}
	done := 0
	for _, at := range placeholder.FindAllStringSubmatchIndex(text, -1) {
		into.literal(text[done:at[0]], escapeLiteral)
		done = at[1]
		if at[2] >= 0 {
			r.compileVariable(into, key, text[at[2]:at[3]], escapeValue)
			continue
		}
		value, _ := r.lookupEnv(key, text[at[4]:at[5]])
		if len(value) >= longEnoughForAToken {
			r.Secrets.Add(value)
		}
		into.literal(value, escapeValue)
	}
	into.literal(text[done:], escapeLiteral)
}

func (r requestCompiler) compileVariable(into *segments, key, name string, escape escaper) {
	if !r.variables {
		r.source.Problemf(key, "this request belongs to no buyer, so {{%s}} has no value here", name)
		return
	}
	if strings.Contains(name, "|") {
		r.source.Problemf(key, "{{%s}}: the only filter is number, and only as a whole value in json, as in {id: \"{{user|number}}\"}", name)
		return
	}
	slot, ok := r.scope.use(key, strings.ToLower(name))
	if !ok {
		r.source.Problemf(key, "%s", input.Unknown("variable", name, r.scope.offered()))
	}
	into.variable(slot, escape)
}

// noteSecret remembers the fixed part of a field whose name says that it is a credential.
func (r requestCompiler) noteSecret(name, value string) {
	if !looksSecret(name) {
		return
	}
	for _, reference := range envReference.FindAllStringSubmatch(value, -1) {
		r.Secrets.Add(os.Getenv(reference[1]))
	}
	if !placeholder.MatchString(value) {
		r.Secrets.Add(value)
	}
}

func (r requestCompiler) noteSecretPairs(pairs, separator string) {
	for pair := range strings.SplitSeq(pairs, separator) {
		name, value, _ := strings.Cut(pair, "=")
		r.noteSecret(name, strings.TrimSpace(value))
	}
}

func countTrue(conditions ...bool) int {
	return len(slices.DeleteFunc(conditions, func(condition bool) bool { return !condition }))
}
