package load

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/platform/wait"
	"seckillctl/scenarios"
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

// LateBuyers has fresh buyers ask for what is left, which is the units of each item and, if there are seats, the free
// ones. It ends at the first item that they cannot buy. It reports whether it is worth another look at the stores,
// because the units of an item seemed gone.
func (g *Generator) LateBuyers(
	ctx context.Context, left map[string]int64, freeSeats []int, timeout time.Duration,
) (seemGone bool) {
	defer context.AfterFunc(ctx, g.abortSoon)()
	freeSeats = g.schedule.askedFirst(freeSeats, g.nextSeq.Load())
	// The items with the fewest units go first, so that the buyers whom they do not need are left for the others.
	items := slices.SortedFunc(maps.Keys(left), func(a, b string) int {
		return cmp.Or(cmp.Compare(left[a], left[b]), cmp.Compare(a, b))
	})
	var wanted []int // of all items together, since each buy may have to wait for a poll
	for i, item := range items {
		spare := len(g.fresh) - len(wanted)
		units, asked := left[item], left[item]
		if units <= 0 {
			continue
		}
		if len(items) > 1 { // each item gets its share of the buyers, and one share is kept for the next look
			asked = min(units, int64(max(spare/(len(items)-i+1), 1)))
		}
		choices := slices.Repeat([]int{max(slices.Index(g.schedule.choices, item), 0)}, int(min(asked, int64(spare))))
		if freeSeats != nil {
			choices = freeSeats[:min(len(choices), len(freeSeats))]
		}
		wanted, seemGone = append(wanted, choices...), seemGone || int64(len(choices)) == units
	}
	return g.sellAll(ctx, wanted, timeout) && seemGone
}

// askedFirst puts first the free seats that one of so many buys asked for. These were refused or given back, so they
// are the ones that may be blocked, and there may be too few late buyers for all. It otherwise keeps their order.
func (s *schedule) askedFirst(freeSeats []int, buys int64) []int {
	unasked := make(map[int]bool, len(freeSeats))
	for _, seat := range freeSeats {
		unasked[seat] = true
	}
	for seq := int64(0); seq < buys && len(unasked) > 0; seq++ {
		delete(unasked, s.choice(0, seq))
	}
	var first, rest []int
	for _, seat := range freeSeats {
		if unasked[seat] {
			rest = append(rest, seat)
		} else {
			first = append(first, seat)
		}
	}
	return append(first, rest...)
}

// sellAll asks for one unit of each choice, until all are sold, the buyers have been refused for longer than the
// timeout, or no buyer is left.
//
// They come in waves, which grow while all win. After a refusal they come one by one, a different buyer each time,
// so that no verdict depends on a race between them or on one account.
func (g *Generator) sellAll(ctx context.Context, wanted []int, timeout time.Duration) (allSold bool) {
	var firstRefusal *time.Duration
	for width := 1; len(wanted) > 0 && len(g.fresh) > 0 && ctx.Err() == nil; {
		wave := g.lateWave(ctx, wanted[:min(width, widestWave, len(g.senders), len(g.fresh), len(wanted))])
		width = 2 * len(wave)
		var unsold []int
		for _, r := range wave {
			if !r.Outcome.MayHaveEffect() && r.Final != history.Duplicate {
				g.fresh = append(g.fresh, r.Buyer)
			}
			switch {
			case r.Final == history.Queued && g.target.Poll != nil:
				return false // it never resolved, and the next would only wait as long
			case r.Final == history.Won || r.Final == history.Queued:
				firstRefusal = nil
			case r.Final == history.Unknown && g.schedule.Sale.Seats != nil: // only the stores can say if it is free
				width = 1
			default:
				width, unsold = 1, append(unsold, r.Choice)
			}
		}
		if wanted = slices.Concat(unsold, wanted[len(wave):]); width > 1 || len(wave) > 1 {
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
	return len(wanted) == 0
}

// lateWave returns the buys. Where stock is taken at payment, the Final of a winner's is the outcome of the payment.
func (g *Generator) lateWave(ctx context.Context, choices []int) []history.Request {
	wave := make([]history.Request, len(choices))
	var asking sync.WaitGroup
	for i, s := range g.senders[:len(wave)] {
		r := &wave[i]
		*r = history.Request{Seq: g.nextSeq.Add(1) - 1, Late: true, Buyer: g.fresh[i], Quantity: 1, Choice: choices[i],
			Scheduled: g.clock.Now()}
		asking.Go(func() {
			s.takeUp(r)
			s.purchase(ctx, r, g.schedule.Client.Timeout.Std())
			job := newFollowUp(r, s.vars, r.Answered)
			if r.Outcome == history.Queued && g.target.Poll != nil {
				job.due += g.target.Poll.Every
				*r = s.awaitAnswer(ctx, job)
			}
			s.lane.Add(r)
			if s.meter.conclude(r); r.Final == history.Won && g.schedule.Sale.TakesStock == scenarios.AtPayment {
				r.Final = s.awaitPayment(ctx, job)
			}
		})
	}
	asking.Wait()
	g.fresh = g.fresh[len(wave):]
	return wave
}

func (s *sender) awaitPayment(ctx context.Context, job *followUp) history.Outcome {
	deadline := s.clock.Now() + s.schedule.Settle.Timeout.Std()
	for {
		outcome := s.payNow(ctx, job)
		if !notYet(outcome) || s.target.Pay.Every == 0 || job.due > deadline {
			return outcome
		}
		s.sleepUntil(ctx, job.due)
	}
}

func (s *sender) awaitAnswer(ctx context.Context, job *followUp) history.Request {
	for deadline := job.due + s.schedule.Settle.Timeout.Std(); job.due <= deadline; {
		if s.sleepUntil(ctx, job.due); ctx.Err() != nil || s.poll(ctx, job) {
			break
		}
	}
	return job.buy
}
