package targetfile

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/platform/input"
	"seckillctl/internal/service/browser"
	"seckillctl/internal/service/compute"
	"seckillctl/internal/service/reply"
	"seckillctl/internal/service/request"
)

const (
	defaultPollEvery = 500 * time.Millisecond
	maxSessions      = 10
	shortestEvery    = 10 * time.Millisecond
)

// Steps are the requests that a buyer can make.
type Steps struct {
	Login, Prepare, PayLink []*Step
	Views                   map[string]*Step
	Buy, Poll, Pay, Cancel  *Step

	Cookies    bool        // each session keeps a jar
	Sessions   int         // of each buyer, at least 1
	KeepLogins *KeepLogins // nil unless the file asks for it
}

// Step is one kind of request, and how its replies are read.
type Step struct {
	Key     string        // in the target file
	Name    string        // that the user gave it, if any
	Every   time.Duration // how often to ask again while the answer is "not yet"; 0 for never
	Compute compute.Values
	Request *request.Template
	Follow  *Follow // nil if it follows no redirect
	Reply   *reply.Rules

	// Of a prepare step. Route is its name in reports, or "" if it is the only one and has no Name.
	Position int
	Route    string
}

// Follow says how a step follows redirects.
type Follow struct {
	Within browser.Hosts
	Where  string // the file, the line and the key
}

// compileSteps goes in the order of a purchase, so that a step can use only what earlier ones capture.
func (c compiler) compileSteps(spec fileSpec) {
	f := c.file
	f.Cookies, f.Sessions = spec.Cookies, c.countSessions(spec)
	for i, login := range spec.Login {
		f.Login = append(f.Login, c.compilePreliminary(input.Item("login", i), login))
	}
	f.KeepLogins = c.compileKeepLogins(spec)
	c.compileViews(spec.View)
	f.Prepare = c.compilePrepare("prepare", history.Link, spec.Prepare)
	if spec.Buy == nil {
		c.Problemf("", "the file has no buy; add its request and outcomes")
		return
	}
	if f.Buy = c.compileStep("buy", *spec.Buy); !f.Buy.Reply.Gives(history.Queued) {
		c.requireSuccess(f.Buy)
	}
	defined := f.Scope.Defined()
	if f.Poll = c.compileFollowUp("poll", "won", spec.Poll); f.Poll != nil {
		f.Poll.Every = cmp.Or(f.Poll.Every, defaultPollEvery)
		c.forgetComputed(defined, f.Poll)
	}
	if pay := spec.Pay; pay != nil {
		defined = f.Scope.Defined()
		f.PayLink = c.compilePrepare("pay.prepare", history.PayLink, pay.Prepare)
		for _, step := range f.PayLink {
			step.Every = pay.Every.Std()
		}
		f.Pay = c.compileFollowUp("pay", "paid", &pay.followUpSpec)
		c.forgetComputed(defined, append([]*Step{f.Pay}, f.PayLink...)...)
	}
	f.Cancel = c.compileFollowUp("cancel", "cancelled", spec.Cancel)
	f.markCaptures()
}

func (c compiler) countSessions(spec fileSpec) int {
	switch {
	case spec.Sessions == nil:
	case *spec.Sessions < 1 || *spec.Sessions > maxSessions:
		c.Problemf("sessions", "%d is out of range; use 1 to %d", *spec.Sessions, maxSessions)
	case !spec.Cookies && len(spec.Login) == 0:
		c.Problemf("sessions", "nothing would tell the sessions apart; add a login or cookies: true, or remove sessions")
	default:
		return *spec.Sessions
	}
	return 1
}

func (c compiler) compileStep(key string, spec stepSpec) *Step {
	step := &Step{Key: key, Name: spec.Name}
	once := key == "buy" || strings.HasPrefix(key, "login") || strings.HasPrefix(key, "prepare")
	step.Compute = compute.Compile(c.Context, key+".compute", spec.Compute, c.file.Scope, !once)
	step.Request = request.Compile(c.Context, key+".request", spec.Request, c.file.Scope)
	if follow := key + ".request.follow"; spec.Request.Follow {
		within := browser.Hosts{Service: c.Endpoints, Allowed: c.file.allowedHosts, TLS: c.TLS}
		step.Follow = &Follow{within, c.Where(follow) + ": " + follow}
	}
	step.Reply = reply.Compile(c.Context, key, spec.Capture, c.file.Scope)
	for i, rule := range spec.Outcomes {
		step.Reply.AddRule(c.Context, input.Item(key+".outcomes", i), rule)
	}
	return step
}

