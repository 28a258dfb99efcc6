package target

import (
	"regexp"
	"slices"
	"strings"
)

// capture takes a variable's value from a reply.
type capture struct {
	captureSpec
	key, name string
	slot      int
	path      jsonPath
	pattern   *regexp.Regexp

	// Which replies may lack the value. A queued buy has a ticket and no order yet, and a win has no ticket.
	optionalIfWon, optionalIfQueued bool
	missed, found                   latch
}

func (c *compiler) compileCapture(key, name string, spec captureSpec) *capture {
	name = strings.ToLower(name)
	if slices.Contains([]string{"quantity", "request_id"}, name) {
		c.source.Problemf(key, "{{%s}} is set by the generator; give the capture another name", name)
	}
	if countTrue(spec.JSON != "", spec.Header != "", spec.Cookie != "", spec.Matches != "") != 1 {
		c.source.Problemf(key, "say where the value is, with exactly one of json, header, cookie and matches")
	}
	pattern := c.compilePattern(key+".matches", spec.Matches)
	if pattern != nil && pattern.NumSubexp() == 0 {
		c.source.Problemf(key+".matches", "put the part to capture in parentheses, as in \"order ([0-9]+)\"")
	}
	path := c.compileJSONPath(key+".json", spec.JSON)
	return &capture{captureSpec: spec, key: key, name: name, slot: c.scope.define(name), path: path, pattern: pattern}
}

// from returns the value, or "" if the reply lacks it.
func (c *capture) from(r *reply) string {
	switch {
	case c.JSON != "" && r.isJSON():
		return scalarText(c.path.in(r.body))
	case c.Header != "":
		return view(r.Header.Peek(c.Header))
	case c.Cookie != "" && (c.slot == slotOrder || c.slot == slotUser): // the stores have an id without quotes
		return strings.Trim(cookieValue(&r.Header, c.Cookie), `"`)
	case c.Cookie != "":
		return cookieValue(&r.Header, c.Cookie)
	case c.pattern != nil:
		if groups := c.pattern.FindStringSubmatch(r.readable()); groups != nil {
			return groups[1]
		}
	}
	return ""
}
