package load

import (
	"cmp"
	"context"

	"seckillctl/internal/evidence/history"
)

// A script sends single requests at moments of its own choice, in place of Run. Call Resume first, and EndScript last.

// Purchase is one buy of a script. Its methods may be called concurrently, apart from those that poll.
type Purchase struct {
	generator *Generator
	job       *followUp
	recorded  bool
}

// Resend sends a buy for the second time, with the same link and values. Call it at most once.
type Resend func(context.Context) *Purchase

// Click is a buy for a script to send.
type Click struct {
	Buyer, Choice int
	// Connection chooses among the target's addresses, as the number of a connection of the load does.
	Connection int
	// Offer, unless it is nil, gets the buy's Resend just before the buy is sent. It gets none if an earlier step fails.
	Offer func(Resend)
}

// Buy sends one buy, on a connection of its own. If the reply is "queued" and the target can be polled, the buy is
// recorded only once Poll has resolved it, or by GiveUp.
func (g *Generator) Buy(ctx context.Context, click Click) *Purchase {
	s := g.newSender(click.Connection)
	defer s.conn.Close()
	if click.Offer != nil {
		s.twin = g.newSender(click.Connection + 1)
		s.offerResend = func(again history.Request) {
			click.Offer(func(ctx context.Context) *Purchase { return s.twin.resendNow(ctx, &again) })
		}
	}
	r := history.Request{Seq: g.nextSeq.Add(1) - 1, Buyer: click.Buyer, Quantity: 1, Choice: click.Choice,
		Scheduled: g.clock.Now()}
	s.takeUp(&r)
	s.purchase(ctx, &r, g.schedule.Client.Timeout.Std())
	return s.purchaseOf(&r)
}

func (s *sender) resendNow(ctx context.Context, again *history.Request) *Purchase {
	defer s.conn.Close()
	again.Scheduled = s.clock.Now()
	s.transmit(ctx, s.target.Buy, s.vars, again, s.schedule.Client.Timeout.Std())
	return s.purchaseOf(again)
}

func (s *sender) purchaseOf(buy *history.Request) *Purchase {
	p := &Purchase{generator: s.Generator, job: newFollowUp(buy, s.vars, 0)}
	if buy.Outcome != history.Queued || s.target.Poll == nil {
		p.GiveUp()
	}
	return p
}

// Outcome is what the buyer has been told so far.
func (p *Purchase) Outcome() history.Outcome { return p.job.buy.Final }

// Reply is the start of the reply to a buy that got no usable answer, or else the reason why there was none.
func (p *Purchase) Reply() string { return cmp.Or(p.job.buy.Reply, p.job.buy.Cause.String()) }

// Poll asks once about a buy that is still queued, and reports whether it is resolved.
func (p *Purchase) Poll(ctx context.Context) bool {
	s := p.generator.newSender(0)
	defer s.conn.Close()
	if !p.recorded && s.poll(ctx, p.job) {
		p.GiveUp()
	}
	return p.recorded
}

// GiveUp records the buy as it stands, unless it is recorded.
func (p *Purchase) GiveUp() {
	if !p.recorded {
		p.recorded = true
		p.generator.history.Lane(0).Add(&p.job.buy)
	}
}

// FollowUp pays or cancels, and returns what the buyer is told.
func (p *Purchase) FollowUp(ctx context.Context, action history.Action, connection int) history.Outcome {
	s, job := p.generator.newSender(connection), newFollowUp(&p.job.buy, p.job.vars, 0)
	defer s.conn.Close()
	if action == history.Cancel {
		return s.ask(ctx, s.target.Cancel, action, job).Outcome
	}
	return s.payNow(ctx, job)
}

// EndScript records that the script's buys are the whole load. It must come before any late buyer.
func (g *Generator) EndScript() {
	load := history.Generator{Scheduled: g.nextSeq.Load(), Ended: g.clock.Now(), Connections: len(g.senders)}
	g.history.Note(history.Event{Generator: &load})
}
