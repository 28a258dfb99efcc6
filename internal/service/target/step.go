package target

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/valyala/fasthttp"

	"seckillctl/internal/load/transport"
	"seckillctl/internal/service/reply"
	"seckillctl/internal/service/targetfile"
)

// Step is one kind of request in one run.
type Step struct {
	*targetfile.Step
	reader *reply.Reader
}

func (t *Target) openSteps(steps targetfile.Steps) {
	open := func(step *targetfile.Step) *Step {
		if step == nil {
			return nil
		}
		return &Step{step, step.Reply.NewReader()}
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
}

// Missing names a variable that the request needs and that has no value, or returns "".
func (s *Step) Missing(vars *Vars) string { return s.Request.Missing(&vars.Vars) }

// Render returns the bytes of the request, which are valid until vars renders another.
func (s *Step) Render(vars *Vars, host string) []byte { return s.Request.Render(&vars.Vars, host) }

// Read gives the response its outcome, and stores its captures in vars.
func (s *Step) Read(response *fasthttp.Response, vars *Vars) reply.Reading {
	return s.reader.Read(response, &vars.Vars)
}

// Exchange is one request of a step and its reply, made outside the timed load.
type Exchange struct {
	Step    *Step
	Request []byte
	reply.Reading
}

// Do sends the step's request once. The reply is left in conn.
func (s *Step) Do(ctx context.Context, conn *transport.Conn, vars *Vars, timeout time.Duration) (Exchange, error) {
	if name := s.Missing(vars); name != "" {
		return Exchange{}, fmt.Errorf("%s was not sent, because {{%s}} has no value", s.Key, name)
	}
	if err := conn.Open(ctx, time.Now(), timeout); err != nil {
		return Exchange{}, fmt.Errorf("%s could not connect: %w", s.Key, err)
	}
	defer context.AfterFunc(ctx, conn.Abort)()
	text := s.Render(vars, conn.Host())
	if _, err := conn.Exchange(text, time.Now().Add(timeout)); err != nil {
		why := vars.target.Secrets.Explain(err, vars.OneTimeSecrets())
		return Exchange{}, fmt.Errorf("%s got no reply: %s", s.Key, why)
	}
	return Exchange{s, text, s.Read(&conn.Reply, vars)}, nil
}

// CapturesNeverFound has a sentence for each capture that a successful reply should have had, and that no reply had.
// It may be called while requests are being sent.
func (t *Target) CapturesNeverFound() (sentences []string) {
	for _, step := range slices.Concat(t.Login, t.Prepare, []*Step{t.Buy, t.Poll}, t.PayLink, []*Step{t.Pay, t.Cancel}) {
		if step == nil {
			continue
		}
		for _, key := range step.reader.NeverFound() {
			sentences = append(sentences, key+" was never found in a successful reply")
		}
	}
	return sentences
}
