package hunt

import (
	"context"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/judge/finding"
	"seckillctl/internal/load"
)

// With several addresses, the rival goes to another server than the victim, since a lock in one process would
// otherwise pass. The buyers who use up stock warm that server.
const victimsServer, rivalsServer = 0, 1

// act sends a request. It returns a function for what the buyer is told, which a poll may change.
func (r *run) act(ctx context.Context, action finding.Action, click load.Click) (told func() string) {
	if action == finding.Purchase {
		if r.plan.Scenario.Sale.Seats == nil {
			click.Choice = 0
		}
		if r.resend != nil {
			click.Offer = func(resend load.Resend) { r.resend <- resend }
			defer close(r.resend)
		}
		return r.follow(click.Buyer, r.generator.Buy(ctx, click))
	}
	request, success := history.Pay, history.Paid
	if action == finding.Cancellation {
		request, success = history.Cancel, history.Cancelled
	}
	outcome := r.orders[click.Buyer].FollowUp(ctx, request, click.Connection)
	return func() string {
		if outcome == history.Won {
			return string(success)
		}
		return outcome.String()
	}
}

// follow has a buy polled and recorded.
func (r *run) follow(buyer int, p *load.Purchase) (told func() string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.purchases, r.orders[buyer] = append(r.purchases, p), p
	return func() string { return p.Outcome().String() }
}

// sendAgain repeats the victim's buy. It waits for the steps before that buy, and sends nothing if one of them fails.
func (r *run) sendAgain(ctx context.Context) {
	if resend, offered := <-r.resend; offered {
		r.tell(1, r.follow(victim, resend(ctx)))
	}
}

func (r *run) tell(who int, told func() string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.told[who] = told
}

func (r *run) sendRival(ctx context.Context) {
	buyer, action, seat := victim, r.action, r.seat
	switch r.trial.Variant {
	case finding.Resend:
		r.sendAgain(ctx)
		return
	case finding.LastUnit:
		buyer = rival
	case finding.OtherBuyer:
		if buyer = rival; action == finding.Cancellation {
			action = finding.Purchase
		} else {
			seat++
		}
	case finding.SameBuyer:
		seat++
	case finding.RivalPays:
		action = finding.Payment
	case finding.RivalCancels:
		action = finding.Cancellation
	}
	r.tell(1, r.act(ctx, action, load.Click{Buyer: buyer, Choice: seat, Connection: rivalsServer}))
}
