package load

import (
	"context"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/service/reply"
	"seckillctl/internal/service/target"
)

// prepare sends the steps before a buy, and reports whether all succeeded. If so, r is ready for the buy itself, and
// began is when the first step was sent. If not, r is what became of the buy.
func (s *sender) prepare(
	ctx context.Context, r *history.Request, timeout time.Duration,
) (began time.Duration, succeeded bool) {
	scheduled := r.Scheduled
	for i, step := range s.target.Prepare {
		reading := s.send(ctx, step, s.vars, r, timeout)
		if i == 0 {
			if began = r.Sent; r.Cause == history.NoFreeConnection {
				return began, false
			}
		}
		link := *r
		link.Action, link.View = history.Link, step.Position
		s.lane.Add(&link)
		if r.Outcome != history.Won {
			r.Scheduled, r.Sent, r.Preparing = scheduled, began, r.Sent-began
			s.endAt(step, reading, r)
			return began, false
		}
		// The time that a step took is the target's: neither a wait for a free connection, nor a late send.
		r.Scheduled, r.Status = r.Answered, 0
	}
	return began, true
}

// endAt makes the failure of a prepare step that of the buy.
func (s *sender) endAt(step *target.Step, reading reply.Reading, r *history.Request) {
	r.EndedAtLink = true
	if !r.Outcome.MayHaveEffect() {
		return // the service's refusal, given early, or a request that never left
	}
	why := r.Cause.String()
	if r.Status != 0 {
		why = reading.Failure(r.Status)
	}
	if r.Reply != "" {
		why += ": " + r.Reply
	}
	if step.Route != "" {
		why = step.Route + ": " + why
	}
	s.giveUp(r, history.PrepareFailed, nil)
	r.Reply, r.Status, r.Preparing = why, 0, 0
}

// preparePayment sends the steps before a payment until one does not succeed, and returns the outcome of the last that
// it sent. With no step, that is Won.
func (s *sender) preparePayment(ctx context.Context, job *followUp) history.Outcome {
	for _, step := range s.target.PayLink {
		if outcome := s.ask(ctx, step, history.PayLink, job).Outcome; outcome != history.Won {
			return outcome
		}
	}
	return history.Won
}
