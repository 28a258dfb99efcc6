package load

import (
	"context"
	"time"

	"seckillctl/internal/history"
)

const lateRetry = 250 * time.Millisecond

// LateBuyers has fresh buyers ask for one unit each, one after another, until units are gone, they have been turned
// away for longer than patience, or none is left. It reports whether it stopped because the units seemed gone.
func (g *Generator) LateBuyers(ctx context.Context, units int64, patience time.Duration) bool {
	defer context.AfterFunc(ctx, g.abortSoon)()
	s := g.senders[0]
	var firstRefusal *time.Duration
	for units > 0 && g.nextLate < g.target.Users.Roster.Count && ctx.Err() == nil {
		r := history.Request{Seq: g.nextSeq.Add(1) - 1, Late: true, Buyer: g.nextLate, Quantity: 1, Scheduled: g.clock.Now()}
		s.vars.Set(r.Buyer, r.Quantity, r.Seq)
		s.purchase(ctx, &r, g.schedule.Client.Timeout.Std())
		if r.Outcome == history.Queued && g.target.Poll != nil {
			r = s.awaitAnswer(ctx, newErrand(&r, s.vars, r.Answered+g.target.Poll.Every))
		}
		s.lane.Add(&r)
		s.meter.conclude(&r)
		if r.Outcome.MayHaveEffect() || r.Final == history.Duplicate {
			g.nextLate++ // no longer fresh
		}
		if r.Final == history.Queued && g.target.Poll != nil {
			break // it never resolved, and the next would only wait as long
		}
		if r.Final == history.Won || r.Final == history.Queued {
			units, firstRefusal = units-1, nil
			continue
		}
		if firstRefusal == nil {
			firstRefusal = &r.Sent
		}
		if r.Sent-*firstRefusal >= patience {
			break
		}
		time.Sleep(lateRetry)
	}
	return units <= 0
}

func (s *sender) awaitAnswer(ctx context.Context, job *errand) history.Request {
	for deadline := job.due + s.schedule.Settle.Timeout.Std(); job.due <= deadline; {
		if s.sleepUntil(ctx, job.due); ctx.Err() != nil || s.poll(ctx, job) {
			break
		}
	}
	return job.buy
}
