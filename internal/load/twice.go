package load

import (
	"context"
	"slices"
	"sync"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/service/reply"
	"seckillctl/internal/service/target"
	"seckillctl/scenarios"
)

// Real clients send some requests twice. The second goes over a connection of its own, as it would after a timeout.

func followsUpTwice(crowd scenarios.Crowd) bool { return crowd.PaysTwice+crowd.PaysAndCancels > 0 }

func (g *Generator) addTwins() {
	var senders []*sender
	if g.schedule.Crowd.Resends > 0 {
		senders = g.senders
	}
	if followsUpTwice(g.schedule.Crowd) {
		senders = slices.Concat(senders, g.afterSales.senders, g.latePayments.senders)
	}
	for i, s := range senders {
		s.twin = g.newSender(i + 1) // with several addresses, the two requests reach different ones
		g.twins = append(g.twins, s.twin)
	}
}

// connectPair comes before two follow-ups that are sent together, since a handshake would keep them apart.
func (s *sender) connectPair(ctx context.Context) {
	const timeout = time.Second
	for _, each := range [...]*sender{s, s.twin} {
		_ = each.conn.Open(ctx, time.Now(), timeout) // send tries again, and records a failure
	}
}

func together(first, second func()) {
	var sending sync.WaitGroup
	sending.Go(second)
	first()
	sending.Wait()
}

func (s *sender) resends(r *history.Request) repeat {
	if s.twin == nil || r.Late {
		return once
	} else if s.offerResend != nil {
		return againOnCue
	}
	return s.schedule.repeats(r.Buyer, s.schedule.Crowd.Resends, drawResend)
}

// buyTwice leaves the second request in s.resent, unless a script is to send it.
func (s *sender) buyTwice(ctx context.Context, how repeat, r *history.Request, timeout time.Duration) {
	if !s.workOut(s.target.Buy, s.vars, r) {
		return
	}
	r.Paired, s.twin.vars = true, s.vars.Clone()
	again, burst := s.related(r, history.Buy), s.wave
	again.Paired, again.Repeat = true, true
	send := func() { s.transmit(ctx, s.target.Buy, s.vars, r, timeout) }
	resend := func() { s.twin.transmit(ctx, s.target.Buy, s.twin.vars, &again, timeout) }
	if how == againOnCue {
		s.offerResend(again)
		send()
		return
	} else if how == twiceAtOnce {
		again.Scheduled = r.Scheduled
		together(send, func() {
			if burst != nil {
				<-burst.started
			}
			resend()
		})
	} else if send(); r.Outcome != history.NotSent {
		again.Scheduled = r.Answered
		resend()
	} else {
		return
	}
	s.resent = &again
}

func (s *sender) concludeResend(first *history.Request) {
	again := s.resent
	if s.resent = nil; again.Outcome == history.Won && first.Outcome == history.Won && again.Order == first.Order {
		s.lane.Add(again) // the same win, which is counted and paid once
	} else {
		s.twin.pollOrConclude(again, s.polls)
	}
}

// pay pays once or twice, and reports whether the buyer was told to try again.
func (s *sender) pay(ctx context.Context, job *followUp) bool {
	step := s.target.Pay
	how := s.schedule.repeats(job.buy.Buyer, s.schedule.Crowd.PaysTwice, drawPaysTwice)
	if how == once || s.twin == nil {
		return s.tryAfterSale(ctx, step, history.Pay, job)
	}
	first, second := s.related(&job.buy, history.Pay), s.related(&job.buy, history.Pay)
	if !s.workOut(step, job.vars, &first) {
		s.record(step, &first, reply.Reading{}, job)
		return false
	}
	timeout, copied := s.schedule.Client.Timeout.Std(), newFollowUp(&job.buy, job.vars, 0)
	send := func() { s.record(step, &first, s.transmit(ctx, step, job.vars, &first, timeout), job) }
	resend := func() {
		second.Repeat, second.Scheduled = true, s.clock.Now()
		s.twin.record(step, &second, s.twin.transmit(ctx, step, copied.vars, &second, timeout), copied)
	}
	if how == twiceAtOnce {
		s.connectPair(ctx)
		together(send, resend)
	} else if send(); !notYet(first.Outcome) {
		resend()
	}
	return notYet(first.Outcome) && second.Outcome != history.Won && step.Every > 0
}

// payAndCancel sends both at the same moment, and reports whether the buyer was told to try again.
func (s *sender) payAndCancel(ctx context.Context, job *followUp) bool {
	var paid, cancelled history.Outcome
	second := newFollowUp(&job.buy, job.vars, 0)
	ask := func(by *sender, step *target.Step, action history.Action, job *followUp) history.Outcome {
		r := by.related(&job.buy, action)
		r.Paired = true
		by.record(step, &r, by.send(ctx, step, job.vars, &r, s.schedule.Client.Timeout.Std()), job)
		return r.Outcome
	}
	one := func() { paid = ask(s, s.target.Pay, history.Pay, job) }
	other := func() { cancelled = ask(s.twin, s.target.Cancel, history.Cancel, second) }
	if job.buy.Buyer%2 == 1 {
		one, other = other, one // one of the two is nearly always ahead, and a service may mishandle only one order
	}
	s.connectPair(ctx)
	together(one, other)
	return notYet(paid) && cancelled != history.Won && s.target.Pay.Every > 0
}
