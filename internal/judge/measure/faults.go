package measure

import (
	"cmp"
	"slices"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/judge/invariant"
)

// FaultEffect is what buyers saw of one fault.
type FaultEffect struct {
	Errors   int64          // among the buys that were scheduled from its start until the target was ready
	Recovery *time.Duration // from its start until the end of the last outage; nil if that was never seen
	Resumed  *time.Duration // the moment of the first win after the promotion
	// Idle is the last part of Recovery, if the load had a pause then. The service may have recovered at any time in it.
	Idle time.Duration
	// DownUntil is when buyers last asked, if they were still in an outage then.
	DownUntil *time.Duration
	// Trace says that the answers, or the flow of orders, were not as before while the fault lasted.
	Trace bool

	firstRight *time.Duration // for a buy that was sent once the fault was in effect
}

// FaultEffects reads the history once more, since only the findings tell whether a sold_out was the right answer.
func FaultEffects(h *history.History, audit history.Audit, findings invariant.Findings) ([]FaultEffect, error) {
	if len(h.Faults) == 0 {
		return nil, nil
	}
	whole, items, buyers := newAudience(h), make([]*audience, len(findings.Items)), 0
	for _, item := range findings.Items {
		buyers += item.Buyers
	}
	for i, item := range findings.Items {
		if item.Buyers > 0 && item.Buyers*timedItems >= buyers {
			items[i] = newAudience(h)
		}
	}
	err := h.Requests(func(r *history.Request) {
		// Late buyers come only after the stores have settled, so they cannot time a recovery.
		if r.Action != history.Buy || r.Bot || r.Late {
			return
		}
		kind := judgeAnswer(r, h, &findings)
		if whole.add(h, r, kind); len(items) > 0 && items[r.Choice] != nil {
			items[r.Choice].add(h, r, kind)
		}
	})
	effects := whole.finish(h, audit, findings)
	for _, item := range items {
		if item == nil {
			continue
		}
		for i, effect := range item.finish(h, audit, findings) {
			effects[i].worsen(effect)
		}
	}
	return effects, err
}

// timedItems says which items have a recovery of their own: those with a tenth of the buyers. Otherwise the answers
// about other items, which may be on other shards, would hide an outage. A rarer item has too few buys to time one.
const timedItems = 10

// audience is the buys for all items, or for one.
type audience struct {
	answers *answers
	effects []FaultEffect
}

func newAudience(h *history.History) *audience {
	end := max(span(h, nil), slices.MaxFunc(h.Faults, byReady).Ready)
	return &audience{newAnswers(end), make([]FaultEffect, len(h.Faults))}
}

func (a *audience) add(h *history.History, r *history.Request, kind answerKind) {
	a.answers.add(r, kind)
	for i := range a.effects {
		a.effects[i].add(&h.Faults[i], r, kind)
	}
}

func (a *audience) finish(h *history.History, audit history.Audit, findings invariant.Findings) []FaultEffect {
	slots := a.answers.finish()
	calm := slots.between(0, slices.MinFunc(h.Faults, byStart).Start)
	for i := range a.effects {
		e, f := &a.effects[i], &h.Faults[i]
		next := nextStart(h.Faults, f.Ready)
		e.timeRecovery(f, slots, next, calm.usualWait())
		if audit.Down != "" && next == never {
			e.Recovery = nil
		}
		e.Trace = answersChanged(calm, slots.between(f.Start, f.Healed)) || ordersHeldUp(f, findings.Wins, h.Samples)
	}
	return a.effects
}

// worsen takes over the recovery of one item, if that came later. An item that nobody asked for then says nothing.
func (e *FaultEffect) worsen(item FaultEffect) {
	e.Trace = e.Trace || item.Trace
	if e.Recovery != nil && (item.DownUntil != nil || item.Recovery != nil && *item.Recovery > *e.Recovery) {
		e.Recovery, e.Idle, e.DownUntil, e.Resumed = item.Recovery, item.Idle, item.DownUntil, item.Resumed
	}
}

func byStart(f, g history.Fault) int { return cmp.Compare(f.Start, g.Start) }
func byReady(f, g history.Fault) int { return cmp.Compare(f.Ready, g.Ready) }

// nextStart is when the first fault after a moment began, or never. Outages from then on are that fault's.
func nextStart(faults []history.Fault, after time.Duration) time.Duration {
	next := never
	for _, f := range faults {
		if f.Start > after {
			next = min(next, f.Start)
		}
	}
	return next
}

