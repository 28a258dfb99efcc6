package load

import (
	"context"
	"errors"
	"os"
	"syscall"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/load/transport"
	"seckillctl/internal/service/reply"
	"seckillctl/internal/service/target"
)

// purchase buys for the buyer in s.vars.
func (s *sender) purchase(ctx context.Context, r *history.Request, timeout time.Duration) {
	if s.target.Prepare == nil {
		s.send(ctx, s.target.Buy, s.vars, r, timeout)
		return
	}
	reading := s.send(ctx, s.target.Prepare, s.vars, r, timeout)
	if r.Cause == history.NoFreeConnection {
		return
	}
	link := *r
	link.Action = history.Link
	s.lane.Add(&link)
	r.EndedAtLink = r.Outcome != history.Won
	switch r.Outcome {
	case history.Won:
		// The time that prepare took is the target's: neither a wait for a free connection, nor a late send.
		r.Scheduled, r.Status = r.Answered, 0
		s.send(ctx, s.target.Buy, s.vars, r, timeout)
		r.Scheduled, r.Sent, r.Preparing = link.Scheduled, link.Sent, r.Sent-link.Sent
	case history.Unknown, history.Queued:
		why := r.Cause.String()
		if r.Status != 0 {
			why = reading.Failure(r.Status)
		}
		if r.Reply != "" {
			why += ": " + r.Reply
		}
		s.giveUp(r, history.PrepareFailed, nil)
		r.Reply, r.Status = why, 0
	}
	// Any other outcome is the service's refusal, given early, or a request that never left.
}

// send makes the request of one step, once, and fills in what became of it. r.Order is valid until the next purchase.
func (s *sender) send(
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
	if name := step.Missing(vars); name != "" {
		s.giveUp(r, history.ValueMissing, nil)
		r.Reply = "{{" + name + "}}"
		return reading
	}
	if err := s.conn.Open(ctx, now, timeout); err != nil {
		s.giveUp(r, dialCause(ctx, err), err)
		return reading
	}
	if w := s.wave; w != nil && step == s.target.Buy {
		s.wave = nil
		w.join()
		r.Sent = s.clock.Now()
		now = s.clock.Start.Add(r.Sent)
		if err := s.conn.Open(ctx, now, timeout); err != nil { // it may have been closed meanwhile
			s.giveUp(r, dialCause(ctx, err), err)
			return reading
		}
	}

	ended, err := s.conn.Exchange(step.Render(vars, s.conn.Host()), now.Add(timeout))
	r.Answered = ended.Sub(s.clock.Start)
	if err != nil {
		r.Outcome, r.Cause = history.Unknown, exchangeCause(ctx, err)
		r.Reply = s.target.Secrets.WhatCame(err, vars.OneTimeSecrets())
	} else {
		reading = step.Read(&s.conn.Reply, vars)
		r.Outcome, r.Cause, r.Status, r.Order = reading.Outcome, reading.Cause, s.conn.Reply.StatusCode(), vars.Order()
		if r.Outcome == history.Unknown {
			r.Reply = vars.Excerpt(s.conn.Reply.Body())
		}
	}
	r.Final, r.Resolved = r.Outcome, r.Answered
	return reading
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
