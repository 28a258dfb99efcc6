package measure

import (
	"slices"
	"time"

	"seckillctl/internal/check"
	"seckillctl/internal/history"
)

// FaultEffect is what buyers saw of one fault. A time is nil if it never came.
type FaultEffect struct {
	Errors    int64          // among the buys that fell due from its start until the target was ready
	Recovered *time.Duration // the first won, sold_out or duplicate for a request sent after it struck
	Resumed   *time.Duration // the first win after the promotion
}

func (e *FaultEffect) add(fault *history.Fault, r *history.Request) {
	if r.Action != history.Buy || r.Bot || r.Late { // late buyers come after the settling, which is no time to recover
		return
	}
	if due := r.Scheduled + r.Viewing; r.Outcome.IsError() && due >= fault.Start && due <= fault.Ready {
		e.Errors++
	}
	if r.Sent > fault.Struck && (r.Final == history.Won || r.Final == history.SoldOut || r.Final == history.Duplicate) {
		e.Recovered = earliest(e.Recovered, r.Resolved)
		if fault.Promoted != nil && r.Final == history.Won && r.Resolved >= *fault.Promoted {
			e.Resumed = earliest(e.Resumed, r.Resolved)
		}
	}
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
func WasLive(at time.Duration, findings check.Findings, samples []history.Sample) bool {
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

// ordersFlowed speaks for a target that only ever says "queued": its ledger grew just before the moment, and again after.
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
