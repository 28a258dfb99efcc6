package reply

import (
	"regexp"
	"slices"
	"strings"

	"seckillctl/internal/service/browser"
	"seckillctl/internal/service/internal/jsonpath"
	"seckillctl/internal/service/internal/nocopy"
	"seckillctl/internal/service/internal/parse"
	"seckillctl/internal/service/lookup"
	"seckillctl/internal/service/request"
)

// CaptureSpec is a capture as the target file has it.
type CaptureSpec struct {
	JSON    string `yaml:"json"`
	Header  string `yaml:"header"`
	Cookie  string `yaml:"cookie"`
	Matches string `yaml:"matches"`
	lookup.Spec
}

// Capture takes a variable's value from a reply, or from a store once the reply has come.
type Capture struct {
	Slot request.Slot

	// Which replies may lack the value. A queued buy has a ticket and no order yet, and a win has no ticket.
	OptionalIfWon, OptionalIfQueued bool

	spec      CaptureSpec
	key, name string
	path      jsonpath.Path
	pattern   *regexp.Regexp
	query     *lookup.Query // nil unless the value is in a store
}

func compileCapture(c *parse.Context, key, name string, spec CaptureSpec, scope *request.Scope) *Capture {
	name = strings.ToLower(name)
	if slices.Contains([]string{"quantity", "request_id"}, name) {
		c.Problemf(key, "{{%s}} is set by the generator; give the capture another name", name)
	}
	if places := parse.CountTrue(spec.JSON != "" || spec.IsSet(), spec.Header != "", spec.Cookie != ""); places > 1 ||
		places == 0 && spec.Matches == "" {
		c.Problemf(key, "say where the value is, with exactly one of json, header, cookie, redis and db, or with matches alone")
	}
	pattern := compilePattern(c, key+".matches", spec.Matches)
	if pattern != nil && pattern.NumSubexp() == 0 {
		c.Problemf(key+".matches", "put the part to capture in parentheses, as in \"order ([0-9]+)\"")
	}
	path := jsonpath.Compile(c.Source, key+".json", spec.JSON)
	capture := &Capture{spec: spec, key: key, name: name, path: path, pattern: pattern}
	if spec.IsSet() {
		capture.query = lookup.Compile(c, key, spec.Spec, scope)
	}
	if capture.Slot = scope.Define(name); spec.IsSet() && capture.Slot == request.SlotOrder {
		c.Problemf(key, "order is the id that the buyer was told, which is checked against the stores, so it cannot come "+
			"from one; give the capture another name")
	}
	return capture
}

// from returns the value, or "" if the reply lacks it.
func (c *Capture) from(r *reply, tab *browser.Tab) string {
	switch {
	case c.spec.JSON != "" && !r.isJSON():
		return ""
	case c.spec.JSON != "":
		return c.narrow(jsonpath.Text(c.path.In(r.body)))
	case c.spec.Header != "":
		for _, value := range r.Header.PeekAll(c.spec.Header) {
			if found := c.narrow(nocopy.String(value)); found != "" {
				return found
			}
		}
		return ""
	case c.spec.Cookie != "":
		return c.narrow(c.cookie(r, tab))
	}
	return c.narrow(r.readable())
}

// narrow applies matches, if the capture has it.
func (c *Capture) narrow(text string) string {
	if c.pattern == nil {
		return text
	}
	if groups := c.pattern.FindStringSubmatch(text); groups != nil {
		return groups[1]
	}
	return ""
}

// cookie prefers what this request was given, since another click of the buyer may have changed the jar since.
func (c *Capture) cookie(r *reply, tab *browser.Tab) string {
	value := cookieValue(&r.Header, c.spec.Cookie)
	if value == "" {
		value = tab.SetOnTheWay(c.spec.Cookie)
	}
	if value == "" && c.Slot != request.SlotOrder { // the jar may hold the id of an earlier order
		value = tab.Kept(c.spec.Cookie)
	}
	if c.IsID() { // the stores have an id without quotes
		return strings.Trim(value, `"`)
	}
	return value
}

// IsID reports whether the value is the id of the buyer or of the order. These are evidence, and never secret.
func (c *Capture) IsID() bool { return c.Slot == request.SlotUser || c.Slot == request.SlotOrder }
