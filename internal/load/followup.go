package load

import (
	"context"
	"strings"
	"sync"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/service/target"
)

func (g *Generator) startFollowUps(ctx context.Context) {
	conclude := func(s *sender, job *errand) { s.conclude(&job.buy, job.vars) }
	for _, polls := range []*errands{g.polls, g.botPolls} {
		polls.start(ctx, func(s *sender, job *errand) bool {
			over := s.poll(ctx, job)
			if over {
				conclude(s, job)
			}
			return !over
		}, conclude)
	}
	forget := func(*sender, *errand) {}
	g.afterSales.start(ctx, func(s *sender, job *errand) bool { return s.afterSale(ctx, job) }, forget)
	g.latePayments.start(ctx, func(s *sender, job *errand) bool { return s.tryAfterSale(ctx, s.target.Pay, history.Pay, job) }, forget)
}

// FollowUp returns when every queued buy is resolved and every payment and cancellation made, or after patience.
// Payments at the deadline get their time to pay on top.
func (g *Generator) FollowUp(ctx context.Context, patience time.Duration) {
	defer context.AfterFunc(ctx, g.abortSoon)()
	deadline := time.Now().Add(patience)
	var polling sync.WaitGroup
	polling.Go(func() { g.botPolls.finish(deadline) })
	g.polls.finish(deadline)
	polling.Wait()
	g.afterSales.finish(deadline)
	g.latePayments.finish(deadline.Add(g.schedule.Sale.PayWithin.Std() + maxDeadlineSpread))
}

// conclude records a buy whose outcome will not change any more, and lets its buyer pay or cancel.
func (s *sender) conclude(buy *history.Request, vars *target.Vars) {
	s.lane.Add(buy)
	s.meter.conclude(buy)
	if buy.Final == history.Won && !buy.Bot && s.schedule.intention(buy.Buyer) != keeps {
		s.afterSales.add(newErrand(buy, vars, buy.Resolved))
	}
}

// poll asks once what has become of a queued buy, and reports whether there is no point in asking again.
// A poll that is throttled, or that fails, says nothing about the buy.
func (s *sender) poll(ctx context.Context, job *errand) bool {
	r := s.ask(ctx, s.target.Poll, history.Poll, job)
	if notYet(r.Outcome) || r.Outcome.IsError() {
		return r.Cause == history.ValueMissing // the buy then stays queued
	}
	job.buy.Final, job.buy.Resolved, job.buy.Order = r.Outcome, r.Answered, strings.Clone(r.Order)
	return true
}

func notYet(outcome history.Outcome) bool {
	return outcome == history.Queued || outcome == history.Throttled
}

// afterSale does what the winner intends, and reports whether they were told to try again.
func (s *sender) afterSale(ctx context.Context, job *errand) bool {
	intention := s.schedule.intention(job.buy.Buyer)
	if intention == cancels {
		return s.tryAfterSale(ctx, s.target.Cancel, history.Cancel, job)
	}
	job.buy.AtDeadline = intention == paysLate
	if link := s.target.PayLink; link != nil {
		if outcome := s.ask(ctx, link, history.PayLink, job).Outcome; outcome != history.Won {
			return link.Every > 0 && notYet(outcome)
		}
	}
	if intention == paysLate {
		job.due = job.buy.Resolved + s.schedule.lastMoment(job.buy.Buyer)
		s.latePayments.add(job)
		return false
	}
	return s.tryAfterSale(ctx, s.target.Pay, history.Pay, job)
}

// tryAfterSale pays or cancels, and reports whether the buyer was told to try again. A doubt is never a reason to.
func (s *sender) tryAfterSale(ctx context.Context, step *target.Step, action history.Action, job *errand) bool {
	return notYet(s.ask(ctx, step, action, job).Outcome) && step.Every > 0
}

func (s *sender) ask(ctx context.Context, step *target.Step, action history.Action, job *errand) history.Request {
	r := s.related(&job.buy, action)
	reading := s.send(ctx, step, job.vars, &r, s.schedule.Client.Timeout.Std())
	if action != history.Poll {
		r.Order = job.buy.Order // ties it to the win, whatever its own reply named
	}
	if r.Outcome == history.Unknown && reading.Lacking != "" {
		r.Cause, r.Reply = history.PrepareFailed, reading.Failure(r.Status)+": "+r.Reply
	}
	s.lane.Add(&r)
	job.due = r.Answered + step.Every
	return r
}

// related starts another request of the buy's journey, which is due now.
func (s *sender) related(buy *history.Request, action history.Action) history.Request {
	return history.Request{
		Seq: buy.Seq, Action: action, Late: buy.Late, Bot: buy.Bot, AtDeadline: buy.AtDeadline,
		Stage: buy.Stage, Buyer: buy.Buyer, Quantity: buy.Quantity, Scheduled: s.clock.Now(),
	}
}
