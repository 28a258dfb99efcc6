package invariant

import (
	"cmp"
	"slices"
	"time"

	"seckillctl/internal/evidence/history"
)

// releasable is the first moment at which the target could rightly have cancelled the promise, or never.
func (f *facts) releasable(p *promise) time.Duration {
	if f.lacks(p.buyer) && p.order != nil && p.order.State == history.Cancelled {
		return p.told // the request to cancel may be in the lost part of the history
	}
	at := never
	if !p.paid {
		at = f.expiry(p.sent)
	}
	if p.order != nil {
		if seen, ok := f.audit.CancelledBy.Of(*p.order.Order); ok && p.order.State == history.Cancelled &&
			seen+f.skewAt(seen) < at {
			at = never // it was cancelled too early, and a deadline that has passed since then does not change that
		}
	}
	if !p.paid {
		at = min(at, p.shortage)
	}
	if p.cancelAsked {
		at = min(at, p.cancelSent)
	}
	return at
}

// perhapsReleasable is releasable, allowing for a promise that was taken for another.
func (f *facts) perhapsReleasable(p *promise) time.Duration {
	if p.alike != nil {
		return p.alike.releasable
	}
	return f.releasable(p)
}

func (f *facts) expiry(sent time.Duration) time.Duration {
	deadline := sent + f.Run.Sale.PayWithin
	if f.Run.Sale.PayWithin > 0 && deadline <= f.end+f.skewBetween(sent, f.end) {
		return deadline
	}
	return never
}

// mayBeReleased reports an order that shows no state, and that could have been cancelled by now.
func (f *facts) mayBeReleased(o *order) bool {
	switch {
	case o.State != "":
		return false
	case f.mayHideCancellation(o.buyer):
		return true
	case o.guessed:
		return f.expiry(0) != never || f.anyCancelAsked
	case o.promise != nil:
		return f.perhapsReleasable(o.promise) != never
	case o.attempt != nil:
		return f.expiry(o.attempt.sent) != never
	}
	return f.expiry(0) != never
}

// liveUnits bounds the units that the ledger's orders hold.
func (f *facts) liveUnits() (least, most int64) {
	for i := range f.orders {
		if o := &f.orders[i]; o.State != history.Cancelled {
			most += int64(o.Quantity)
			if !f.mayBeReleased(o) {
				least += int64(o.Quantity)
			}
		}
	}
	return least, most
}

// binding says until when a promise surely bound the target, and until when it may have.
func (f *facts) binding(p *promise) (surely, maybe time.Duration) {
	release := f.releasable(p)
	var state history.State
	if p.order != nil && !p.order.guessed {
		state = p.order.State
	}
	switch {
	case state == history.Unpaid || state == history.Paid:
		surely, maybe = never, never
	case state == history.Cancelled || p.cancelled:
		surely, maybe = release, release
	default:
		surely, maybe = release, never
	}
	if p.repeat || p.alike != nil && p != p.alike.first {
		surely = p.told
	} else if p.alike != nil {
		surely = p.alike.releasable
	}
	return surely, maybe
}

// overlap follows how much the promises, which are in the order told, bound the target to at once.
// It visits each promise that went past the limit, and returns the peak.
func overlap(
	promises []*promise, until func(*promise) time.Duration, weight func(*promise) int64, limit int64,
	past func(*promise, int64),
) int64 {
	type release struct {
		at     time.Duration
		weight int64
	}
	var releases []release
	for _, p := range promises {
		if end := until(p); end != never && end > p.told {
			releases = append(releases, release{end, weight(p)})
		}
	}
	slices.SortFunc(releases, func(a, b release) int { return cmp.Compare(a.at, b.at) })
	var bound, peak int64
	for _, p := range promises {
		for len(releases) > 0 && releases[0].at <= p.told {
			bound, releases = bound-releases[0].weight, releases[1:]
		}
		if until(p) <= p.told {
			continue
		}
		bound += weight(p)
		peak = max(peak, bound)
		if bound > limit {
			past(p, bound)
		}
	}
	return peak
}

func (f *facts) surelyUntil(p *promise) time.Duration {
	surely, _ := f.binding(p)
	return surely
}

func (f *facts) maybeUntil(p *promise) time.Duration {
	_, maybe := f.binding(p)
	return maybe
}
