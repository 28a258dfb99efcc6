package target

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/platform/input"
)

// rule gives a reply an outcome if all its conditions hold.
type rule struct {
	outcome  history.Outcome
	statuses []int
	contains string
	pattern  *regexp.Regexp
	fields   []field
}

// field is a condition on one JSON path.
type field struct {
	path jsonPath
	want string
	null bool
}

func (c *compiler) compileRule(key string, spec ruleSpec) rule {
	outcome, known := history.ParseOutcome(spec.Is)
	if !known {
		c.source.Problemf(key+".is", "%s", input.Unknown("outcome", spec.Is, history.OutcomeNames()))
	}
	if spec.Status != nil && len(spec.Status) == 0 {
		c.source.Problemf(key+".status", "no reply can match an empty list; name a status, or remove the key")
	}
	for _, status := range spec.Status {
		if status < 200 || status > 999 {
			c.source.Problemf(key+".status", "%d is not the status of a reply; use one such as 200 or 429", status)
		}
	}
	r := rule{outcome: outcome, statuses: spec.Status, contains: spec.Contains, pattern: c.compilePattern(key+".matches", spec.Matches)}
	if spec.JSON.Kind == input.Mapping {
		r.fields = c.compileFields(key+".json", "", spec.JSON)
	} else if spec.JSON.Kind != input.Null {
		c.source.Problemf(key+".json", "expected paths with their values, as in json: {success: true}")
	}
	if known && outcome != history.Unknown && len(r.statuses)+len(r.fields) == 0 && spec.Contains+spec.Matches == "" {
		c.source.Problemf(key, "with no condition this rule would take any error page for %s; add status, json, contains or matches", outcome)
	}
	return r
}

func (c *compiler) compilePattern(key, pattern string) *regexp.Regexp {
	if pattern == "" {
		return nil
	}
	compiled, err := regexp.Compile(pattern)
	if err != nil {
		c.source.Problemf(key, "%v; the syntax is Go's (RE2), and \\ makes the next sign plain", err)
	}
	return compiled
}

func (c *compiler) compileFields(key, prefix string, mapping input.Value) []field {
	var fields []field
	for _, item := range mapping.Items {
		switch path := prefix + item.Key; item.Kind {
		case input.Mapping:
			if item.Items == nil {
				c.source.Problemf(key, "%s: {} tests nothing; name a path inside it, or remove it", path)
			}
			fields = append(fields, c.compileFields(key, path+".", item)...)
		case input.List:
			c.source.Problemf(key, "%s is compared with one value; write a rule for each", path)
		case input.Literal:
			fields = append(fields, field{path: c.compileJSONPath(key, path), want: strings.ToLower(item.Text)})
		default:
			fields = append(fields, field{c.compileJSONPath(key, path), item.Text, item.Kind == input.Null})
		}
	}
	return fields
}

func (r *rule) matches(reply *reply) bool {
	if r.statuses != nil && !slices.Contains(r.statuses, reply.StatusCode()) {
		return false
	}
	for _, field := range r.fields {
		if !reply.isJSON() || !field.holds(field.path.in(reply.body)) {
			return false
		}
	}
	return (r.contains == "" || strings.Contains(reply.readable(), r.contains)) &&
		(r.pattern == nil || r.pattern.MatchString(reply.readable()))
}

// holds compares as text, so that 200 matches "200" and long ids lose no digit.
func (f field) holds(value gjson.Result) bool {
	if f.null || value.Type == gjson.Null {
		return f.null && value.Type == gjson.Null
	}
	return value.Type != gjson.JSON && scalarText(value) == f.want
}
