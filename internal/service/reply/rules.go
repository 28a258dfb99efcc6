package reply

import (
	"maps"
	"slices"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/service/internal/parse"
	"seckillctl/internal/service/request"
)

// Rules says how the replies to one request are read. It does not change once the target file has been read.
type Rules struct {
	Captures []*Capture

	// Preliminary is for a step that needs no rules, such as a login.
	// It has succeeded, which reads as Won, if its reply has all its captures.
	Preliminary bool

	rules []rule
}

// Compile checks the captures at key.capture, and defines their variables in scope. AddRule adds the rules.
func Compile(c *parse.Context, key string, captures map[string]CaptureSpec, scope *request.Scope) *Rules {
	r := &Rules{}
	for _, fromStore := range []bool{false, true} { // a query may use what the reply gave
		for _, name := range slices.Sorted(maps.Keys(captures)) {
			if captures[name].IsSet() == fromStore {
				r.Captures = append(r.Captures, compileCapture(c, key+".capture."+name, name, captures[name], scope))
			}
		}
	}
	return r
}

// AddRule checks the rule at key, and puts it after the others.
func (r *Rules) AddRule(c *parse.Context, key string, spec RuleSpec) {
	r.rules = append(r.rules, compileRule(c, key, spec))
}

// Gives reports whether any rule has the outcome.
func (r *Rules) Gives(outcome history.Outcome) bool {
	return slices.ContainsFunc(r.rules, func(rule rule) bool { return rule.outcome == outcome })
}

// Fills reports whether a capture gives the variable its value.
func (r *Rules) Fills(slot request.Slot) bool {
	return slices.ContainsFunc(r.Captures, func(c *Capture) bool { return c.Slot == slot })
}

// Uses reports whether the query of a capture holds the variable.
func (r *Rules) Uses(slot request.Slot) bool {
	return slices.ContainsFunc(r.Captures, func(c *Capture) bool { return c.query != nil && c.query.Uses(slot) })
}
