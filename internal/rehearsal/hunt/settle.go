package hunt

import (
	"context"
	"fmt"
	"slices"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/judge/finding"
	"seckillctl/internal/judge/invariant"
	"seckillctl/internal/judge/phrase"
	"seckillctl/internal/platform/wait"
	"seckillctl/internal/service/settle"
)

const (
	tick = 10 * time.Millisecond
	// stillFor is how long no call of a buyer must have been made, before the stores are read.
	stillFor = 50 * time.Millisecond
	// unknownEnd takes the place of stillFor where the calls that are to come are not known.
	unknownEnd = 400 * time.Millisecond
	// resumeWithin is the time that a background job gets to take its work up again, although nothing shows it is owed.
	resumeWithin = 2 * time.Second
	// briefly is the wait for a violation that no recovery can undo, or that an earlier trial has waited out.
	briefly = 500 * time.Millisecond
)

// irreparable are the invariants that stay violated, whatever the service does later.
var irreparable = []string{
	"no-oversell", "one-order-per-user", "no-phantom-order", "unique-order-id",
	"units-per-user", "no-wrong-item", "one-order-per-seat", "one-charge-per-order", "one-order-per-request",
}

// settled is the state of a sale at the end of a wait.
type settled struct {
	audit    history.Audit
	violated []invariant.Result
	exited   string
	stuck    bool   // a message is still unacknowledged, or in the backlog
	waiting  string // for what, if the sale cannot be judged yet
	cutShort bool
}

func (s settled) ids() []string {
	return phrase.Each(s.violated, func(r invariant.Result) string { return r.ID })
}

// problem is "" for a sale that is sound so far.
func (s settled) problem() string {
	switch {
	case s.exited != "":
		return s.exited + " ended by itself"
	case s.violated != nil:
		return s.violated[0].ID + " is violated: " + s.violated[0].Note
	}
	return s.waiting
}

// onlyRefuses reports a sale whose one problem is that late buyers were refused. Only another buyer can show a repair.
func (s settled) onlyRefuses() bool {
	return slices.Equal(s.ids(), []string{"no-undersell"}) && s.exited == "" && s.waiting == "" && !s.stuck
}

// look reads the stores, and judges the history so far as if nothing more would happen.
func (r *run) look(ctx context.Context) (s settled) {
	var queued bool
	r.watch.poll(func() {
		r.mu.Lock()
		purchases := slices.Clone(r.purchases)
		r.mu.Unlock()
		for _, p := range purchases {
			queued = !p.Poll(ctx) || queued
		}
	})
	r.watch.probe(func() { s.audit = settle.Audit(ctx, r.target) })
	s.audit.At, s.audit.Settled = r.sale.Clock.Now(), true
	r.seesCharges = r.seesCharges || s.audit.Orders.Readable() && s.audit.Orders.HasCharges
	soFar := r.sale.History.SoFar()
	findings, _ := invariant.Check(soFar, s.audit) // a history in memory can be read
	for _, result := range findings.Results {
		if queued && result.ID == "no-phantom-order" {
			continue // a queued buy is not in the history yet, and it may be what explains the order
		} else if result.Status == invariant.Violated {
			s.violated = append(s.violated, result)
		}
	}
	if at := slices.IndexFunc(soFar.Exits, func(e history.Exit) bool { return !e.Restarted }); at >= 0 {
		s.exited = soFar.Exits[at].Part
	}
	backlog := s.audit.Backlog != nil && s.audit.Backlog.Value != 0
	s.stuck = backlog || slices.ContainsFunc(r.watch.unacknowledged(), r.needsAcknowledging)
	switch {
	case s.audit.Down != "":
		s.waiting = "the service was not ready: " + s.audit.Down
	case s.audit.Errors() != nil:
		s.waiting = "a store could not be read: " + s.audit.Errors()[0]
	case backlog:
		s.waiting = fmt.Sprintf("the backlog stayed at %d", s.audit.Backlog.Value)
	case queued:
		s.waiting = "a queued buy never got a final outcome"
	case s.violated == nil:
		if live, _ := s.audit.Orders.Live(); live < r.ordersDue {
			s.waiting = "a queued buy never got its order"
		}
	}
	return s
}

// needsAcknowledging reports whether a call brings messages that the service is known to acknowledge.
func (h *Hunt) needsAcknowledging(received finding.Signature) bool {
	traced := slices.IndexFunc(h.report.Calls, func(c finding.Call) bool { return c.Signature == received })
	return slices.ContainsFunc(h.report.Calls[max(traced, 0):], func(c finding.Call) bool {
		return c.Effect == finding.Acknowledges && c.From == received.From && c.To == received.To &&
			(traced < 0 || c.Action == h.report.Calls[traced].Action)
	})
}

