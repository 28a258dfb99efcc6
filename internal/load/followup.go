package load

import (
	"context"
	"strings"
	"sync"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/service/reply"
	"seckillctl/internal/service/target"
)

func (g *Generator) startFollowUps(ctx context.Context) {
	conclude := func(s *sender, job *followUp) { s.conclude(&job.buy, job.vars) }
	for _, polls := range []*followUpQueue{g.polls, g.botPolls} {
		polls.start(ctx, func(s *sender, job *followUp) bool {
			over := s.poll(ctx, job)
			if over {
				conclude(s, job)
			}
			return !over
		}, conclude)
	}
	forget := func(*sender, *followUp) {}
	g.afterSales.start(ctx, func(s *sender, job *followUp) bool { return s.afterSale(ctx, job) }, forget)
	g.latePayments.start(ctx, func(s *sender, job *followUp) bool { return s.pay(ctx, job) }, forget)
}

// FollowUp returns when every queued buy is resolved and every payment and cancellation made, or after the timeout.
// Payments that are made at the payment deadline get that time in addition.
func (g *Generator) FollowUp(ctx context.Context, timeout time.Duration) {
	defer context.AfterFunc(ctx, g.abortSoon)()
	deadline := time.Now().Add(timeout)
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
		s.afterSales.add(newFollowUp(buy, vars, buy.Resolved))
	}
}

// poll asks once what has become of a queued buy, and reports whether polling is over.
// A poll that is throttled, or that fails, says nothing about the buy.
func (s *sender) poll(ctx context.Context, job *followUp) bool {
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
func (s *sender) afterSale(ctx context.Context, job *followUp) bool {
	intention := s.schedule.intention(job.buy.Buyer)
	if intention == cancels {
		return s.tryAfterSale(ctx, s.target.Cancel, history.Cancel, job)
	}
	job.buy.AtDeadline = intention == paysLate
	if outcome := s.preparePayment(ctx, job); outcome != history.Won {
		return s.target.Pay.Every > 0 && notYet(outcome)
	}
	switch intention {
	case paysLate:
		job.due = job.buy.Resolved + s.schedule.lastMoment(job.buy.Buyer)
		s.latePayments.add(job)
		return false
	case paysAndCancels:
		return s.payAndCancel(ctx, job)
	}
	return s.pay(ctx, job)
}

// payNow sends the steps of a payment once each, and returns the outcome of the last.
func (s *sender) payNow(ctx context.Context, job *followUp) history.Outcome {
	if outcome := s.preparePayment(ctx, job); outcome != history.Won {
		return outcome
	}
	return s.ask(ctx, s.target.Pay, history.Pay, job).Outcome
}

// tryAfterSale pays or cancels, and reports whether the buyer was told to try again.
// A request whose outcome is unknown is never sent again.
func (s *sender) tryAfterSale(ctx context.Context, step *target.Step, action history.Action, job *followUp) bool {
	return notYet(s.ask(ctx, step, action, job).Outcome) && step.Every > 0
}

func (s *sender) ask(ctx context.Context, step *target.Step, action history.Action, job *followUp) history.Request {
	r := s.related(&job.buy, action)
	s.record(step, &r, s.send(ctx, step, job.vars, &r, s.schedule.Client.Timeout.Std()), job)
	return r
}

// record stores a follow-up request that has ended, and sets the time of the next.
func (s *sender) record(step *target.Step, r *history.Request, reading reply.Reading, job *followUp) {
	r.View = step.Position
	if r.Action != history.Poll {
		r.Order = job.buy.Order // ties it to the win, whatever its own reply named
	}
	if r.Outcome == history.Unknown && reading.Lacking != "" {
		r.Cause, r.Reply = history.PrepareFailed, reading.Failure(r.Status)+": "+r.Reply
	}
	s.lane.Add(r)
	job.due = r.Answered + step.Every
}

// related starts another request that belongs to the buy, and is scheduled for now.
func (s *sender) related(buy *history.Request, action history.Action) history.Request {
	return history.Request{
		Seq: buy.Seq, Action: action, Late: buy.Late, Bot: buy.Bot, AtDeadline: buy.AtDeadline,
		Stage: buy.Stage, Buyer: buy.Buyer, Quantity: buy.Quantity, Choice: buy.Choice, Scheduled: s.clock.Now(),
	}
}
