package target

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/valyala/fasthttp"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/platform/input"
)

// Step is one kind of request, with what to take from its reply and how to read it.
type Step struct {
	Key   string        // in the target file
	Every time.Duration // how often to ask again while the answer is "not yet"; 0 for never

	request  *template
	captures []*capture
	rules    []rule
	// A preliminary step needs no rules: it has succeeded, which reads as Won, if it yields all its captures.
	preliminary bool
}

// Reading is what a step makes of a reply.
type Reading struct {
	Outcome history.Outcome
	Cause   history.Cause
	Rule    int    // the position of the rule that matched, or -1
	Lacking string // a capture that the reply should have had
}

// Failure says why a preliminary step did not succeed.
func (r Reading) Failure(status int) string {
	switch {
	case r.Lacking != "":
		return fmt.Sprintf("got status %d and nothing to capture as %s", status, r.Lacking)
	case r.Rule >= 0:
		return fmt.Sprintf("got status %d, which reads as %s", status, r.Outcome)
	}
	return fmt.Sprintf("got status %d", status)
}

const (
	defaultPollEvery = 500 * time.Millisecond
	shortestEvery    = 10 * time.Millisecond
)

// compileSteps goes in the order of a purchase, so that a step can use only what earlier ones capture.
func (c *compiler) compileSteps(spec file) {
	for i, login := range spec.Login {
		step := c.compileStep(input.Item("login", i), login)
		step.preliminary, c.Login = true, append(c.Login, step)
	}
	c.compileViews(spec.View)
	if spec.Prepare != nil {
		c.Prepare = c.compileStep("prepare", *spec.Prepare)
		c.Prepare.preliminary = true
	}
	if spec.Buy == nil {
		c.source.Problemf("", "the file has no buy; add its request and outcomes")
		return
	}
	c.Buy = c.compileStep("buy", *spec.Buy)
	if !c.Buy.gives(history.Queued) {
		c.requireSuccess(c.Buy)
	}
	if c.Poll = c.compileFollowUp("poll", spec.Poll); c.Poll != nil {
		c.Poll.Every = cmp.Or(c.Poll.Every, defaultPollEvery)
	}
	if spec.Pay != nil {
		c.compilePay(*spec.Pay)
	}
	c.Cancel = c.compileFollowUp("cancel", spec.Cancel)
	c.noteFleeting()
	c.noteOptionalCaptures()
}

func (c *compiler) compilePay(spec paySpec) {
	if spec.Prepare != nil {
		c.PayLink = c.compileStep("pay.prepare", *spec.Prepare)
		c.PayLink.preliminary, c.PayLink.Every = true, spec.Every.Std()
	}
	c.Pay = c.compileFollowUp("pay", &spec.followUpSpec)
}

// noteFleeting treats what a purchase captures, such as a link or a payment token, as secret. Ids are evidence, and stay.
func (c *compiler) noteFleeting() {
	for _, capture := range capturesOf(c.purchaseSteps()...) {
		if capture.slot != slotUser && capture.slot != slotOrder {
			c.scope.fleeting = append(c.scope.fleeting, capture.slot)
		}
	}
}

func (c *compiler) compileFollowUp(key string, spec *followUpSpec) *Step {
	if spec == nil {
		return nil
	}
	for i, rule := range spec.Outcomes {
		if rule.Is == map[string]string{"poll": "won", "pay": "paid", "cancel": "cancelled"}[key] {
			spec.Outcomes[i].Is = history.Won.String()
		}
	}
	step := c.compileStep(key, spec.stepSpec)
	c.requireSuccess(step)
	if step.Every = spec.Every.Std(); c.source.Has(key+".every") && step.Every < shortestEvery {
		c.source.Problemf(key+".every", "%s is too often; use %s or more", step.Every, shortestEvery)
	}
	return step
}

func (c *compiler) compileStep(key string, spec stepSpec) *Step {
	step := &Step{Key: key, request: c.compileRequest(key+".request", spec.Request, withVariables)}
	for _, name := range slices.Sorted(maps.Keys(spec.Capture)) {
		step.captures = append(step.captures, c.compileCapture(key+".capture."+name, name, spec.Capture[name]))
	}
	for i, ruleSpec := range spec.Outcomes {
		step.rules = append(step.rules, c.compileRule(input.Item(key+".outcomes", i), ruleSpec))
	}
	return step
}

func (c *compiler) requireSuccess(step *Step) {
	if !step.gives(history.Won) && !step.gives(history.NoOutcome) { // a misspelt outcome has its own message
		c.source.Problemf(step.Key+".outcomes", "no rule says what success looks like; add one such as {is: won, json: {success: true}}")
	}
}

func (s *Step) gives(outcome history.Outcome) bool {
	return slices.ContainsFunc(s.rules, func(r rule) bool { return r.outcome == outcome })
}

// Render returns the bytes of the request, which are valid until vars renders another.
func (s *Step) Render(vars *Vars, host string) []byte { return s.request.render(vars, host) }

// Read finds the first rule that the response matches and, unless that is a refusal, stores its captures in vars.
// It leaves the response's body decoded.
func (s *Step) Read(response *fasthttp.Response, vars *Vars) Reading {
	if err := decodeReply(response); errors.Is(err, fasthttp.ErrBodyTooLarge) {
		return Reading{Outcome: history.Unknown, Cause: history.ReplyTooLarge, Rule: -1}
	} else if err != nil {
		return Reading{Outcome: history.Unknown, Cause: history.ReplyUnmatched, Rule: -1}
	}
	r := reply{Response: response, body: view(response.Body())}
	reading := Reading{Outcome: history.Unknown, Cause: history.ReplyUnmatched, Rule: -1}
	for i := range s.rules {
		if s.rules[i].matches(&r) {
			reading = Reading{Outcome: s.rules[i].outcome, Rule: i}
			break
		}
	}
	switch {
	case reading.Rule >= 0 && reading.Outcome == history.Unknown:
		reading.Cause = history.ReplyUndecided
	case reading.Rule < 0 && s.preliminary && !s.gives(history.Won) && response.StatusCode() < fasthttp.StatusBadRequest:
		reading = Reading{Outcome: history.Won, Rule: -1}
	}
	if reading.Outcome == history.Won || reading.Outcome == history.Queued {
		if reading.Lacking = s.capture(&r, reading.Outcome, vars); reading.Lacking != "" && s.preliminary {
			reading.Outcome = history.Unknown
		}
	}
	return reading
}

// capture returns the name of a capture that the reply should have had and lacks, if there is one.
func (s *Step) capture(r *reply, outcome history.Outcome, vars *Vars) (lacking string) {
	for _, c := range s.captures {
		value := c.from(r)
		if value != "" {
			vars.values[c.slot] = append(vars.values[c.slot][:0], value...)
		}
		switch {
		case value != "" && (c.slot != slotOrder || value != noOrder):
			c.found.set()
		case outcome == history.Won && !c.optionalIfWon, outcome == history.Queued && !c.optionalIfQueued:
			c.missed.set()
			if value == "" {
				lacking = c.name
			}
		}
	}
	return lacking
}