func (e *FaultEffect) add(fault *history.Fault, r *history.Request, kind answerKind) {
	scheduled := r.Scheduled + r.Viewing
	if r.Outcome.IsError() && scheduled >= fault.Start && scheduled <= fault.Ready {
		e.Errors++
	}
	if r.Sent > fault.Struck && kind == right {
		e.firstRight = earliest(e.firstRight, r.Resolved)
		if fault.Promoted != nil && r.Final == history.Won && r.Resolved >= *fault.Promoted {
			e.Resumed = earliest(e.Resumed, r.Resolved)
		}
	}
}

// stall is how much longer than usual buyers must wait, while a fault lasts, for that alone to be an outage.
const stall = time.Second

func (e *FaultEffect) timeRecovery(f *history.Fault, all stretch, next, usualWait time.Duration) {
	own := all.between(f.Start, next)
	end := never
	if e.firstRight != nil {
		// An inject command that is slow to return is no outage by itself.
		end = f.Start + *e.firstRight - f.Struck
	}
	for _, s := range own.between(f.Start, f.Ready) {
		if s.firstRight != never && s.wait() > 2*usualWait+stall {
			end = max(end, s.firstRight)
		} else if s.firstRight != never && s.firstSent <= f.Struck {
			end = max(end, f.Start+s.wait())
		}
	}
	if last := own.lastOutage(); last >= 0 {
		if after := all[all.after(f.Start)+last+1:]; after.count(right) >= fewestProofs {
			end = max(end, after[0].firstRight)
		} else {
			end = never
		}
	}
	if end != never {
		e.Recovery = new(end - f.Start)
		if idle := all.idleBefore(f.Start, end); idle >= outageTime {
			e.Idle = idle
		}
	} else if len(own) > 0 {
		e.DownUntil = &own[len(own)-1].firstSent
	}
}

// answersChanged compares the buys during a fault with those before any. It looks at shares and medians,
// which a moment's noise does not move.
func answersChanged(before, during stretch) bool {
	const slower, moreErrors = 50 * time.Millisecond, 0.05
	failing := during.count(failed) >= outageFailures && during.share(failed) > 2*before.share(failed)+moreErrors
	return during.buys() > 0 && (failing ||
		before.share(right)-during.share(right) > outageShare || during.usualWait() > 2*before.usualWait()+slower)
}

// ordersHeldUp reports that wins waited for their orders, or that the backlog grew, far more than before the fault.
func ordersHeldUp(f *history.Fault, wins []time.Duration, samples []history.Sample) bool {
	const longer, deeper = 200 * time.Millisecond, 5
	var before, during []history.Sample
	for _, s := range samples {
		if s.At < f.Start {
			before = append(before, s)
		} else if s.At <= f.Healed {
			during = append(during, s)
		}
	}
	waited := func(samples []history.Sample) time.Duration {
		return FollowOrders(wins, samples, history.Audit{}).LeastLag
	}
	deepest := func(samples []history.Sample) (backlog int64) {
		for _, s := range samples {
			if s.Backlog != nil {
				backlog = max(backlog, *s.Backlog)
			}
		}
		return backlog
	}
	return waited(during) > 2*waited(before)+longer || deepest(during) > 2*deepest(before)+deeper
}

func earliest(known *time.Duration, at time.Duration) *time.Duration {
	if known != nil && *known <= at {
		return known
	}
	return new(at)
}

// winningWindow is how recent a win must be for buyers to count as winning.
const winningWindow = time.Second

// WasLive reports whether, at a moment, buyers were winning or won orders were not yet stored.
func WasLive(at time.Duration, findings invariant.Findings, samples []history.Sample) bool {
	if len(findings.Wins) == 0 {
		return ordersFlowed(at, samples)
	}
	before, _ := slices.BinarySearch(findings.Wins, at)
	if before == 0 {
		return false
	}
	stockLeft := findings.SoldOut == nil || *findings.SoldOut > at || before < len(findings.Wins)
	if stockLeft && at-findings.Wins[before-1] <= winningWindow {
		return true
	}
	next := slices.IndexFunc(samples, func(s history.Sample) bool { return s.Orders != nil && s.At >= at })
	return next >= 0 && *samples[next].Orders < int64(before)
}

// ordersFlowed is WasLive for a target that only ever says "queued": its ledger grew just before the moment, and again
// after.
func ordersFlowed(at time.Duration, samples []history.Sample) bool {
	var stored int64
	var justBefore, after bool
	for _, s := range samples {
		if s.Orders != nil && *s.Orders > stored {
			stored = *s.Orders
			justBefore, after = justBefore || s.At <= at && at-s.At <= winningWindow, s.At > at
		}
	}
	return justBefore && after
}
