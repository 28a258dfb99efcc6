package load

import (
	"context"
	"sync"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/platform/wait"
)

const (
	lateRetry  = 250 * time.Millisecond
	widestWave = 32
)

// Resume is called in place of Run where shards sent the load. nextSeq is above the number of any person's buy.
func (g *Generator) Resume(clock history.Clock, nextSeq int64) {
	g.clock = clock
	g.nextSeq.Store(nextSeq)
}

// LateBuyers has fresh buyers ask for one unit each, until the units are gone, the buyers have been refused for longer
// than the timeout, or no buyer is left. It reports whether it stopped because the units seemed gone.
//
// They come in waves, which grow while all win. After a refusal they come one by one, a different buyer each time,
// so that no verdict depends on a race between them or on one account.
func (g *Generator) LateBuyers(ctx context.Context, units int64, timeout time.Duration) bool {
	defer context.AfterFunc(ctx, g.abortSoon)()
	var firstRefusal *time.Duration
	for width := 1; units > 0 && len(g.fresh) > 0 && ctx.Err() == nil; {
		wave := g.lateWave(ctx, int(min(int64(min(width, widestWave, len(g.senders), len(g.fresh))), units)))
		width = 2 * len(wave)
		for _, r := range wave {
			if !r.Outcome.MayHaveEffect() && r.Final != history.Duplicate {
				g.fresh = append(g.fresh, r.Buyer)
			}
			switch {
			case r.Final == history.Queued && g.target.Poll != nil:
				return false // it never resolved, and the next would only wait as long
			case r.Final == history.Won || r.Final == history.Queued:
				units, firstRefusal = units-1, nil
			default:
				width = 1
			}
		}
		if width > 1 || len(wave) > 1 {
			continue
		}
		if firstRefusal == nil {
			firstRefusal = &wave[0].Sent
		}
		if wave[0].Sent-*firstRefusal >= timeout {
			break
		}
		wait.Sleep(ctx, lateRetry)
	}
	return units <= 0
}

func (g *Generator) lateWave(ctx context.Context, width int) []history.Request {
	wave := make([]history.Request, width)
	var asking sync.WaitGroup
	for i, s := range g.senders[:width] {
		r := &wave[i]
		*r = history.Request{Seq: g.nextSeq.Add(1) - 1, Late: true, Buyer: g.fresh[i], Quantity: 1,
			Scheduled: g.clock.Now()}
		asking.Go(func() {
			s.vars.Set(r.Buyer, r.Quantity, r.Seq)
			s.purchase(ctx, r, g.schedule.Client.Timeout.Std())
			if r.Outcome == history.Queued && g.target.Poll != nil {
				*r = s.awaitAnswer(ctx, newFollowUp(r, s.vars, r.Answered+g.target.Poll.Every))
			}
			s.lane.Add(r)
			s.meter.conclude(r)
		})
	}
	asking.Wait()
	g.fresh = g.fresh[width:]
	return wave
}

func (s *sender) awaitAnswer(ctx context.Context, job *followUp) history.Request {
	for deadline := job.due + s.schedule.Settle.Timeout.Std(); job.due <= deadline; {
		if s.sleepUntil(ctx, job.due); ctx.Err() != nil || s.poll(ctx, job) {
			break
		}
	}
	return job.buy
}
