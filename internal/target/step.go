package target

import (
	"maps"
	"slices"

	"github.com/valyala/fasthttp"

	"seckillctl/internal/history"
	"seckillctl/internal/input"
)

// Step is one kind of request, with what to take from its reply and how to read it.
type Step struct {
	request  *template
	captures []capture
	rules    []rule
}

// Reading is what a step makes of a reply.
type Reading struct {
	Outcome history.Outcome
	Cause   history.Cause
	Rule    int // the position of the rule that matched, or -1
}

func (c *compiler) compileStep(key string, spec stepSpec) *Step {
	step := &Step{request: c.compileRequest(key+".request", spec.Request, withVariables)}
	for _, name := range slices.Sorted(maps.Keys(spec.Capture)) {
		step.captures = append(step.captures, c.compileCapture(key+".capture."+name, name, spec.Capture[name]))
	}
	for i, ruleSpec := range spec.Outcomes {
		step.rules = append(step.rules, c.compileRule(input.Item(key+".outcomes", i), ruleSpec))
	}
	return step
}

func (c *compiler) requireWinningRule(key string, step *Step) {
	if !step.gives(history.Won) && !step.gives(history.Queued) {
		c.source.Problemf(key+".outcomes", "no rule says what success looks like; add one such as {is: won, json: {success: true}}")
	}
}

func (s *Step) gives(outcome history.Outcome) bool {
	return slices.ContainsFunc(s.rules, func(r rule) bool { return r.outcome == outcome })
}

// Render returns the bytes of the request, which are valid until vars renders another.
func (s *Step) Render(vars *Vars, host string) []byte { return s.request.render(vars, host) }

// Read finds the first rule that the response matches and, unless that is a refusal, stores its captures in vars.
func (s *Step) Read(response *fasthttp.Response, vars *Vars) Reading {
	r := reply{Response: response, body: view(response.Body())}
	for i := range s.rules {
		if !s.rules[i].matches(&r) {
			continue
		}
		reading := Reading{Outcome: s.rules[i].outcome, Rule: i}
		if reading.Outcome == history.Unknown {
			reading.Cause = history.ReplyUndecided
		}
		if reading.Outcome == history.Won || reading.Outcome == history.Queued {
			s.capture(&r, vars)
		}
		return reading
	}
	return Reading{Outcome: history.Unknown, Cause: history.ReplyUnmatched, Rule: -1}
}

// capture returns the name of a capture that the reply lacks, if there is one.
func (s *Step) capture(r *reply, vars *Vars) (lacking string) {
	for i := range s.captures {
		c := &s.captures[i]
		if value := c.from(r); value != "" {
			vars.values[c.slot] = append(vars.values[c.slot][:0], value...)
		} else {
			lacking = c.name
		}
	}
	return lacking
}