// await looks at the sale until it is sound and nothing more is owed, or until the service has had its time.
// owed says that calls are still expected which the stores do not show.
func (r *run) await(ctx context.Context, owed func() bool) (s settled) {
	began, changed := time.Now(), time.Now()
	for pause := time.Duration(0); wait.Sleep(ctx, pause); pause = min(pause+tick, 200*time.Millisecond) {
		// A service that never falls silent is judged by its stores alone.
		if r.workers.Load() > 0 || r.trap != nil && r.trap.sprung.Load() && !r.trap.isDone() {
			began, pause = time.Now(), 0
			continue
		} else if r.watch.quietFor() < stillFor && time.Since(began) < resumeWithin {
			pause = 0
			continue
		}
		asked, last := time.Now(), s
		if s = r.look(ctx); last.audit.At == 0 || !s.audit.Agrees(last.audit) {
			changed = asked
		}
		isStill := r.watch.quietFor() > time.Since(asked) || asked.Sub(changed) > unknownEnd
		waited, stable := asked.Sub(began), asked.Sub(changed) >= briefly
		symptoms := finding.Result{Invariants: s.ids(), Exited: s.exited}.Symptoms()
		switch {
		case r.workers.Load() > 0:
		case s.problem() == "" && !s.stuck && isStill && !owed():
			return s
		case stable && (s.exited != "" || s.onlyRefuses() || slices.ContainsFunc(s.ids(), func(id string) bool {
			return slices.Contains(irreparable, id)
		})):
			return s
		case stable && r.mayHurry() && r.isKnown(*r.trial, symptoms):
			s.cutShort = true
			return s
		case waited > r.recoveryTime(s.stuck || s.waiting != "") && !owed():
			if s.audit.Settled = stable; !stable {
				s.violated, s.waiting = nil, "the stores were still changing"
			}
			return s
		}
	}
	return s
}

// mayHurry is false while a slow service may only be behind, which looks the same as a failure.
func (r *run) mayHurry() bool {
	return r.hurry && r.trap != nil && r.trap.sprung.Load() && time.Since(r.trap.sprungAt) > r.usualTime+briefly
}

// awaitUsualEnd waits for an action that nothing disturbs.
func (r *run) awaitUsualEnd(ctx context.Context, action finding.Action) settled {
	usual := r.callsOf(action)
	began := time.Now()
	defer func() { r.usualTime = max(r.usualTime, time.Since(began)) }()
	return r.await(ctx, func() bool {
		return !isComplete(usual, r.watch.calls()) && r.watch.quietFor() < unknownEnd && time.Since(began) < resumeWithin
	})
}

// settle waits for what follows the victim's request.
func (r *run) settle(ctx context.Context) settled {
	if r.trial == nil {
		return r.await(ctx, func() bool { return r.watch.quietFor() < unknownEnd && time.Since(r.answeredAt) < resumeWithin })
	}
	var resumed time.Time // when the part that was broken could first go on
	return r.await(ctx, func() bool {
		if !r.trap.sprung.Load() {
			return time.Since(r.answeredAt) < r.recoveryTime(false)/4
		}
		if resumed.IsZero() {
			resumed = time.Now()
		}
		// A job on a timer has just run for the earlier buyer, so the time that it took to come is about its period.
		waited, period := time.Since(resumed), max(r.trap.sprungAt.Sub(r.answeredAt), 0)
		return waited < r.options.Quiet || waited < resumeWithin+period && r.isInterrupted()
	})
}

// isInterrupted reports a background job that was broken, and has not come to its usual last call since. It may yet
// repeat its work, and do harm although the stores look right now.
func (r *run) isInterrupted() bool {
	own := slices.DeleteFunc(r.callsOf(r.action), func(c finding.Call) bool { return c.From != r.call.From })
	last := own[len(own)-1]
	if r.trial.Kind == finding.Race || !r.call.Background {
		return false
	}
	seen := countOf(last.Signature, r.watch.calls())
	if last.ID == r.call.ID && r.trial.Kind == finding.ReplyLost && last.Effect != finding.Acknowledges {
		return seen <= last.Occurrence // it may be sent again
	}
	return seen < last.Occurrence
}

// sellWhatIsLeft shows that a sale which looks sound still sells. The late buyers come again while they get errors or
// refusals, since a service may take a while to reconnect or to return a unit.
func (r *run) sellWhatIsLeft(ctx context.Context) {
	const askFor = invariant.LastingRefusal + 500*time.Millisecond
	sale, deadline := history.SaleOf(r.plan.Scenario.Sale), time.Now().Add(r.recoveryTime(false))
	r.trap, r.hurry = nil, false
	wasStuck := r.outcome.stuck
	mayStillSell := func() bool { return r.outcome.problem() == "" || r.outcome.onlyRefuses() }
	for round := 0; mayStillSell() && ctx.Err() == nil && time.Now().Before(deadline); round++ {
		orders, item := r.outcome.audit.Orders, sale.AllItems()[0].ID
		left := sale.Left(orders)
		if round == 0 {
			r.sale.NoteLateSale(left)
		} else if left[item] <= 0 {
			break
		}
		r.watch.mark(nil)
		seemGone := r.generator.LateBuyers(ctx, left, sale.FreeSeats(orders), askFor) || left[item] <= 0
		if seemGone && r.trial == nil { // one more shows whether setup has used the stock that it was told
			r.generator.LateBuyers(ctx, map[string]int64{item: 1}, nil, 0)
		}
		if r.outcome = r.await(ctx, func() bool { return false }); round > 0 && len(r.watch.calls()) == 0 {
			wait.Sleep(ctx, briefly) // no buyer is left, or none gets as far as a store
		}
	}
	r.outcome.stuck = r.outcome.stuck || wasStuck
}
