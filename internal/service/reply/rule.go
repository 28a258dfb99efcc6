package reply

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/net/http/httpguts"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/platform/input"
	"seckillctl/internal/service/internal/jsonpath"
	"seckillctl/internal/service/internal/parse"
)

// RuleSpec is a rule as the target file has it.
type RuleSpec struct {
	Is       string            `yaml:"is"`
	Status   []int             `yaml:"status"`
	Contains string            `yaml:"contains"`
	Matches  string            `yaml:"matches"`
	JSON     input.Value       `yaml:"json"`
	Header   map[string]string `yaml:"header"`
}

// rule gives a reply an outcome if all its conditions hold.
type rule struct {
	outcome  history.Outcome
	statuses []int
	contains string
	pattern  *regexp.Regexp
	fields   []field
	headers  []header
}

// header is a condition on one header, which the reply must have.
type header struct {
	name    string
	pattern *regexp.Regexp // nil for any value
}

// field is a condition on one JSON path.
type field struct {
	path jsonpath.Path
	want string
	null bool
}

func compileRule(c *parse.Context, key string, spec RuleSpec) rule {
	outcome, known := history.ParseOutcome(spec.Is)
	if !known {
		c.Problemf(key+".is", "%s", input.Unknown("outcome", spec.Is, history.OutcomeNames()))
	}
	if spec.Status != nil && len(spec.Status) == 0 {
		c.Problemf(key+".status", "no reply can match an empty list; name a status, or remove the key")
	}
	for _, status := range spec.Status {
		if status < 200 || status > 999 {
			c.Problemf(key+".status", "%d is not the status of a reply; use one such as 200 or 429", status)
		}
	}
	pattern := compilePattern(c, key+".matches", spec.Matches)
	r := rule{outcome: outcome, statuses: spec.Status, contains: spec.Contains, pattern: pattern}
	if spec.JSON.Kind == input.Mapping {
		r.fields = compileFields(c, key+".json", "", spec.JSON)
	} else if spec.JSON.Kind != input.Null {
		c.Problemf(key+".json", "expected paths with their values, as in json: {success: true}")
	}
	for _, name := range slices.Sorted(maps.Keys(spec.Header)) {
		if !httpguts.ValidHeaderFieldName(name) {
			c.Problemf(key+".header."+name, "%q cannot be a header's name; use letters, digits and hyphens", name)
		}
		r.headers = append(r.headers, header{name, compilePattern(c, key+".header."+name, spec.Header[name])})
	}
	conditions := len(r.statuses) + len(r.fields) + len(r.headers)
	if known && outcome != history.Unknown && conditions == 0 && spec.Contains+spec.Matches == "" {
		c.Problemf(key, "with no condition this rule would take any error page for %s; "+
			"add status, header, json, contains or matches", outcome)
	}
	return r
}

func compilePattern(c *parse.Context, key, pattern string) *regexp.Regexp {
	if pattern == "" {
		return nil
	}
	compiled, err := regexp.Compile(pattern)
	if err != nil {
		c.Problemf(key, "%v; the syntax is Go's (RE2), and \\ escapes a special character", err)
	}
	return compiled
}

func compileFields(c *parse.Context, key, prefix string, mapping input.Value) []field {
	var fields []field
	for _, item := range mapping.Items {
		switch path := prefix + item.Key; item.Kind {
		case input.Mapping:
			if item.Items == nil {
				c.Problemf(key, "%s: {} tests nothing; name a path inside it, or remove it", path)
			}
			fields = append(fields, compileFields(c, key, path+".", item)...)
		case input.List:
			c.Problemf(key, "%s is compared with one value; write a rule for each", path)
		case input.Literal:
			fields = append(fields, field{jsonpath.Compile(c.Source, key, path), strings.ToLower(item.Text), false})
		default:
			fields = append(fields, field{jsonpath.Compile(c.Source, key, path), item.Text, item.Kind == input.Null})
		}
	}
	return fields
}

func (r *rule) matches(reply *reply) bool {
	if r.statuses != nil && !slices.Contains(r.statuses, reply.StatusCode()) {
		return false
	}
	for _, header := range r.headers {
		if !slices.ContainsFunc(reply.Header.PeekAll(header.name), header.holds) {
			return false
		}
	}
	for _, field := range r.fields {
		if !reply.isJSON() || !field.holds(field.path.In(reply.body)) {
			return false
		}
	}
	return (r.contains == "" || strings.Contains(reply.readable(), r.contains)) &&
		(r.pattern == nil || r.pattern.MatchString(reply.readable()))
}

func (h header) holds(value []byte) bool {
	return len(value) > 0 && (h.pattern == nil || h.pattern.Match(value))
}

// holds compares as text, so that 200 matches "200" and long ids lose no digit.
func (f field) holds(value gjson.Result) bool {
	if f.null || value.Type == gjson.Null {
		return f.null && value.Type == gjson.Null
	}
	return value.Type != gjson.JSON && jsonpath.Text(value) == f.want
}
