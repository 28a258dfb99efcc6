package draft

import (
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// stepWriter writes one call as a step.
type stepWriter struct {
	*draft
	call *call
}

func (d *draft) renderStep(c *call) string {
	w := stepWriter{d, c}
	request := "method: " + c.method + "\npath: " + w.path() + "\n"
	body, contentType := w.body()
	if request += w.headers(contentType) + body; c.follow {
		request += "follow: true\n"
	}
	text := "# " + oneLine(c.where[strings.LastIndexByte(c.where, '/')+1:]) + "\n"
	if computes := slices.Clone(c.computes); computes != nil {
		for i := range computes {
			computes[i].value = scalar(computes[i].value)
		}
		text += mapping("compute", computes)
	}
	return text + "request:\n" + indent(request, "  ") + w.captures() + w.outcomes()
}

// text writes a value with its variables. A target file has no escape for {{ and ${, so a brace that would start a
// variable is itself written as one.
func (w stepWriter) text(value string) string {
	if strings.Contains(value, "{{") || strings.Contains(value, "${") {
		value = strings.ReplaceAll(value, "{", w.compute(w.call, "brace", `"{"`))
	}
	return scalar(w.holes.show(value))
}

func (w stepWriter) path() string {
	segments := []string{""}
	for _, segment := range w.call.segments {
		segments = append(segments, inert(segment.value))
	}
	path := strings.Join(segments, "/")
	if w.call.query != nil {
		path += "?" + encodePairs(w.call.query)
	}
	return w.text(path)
}

func encodePairs(fields []*field) string {
	var pairs []string
	for _, f := range fields {
		pairs = append(pairs, strings.TrimPrefix(url.QueryEscape(f.name)+"=", "=")+url.QueryEscape(f.value))
	}
	return strings.ReplaceAll(strings.Join(pairs, "&"), "+", "%20")
}

// body returns the body's key, and the content type that must be given with it.
func (w stepWriter) body() (text, contentType string) {
	b, declared := w.call.body, w.call.header("content-type")
	switch b.kind {
	case jsonBody:
		if strings.HasPrefix(declared+";", "application/json;") {
			declared = ""
		}
		return "json: " + w.json(b.json) + "\n", declared
	case multipartBody:
		return "body: " + w.text(multipartText(b.fields)) + "\n", "multipart/form-data; boundary=" + boundary
	case rawBody:
		return "body: " + w.text(b.fields[0].value) + "\n", declared
	case formBody:
		var pairs []field
		seen := map[string]bool{}
		for _, f := range b.fields {
			if f.name == "" || seen[f.name] || w.holes.in(f.name) ||
				strings.ToValidUTF8(f.name+f.value, "") != f.name+f.value {
				return "body: " + w.text(encodePairs(b.fields)) + "\n", formType
			}
			pairs, seen[f.name] = append(pairs, field{name: f.name, value: w.text(f.value)}), true
		}
		return mapping("form", pairs), ""
	}
	return "", ""
}

func (w stepWriter) json(value *jsonValue) string {
	switch {
	case value.kind == gjson.String:
		return w.text(value.leaf.value)
	case value.kind == gjson.Number && w.holes.in(value.leaf.value):
		return strings.Replace(w.text(value.leaf.value), "}}", "|number}}", 1)
	case value.leaf != nil:
		return value.leaf.value
	}
	var items []string
	for _, item := range value.items {
		if value.list {
			items = append(items, w.json(item))
		} else {
			items = append(items, scalar(w.holes.show(item.key))+": "+w.json(item))
		}
	}
	if value.list {
		return "[" + strings.Join(items, ", ") + "]"
	}
	return "{" + strings.Join(items, ", ") + "}"
}

func (w stepWriter) headers(contentType string) string {
	c, values := w.call, map[string]string{}
	for _, header := range c.headers {
		values[header.name] = header.value
	}
	var cookies []string
	for _, cookie := range c.cookies {
		cookies = append(cookies, cookie.name+"="+cookie.value)
	}
	values["cookie"], values["content-type"] = strings.Join(cookies, "; "), contentType
	if c.writes() && w.cookies && strings.HasPrefix(c.origin, "https:") { // over TLS, Django's CSRF check wants it
		values["referer"] = c.origin + "/"
	}
	var pairs []field
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if values[name] != "" {
			pairs = append(pairs, field{name: name, value: w.text(values[name])})
		}
	}
	if pairs == nil {
		return ""
	}
	return mapping("headers", pairs)
}

func (w stepWriter) captures() string {
	var pairs []field
	for _, c := range w.call.captures {
		source := c.from + ": " + scalar(c.at)
		if c.matches != "" {
			source += ", matches: " + scalar(c.matches)
		}
		pairs = append(pairs, field{name: c.name, value: "{" + source + "}"})
	}
	if pairs == nil {
		return ""
	}
	return mapping("capture", pairs)
}

var statusWord = regexp.MustCompile(`^([A-Za-z_]{1,16}|-?\d{1,6})$`)

// outcomes never says what a win is. One recorded reply cannot show how a refusal differs from it.
func (w stepWriter) outcomes() string {
	c, r := w.call, w.call.reply
	switch {
	case c.role == login && c.writes() && !c.follow && r.location() != "":
		return fmt.Sprintf("outcomes: [{is: won, status: %d}]    # a wrong password may get 200 and the form again\n", r.status)
	case c.role == login || c.role == prepare || c.role == payPrepare:
		return ""
	}
	success := map[role]string{buy: "won", poll: "won", pay: "paid", cancel: "cancelled"}[c.role]
	if c.role == buy && w.step(poll) != nil {
		success = "queued"
	}
	text, rule := "# TODO: a rule for each reply that the service can give.", "status: 200"
	if r != nil && r.status > 0 {
		text, rule = text+" The first below fits the recorded reply.", r.conditions()
	}
	text += "\n# outcomes:\n#   - {is: " + success + ", " + oneLine(rule) + "}\n"
	if c.role == buy || c.role == poll {
		text += "#   - {is: sold_out, contains: sold out}\n"
	}
	return text
}

// conditions describe the reply, by nothing that could be a secret.
func (r *reply) conditions() string {
	text := fmt.Sprint("status: ", r.status)
	if to := r.location(); to != "" {
		route := withoutSecrets(to)
		route = route[:strings.IndexAny(route+".", ".0123456789")]
		return text + ", header: {Location: " + scalar(regexp.QuoteMeta(route)) + "}"
	}
	for _, key := range []string{"success", "ok", "code", "status"} {
		if value := scalarText(gjson.Get(r.body, key)); strings.HasPrefix(r.body, "{") &&
			statusWord.MatchString(value) {
			return text + ", json: {" + key + ": " + value + "}"
		}
	}
	return text
}
