package target

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/valyala/fasthttp"

	"seckillctl/internal/load/transport"
	"seckillctl/internal/service/browser"
	"seckillctl/internal/service/compute"
	"seckillctl/internal/service/reply"
	"seckillctl/internal/service/secrets"
	"seckillctl/internal/service/targetfile"
)

// Step is one kind of request in one run.
type Step struct {
	*targetfile.Step
	reader  *reply.Reader
	mistake atomic.Pointer[string] // the first that showed only while it was sent

	// storeError is the first one. It is no mistake, because a fault may have stopped the store on purpose.
	storeError atomic.Pointer[string]
}

func (t *Target) openSteps(steps targetfile.Steps) {
	open := func(step *targetfile.Step) *Step {
		if step == nil {
			return nil
		}
		return &Step{Step: step, reader: step.Reply.NewReader()}
	}
	openAll := func(steps []*targetfile.Step) (opened []*Step) {
		for _, step := range steps {
			opened = append(opened, open(step))
		}
		return opened
	}
	t.Views = map[string]*Step{}
	for name, step := range steps.Views {
		t.Views[name] = open(step)
	}
	t.Login, t.Prepare, t.PayLink = openAll(steps.Login), openAll(steps.Prepare), openAll(steps.PayLink)
	t.Buy, t.Poll, t.Pay, t.Cancel = open(steps.Buy), open(steps.Poll), open(steps.Pay), open(steps.Cancel)
	if steps.KeepLogins != nil {
		t.LoginCheck = open(steps.KeepLogins.Check)
	}
}

// WorkOut computes the step's values. After an error the request must not be sent. The error holds no secret, and is a
// request.Missing if a variable has no value.
func (s *Step) WorkOut(vars *Vars) error {
	if err := s.Compute.WorkOut(&vars.Vars); err != nil {
		if failure, ok := errors.AsType[*compute.Failure](err); ok {
			// The cause may quote a part of a secret, which no mask would find.
			failure.Why = errors.New(secrets.HideTokens(vars.Excerpt([]byte(failure.Why.Error()))))
			return s.noteMistake(failure)
		}
		return err
	}
	return s.Request.Require(&vars.Vars)
}

// Transmit sends the request with the values that vars has, once, on the open connection, and leaves the last reply
// there. It returns the time at which it ended. After any error, the request may have had its effect.
func (s *Step) Transmit(ctx context.Context, conn *transport.Conn, vars *Vars, deadline time.Time) (time.Time, error) {
	text := s.Render(vars, conn.Host())
	switch {
	case s.Follow == nil && vars.Tab.Jar == nil:
		vars.Tab.Show(text)
		return conn.Exchange(text, deadline)
	case s.Follow == nil:
		return vars.Tab.Send(ctx, conn, text, browser.Following{}, deadline)
	}
	following := browser.Following{Within: &s.Follow.Within, MayRepeat: s.Reply.Preliminary}
	ended, err := vars.Tab.Send(ctx, conn, text, following, deadline)
	if bad, ok := errors.AsType[browser.BadRedirect](err); ok {
		said := vars.target.Secrets.Printable(vars.Mask(bad.Error()))
		err = s.noteMistake(browser.BadRedirect(s.Follow.Where + ": " + said))
	}
	return ended, err
}

func (s *Step) noteMistake(err error) error {
	s.mistake.CompareAndSwap(nil, new(err.Error()))
	return err
}

// Render returns the bytes of the request, which are valid until vars renders another.
func (s *Step) Render(vars *Vars, host string) []byte { return s.Request.Render(&vars.Vars, host) }

// Read gives the response its outcome, and stores its captures in vars.
func (s *Step) Read(response *fasthttp.Response, vars *Vars) reply.Reading {
	return s.reader.Read(response, &vars.Vars)
}

// LookUp completes a reading with the captures that come from a store, and waits up to patience for each to appear.
// The reading is valid even if a store has failed. The error holds no secret.
func (s *Step) LookUp(
	ctx context.Context, reading reply.Reading, vars *Vars, patience time.Duration,
) (reply.Reading, error) {
	reading, err := s.reader.LookUp(ctx, reading, &vars.Vars, patience)
	if err != nil {
		err = errors.New(vars.Excerpt([]byte(err.Error())))
		s.storeError.CompareAndSwap(nil, new(err.Error()))
	}
	return reading, err
}

// storedWithin is how long after its reply a service may store a value, outside the timed load.
const storedWithin = 2 * time.Second

// Exchange is one request of a step and its reply, made outside the timed load.
type Exchange struct {
	Step    *Step
	Request []byte
	reply.Reading
}

// Do sends the step's request once. The reply is left in conn.
func (s *Step) Do(ctx context.Context, conn *transport.Conn, vars *Vars, timeout time.Duration) (Exchange, error) {
	if err := s.WorkOut(vars); err != nil {
		return Exchange{}, fmt.Errorf("%s was not sent, because %w", s.Key, err)
	}
	if err := conn.Open(ctx, time.Now(), timeout); err != nil {
		return Exchange{}, fmt.Errorf("%s could not connect: %w", s.Key, err)
	}
	defer context.AfterFunc(ctx, conn.Abort)()
	if _, err := s.Transmit(ctx, conn, vars, time.Now().Add(timeout)); err != nil {
		if bad, ok := errors.AsType[browser.BadRedirect](err); ok {
			return Exchange{}, bad
		}
		why := vars.target.Secrets.Explain(err, vars.OneTimeSecrets())
		return Exchange{}, fmt.Errorf("%s got no reply: %s", s.Key, why)
	}
	reading, err := s.LookUp(ctx, s.Read(&conn.Reply, vars), vars, storedWithin)
	return Exchange{s, vars.Tab.Sent, reading}, err
}

// CapturesNeverFound has a sentence for each capture that a successful reply should have had, and that no reply had.
// It may be called while requests are being sent.
func (t *Target) CapturesNeverFound() (sentences []string) {
	for _, step := range t.steps() {
		for _, key := range step.reader.NeverFound() {
			sentence := key + " was never found in a successful reply"
			if failure := step.storeError.Load(); failure != nil {
				sentence += " (" + *failure + ")"
			}
			sentences = append(sentences, sentence)
		}
	}
	return sentences
}

// Mistakes has a sentence for each step that could not compute a value or follow a redirect. Its requests then did not
// test what they were meant to. It may be called while requests are being sent.
func (t *Target) Mistakes() (sentences []string) {
	for _, step := range t.steps() {
		if mistake := step.mistake.Load(); mistake != nil {
			sentences = append(sentences, *mistake)
		}
	}
	return sentences
}

// steps lists those that the file has, in the order of a purchase. It leaves out LoginCheck, which is meant to fail.
func (t *Target) steps() []*Step {
	steps := slices.Clone(t.Login)
	for _, name := range slices.Sorted(maps.Keys(t.Views)) {
		steps = append(steps, t.Views[name])
	}
	steps = slices.Concat(steps, t.Prepare, []*Step{t.Buy, t.Poll}, t.PayLink, []*Step{t.Pay, t.Cancel})
	return slices.DeleteFunc(steps, func(step *Step) bool { return step == nil })
}