// forgetComputed keeps later steps from using what these compute, since a buyer may come there without them.
func (c compiler) forgetComputed(definedBefore []string, steps ...*Step) {
	scope := c.file.Scope
	for _, step := range steps {
		for _, value := range step.Compute {
			captured := slices.ContainsFunc(steps, func(s *Step) bool { return s.Reply.Fills(value.Slot) })
			if !captured && !slices.Contains(definedBefore, scope.Name(value.Slot)) {
				scope.Forget(value.Slot)
			}
		}
	}
}

// compilePreliminary is for a step that needs no rules.
func (c compiler) compilePreliminary(key string, spec stepSpec) *Step {
	step := c.compileStep(key, spec)
	step.Reply.Preliminary = true
	return step
}

// compileFollowUp is for a step after the buy. Its rules may write success in place of won.
func (c compiler) compileFollowUp(key, success string, spec *followUpSpec) *Step {
	if spec == nil {
		return nil
	}
	for i, rule := range spec.Outcomes {
		if rule.Is == success {
			spec.Outcomes[i].Is = history.Won.String()
		}
	}
	step := c.compileStep(key, spec.stepSpec)
	c.requireSuccess(step)
	if step.Every = spec.Every.Std(); c.Has(key+".every") && step.Every < shortestEvery {
		c.Problemf(key+".every", "%s is too often; use %s or more", step.Every, shortestEvery)
	}
	return step
}

func (c compiler) requireSuccess(step *Step) {
	if !step.Reply.Gives(history.Won) {
		c.Problemf(step.Key+".outcomes",
			"no rule says what success looks like; add one such as {is: won, json: {success: true}}")
	}
}

func (c compiler) compileViews(specs map[string]viewSpec) {
	f := c.file
	f.Views, f.Scope.InView = map[string]*Step{}, true
	for _, name := range slices.Sorted(maps.Keys(specs)) {
		key, spec := "view."+name, specs[name]
		if name == "" || slices.Contains(history.ActionNames(), name) {
			c.Problemf(key,
				"reports could not tell a view named %q from the other routes; give it a name such as page", name)
		}
		f.Views[name] = c.compileReading(key, stepSpec{Compute: spec.Compute, Request: spec.Request}, spec.Outcomes)
	}
	f.Scope.InView = false
}

// compileReading is for a step that only reads, and gives later steps nothing. Its rules take ok in place of won.
func (c compiler) compileReading(key string, spec stepSpec, rules []reply.RuleSpec) *Step {
	defined, outcomes := c.file.Scope.Defined(), history.OutcomeNames()
	outcomes[slices.Index(outcomes, history.Won.String())] = "ok"
	step := c.compilePreliminary(key, spec)
	c.forgetComputed(defined, step)
	for i, rule := range rules {
		ruleKey := input.Item(key+".outcomes", i)
		if !slices.Contains(outcomes, rule.Is) {
			c.Problemf(ruleKey+".is", "%s", input.Unknown("outcome", rule.Is, outcomes))
			continue
		}
		if rule.Is == "ok" {
			rule.Is = history.Won.String()
		}
		step.Reply.AddRule(c.Context, ruleKey, rule)
	}
	return step
}

// markCaptures works out which captures of a purchase are secret, and which replies of a correct service may lack them.
func (f *File) markCaptures() {
	for _, step := range slices.Concat(f.Prepare, f.PayLink, []*Step{f.Buy, f.Poll, f.Pay, f.Cancel}) {
		if step == nil {
			continue
		}
		for _, capture := range step.Reply.Captures {
			capture.OptionalIfQueued = step.Every > 0 // the step is asked again
			if !capture.IsID() {
				f.Scope.MarkOneTime(capture.Slot)
			}
		}
	}
	for _, capture := range f.Buy.Reply.Captures {
		slot := capture.Slot
		pollFindsIt, pollUsesIt := f.Poll != nil && f.Poll.Reply.Fills(slot), uses(slot, f.Poll)
		capture.OptionalIfQueued = pollFindsIt && !pollUsesIt
		capture.OptionalIfWon = slot != request.SlotOrder && pollUsesIt &&
			!uses(slot, f.PayLink...) && !uses(slot, f.Pay, f.Cancel)
	}
}

func uses(slot request.Slot, steps ...*Step) bool {
	return slices.ContainsFunc(steps, func(s *Step) bool {
		return s != nil && (s.Request.Uses(slot) || s.Compute.Uses(slot) || s.Reply.Uses(slot))
	})
}
