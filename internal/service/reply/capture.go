package reply

import (
	"regexp"
	"slices"
	"strings"

	"seckillctl/internal/service/internal/jsonpath"
	"seckillctl/internal/service/internal/nocopy"
	"seckillctl/internal/service/internal/parse"
	"seckillctl/internal/service/request"
)

// CaptureSpec is a capture as the target file has it.
type CaptureSpec struct {
	JSON    string `yaml:"json"`
	Header  string `yaml:"header"`
	Cookie  string `yaml:"cookie"`
	Matches string `yaml:"matches"`
}

// Capture takes a variable's value from a reply.
type Capture struct {
	Slot request.Slot

	// Which replies may lack the value. A queued buy has a ticket and no order yet, and a win has no ticket.
	OptionalIfWon, OptionalIfQueued bool

	spec      CaptureSpec
	key, name string
	path      jsonpath.Path
	pattern   *regexp.Regexp
}

func compileCapture(c *parse.Context, key, name string, spec CaptureSpec, scope *request.Scope) *Capture {
	name = strings.ToLower(name)
	if slices.Contains([]string{"quantity", "request_id"}, name) {
		c.Problemf(key, "{{%s}} is set by the generator; give the capture another name", name)
	}
	if parse.CountTrue(spec.JSON != "", spec.Header != "", spec.Cookie != "", spec.Matches != "") != 1 {
		c.Problemf(key, "say where the value is, with exactly one of json, header, cookie and matches")
	}
	pattern := compilePattern(c, key+".matches", spec.Matches)
	if pattern != nil && pattern.NumSubexp() == 0 {
		c.Problemf(key+".matches", "put the part to capture in parentheses, as in \"order ([0-9]+)\"")
	}
	path := jsonpath.Compile(c.Source, key+".json", spec.JSON)
	return &Capture{Slot: scope.Define(name), spec: spec, key: key, name: name, path: path, pattern: pattern}
}

// from returns the value, or "" if the reply lacks it.
func (c *Capture) from(r *reply) string {
	switch {
	case c.spec.JSON != "" && r.isJSON():
		return jsonpath.Text(c.path.In(r.body))
	case c.spec.Header != "":
		return nocopy.String(r.Header.Peek(c.spec.Header))
	case c.spec.Cookie != "" && c.IsID(): // the stores have an id without quotes
		return strings.Trim(cookieValue(&r.Header, c.spec.Cookie), `"`)
	case c.spec.Cookie != "":
		return cookieValue(&r.Header, c.spec.Cookie)
	case c.pattern != nil:
		if groups := c.pattern.FindStringSubmatch(r.readable()); groups != nil {
			return groups[1]
		}
	}
	return ""
}

// IsID reports whether the value is the id of the buyer or of the order. These are evidence, and never secret.
func (c *Capture) IsID() bool { return c.Slot == request.SlotUser || c.Slot == request.SlotOrder }
