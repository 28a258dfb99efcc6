package load

import (
	"context"
	"errors"
	"os"
	"strings"
	"syscall"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/judge/phrase"
	"seckillctl/internal/load/transport"
	"seckillctl/internal/service/browser"
	"seckillctl/internal/service/reply"
	"seckillctl/internal/service/request"
	"seckillctl/internal/service/secrets"
	"seckillctl/internal/service/target"
)

// purchase buys for the buyer in s.vars.
func (s *sender) purchase(ctx context.Context, r *history.Request, timeout time.Duration) {
	scheduled := r.Scheduled
	began, succeeded := s.prepare(ctx, r, timeout)
	if !succeeded {
		return
	}
	if how := s.resends(r); how != once {
		s.buyTwice(ctx, how, r, timeout)
	} else if s.workOut(s.target.Buy, s.vars, r) {
		s.transmit(ctx, s.target.Buy, s.vars, r, timeout)
	}
	if len(s.target.Prepare) > 0 {
		r.Scheduled, r.Sent, r.Preparing = scheduled, began, r.Sent-began
	}
}

// send makes the request of one step, once, and fills in what became of it. r.Order is valid until the next purchase.
func (s *sender) send(
	ctx context.Context, step *target.Step, vars *target.Vars, r *history.Request, timeout time.Duration,
) (reading reply.Reading) {
	if !s.workOut(step, vars, r) {
		return reading
	}
	return s.transmit(ctx, step, vars, r, timeout)
}

// workOut computes the step's values, and reports whether the request can be sent. If not, r says why.
func (s *sender) workOut(step *target.Step, vars *target.Vars, r *history.Request) bool {
	err := step.WorkOut(vars)
	if err == nil {
		return true
	}
	s.giveUp(r, history.ValueMissing, err)
	if name, ok := errors.AsType[request.Missing](err); ok {
		r.Reply = "{{" + string(name) + "}}"
	}
	return false
}

// transmit sends the request with the values that workOut left in vars, or in the original of which vars is a clone.
func (s *sender) transmit(
	ctx context.Context, step *target.Step, vars *target.Vars, r *history.Request, timeout time.Duration,
) (reading reply.Reading) {
	r.Sent = s.clock.Now()
	now := s.clock.Start.Add(r.Sent) // time.Now would read the wall clock too
	switch {
	case ctx.Err() != nil:
		s.giveUp(r, history.Interrupted, nil)
		return reading
	case r.Sent-r.Scheduled > timeout:
		s.giveUp(r, history.NoFreeConnection, nil)
		return reading
	}
	if err := s.conn.Open(ctx, now, timeout); err != nil {
		s.giveUp(r, dialCause(ctx, err), err)
		return reading
	}
	if w := s.wave; w != nil && step == s.target.Buy {
		if s.wave = nil; !s.conn.HoldFor(w.join) {
			w.join()
			r.Sent = s.clock.Now()
			now = s.clock.Start.Add(r.Sent)
			if err := s.conn.Open(ctx, now, timeout); err != nil { // it may have been closed meanwhile
				s.giveUp(r, dialCause(ctx, err), err)
				return reading
			}
		}
	}

	ended, err := step.Transmit(ctx, s.conn, vars, now.Add(timeout))
	r.Answered = ended.Sub(s.clock.Start)
	switch bad, isBad := errors.AsType[browser.BadRedirect](err); {
	case isBad:
		r.Outcome, r.Cause, r.Reply = history.Unknown, history.RedirectFailed, bad.Error()
	case errors.Is(err, transport.ErrRefused):
		s.giveUp(r, history.StreamRefused, nil)
	case err != nil:
		r.Outcome, r.Cause = history.Unknown, exchangeCause(ctx, err)
		r.Reply = s.target.Secrets.WhatCame(err, vars.OneTimeSecrets())
	default:
		reading, err = step.LookUp(ctx, step.Read(&s.conn.Reply, vars), vars, 0)
		r.Outcome, r.Cause, r.Status, r.Order = reading.Outcome, reading.Cause, s.conn.Reply.StatusCode(), vars.Order()
		if r.Outcome == history.Unknown && err != nil {
			r.Reply = err.Error()
		} else if r.Outcome == history.Unknown {
			r.Reply = s.excerpt(vars)
		}
	}
	r.Final, r.Resolved = r.Outcome, r.Answered
	return reading
}

// excerpt shows where a redirect leads, since its body says nothing: to the login page, say.
func (s *sender) excerpt(vars *target.Vars) string {
	if path := browser.RedirectPath(&s.conn.Reply); path != "" {
		segments := strings.Split(vars.Excerpt([]byte(path)), "/")
		return "a redirect to " + strings.Join(phrase.Each(segments, secrets.HideTokens), "/")
	}
	return vars.Excerpt(s.conn.Reply.Body())
}

func (s *sender) giveUp(r *history.Request, cause history.Cause, err error) {
	r.Sent = s.clock.Now()
	r.Answered, r.Resolved, r.Outcome, r.Final, r.Cause = r.Sent, r.Sent, history.NotSent, history.NotSent, cause
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		r.Reply = errno.Error()
	} else if err != nil {
		r.Reply = err.Error()
	}
}

func dialCause(ctx context.Context, err error) history.Cause {
	switch {
	case ctx.Err() != nil:
		return history.Interrupted
	case errors.Is(err, syscall.EMFILE), errors.Is(err, syscall.ENFILE), errors.Is(err, syscall.EADDRNOTAVAIL):
		return history.OutOfDescriptors
	}
	return history.ConnectionRefused
}

func exchangeCause(ctx context.Context, err error) history.Cause {
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		return history.TimedOut
	case errors.Is(err, transport.ErrTooLarge):
		return history.ReplyTooLarge
	case errors.Is(err, transport.ErrMalformed):
		return history.ReplyMalformed
	case ctx.Err() != nil:
		return history.Interrupted
	}
	return history.ConnectionBroken
}
