package invariant

import (
	"fmt"
	"math"
	"time"

	"seckillctl/internal/evidence/history"
)

// ClockTolerance is how far the target's clock may differ from the generator's.
const ClockTolerance = 100 * time.Millisecond

// saleWindow: no order's first request was answered before the opening or sent after the close,
// and in between no buyer was told closed while stock was left.
func saleWindow(f *facts) Result {
	if f.Clock.Opens == nil && f.Clock.Closes == nil {
		return skipped("the sale has no opening or closing time", "set sale.opens or sale.closes")
	}
	if f.skewAt(0) == history.UnknownSkew {
		return unknown("the shards' clocks could not be compared")
	}
	var found evidence
	for _, p := range f.promises {
		switch {
		case f.beforeOpening(p.answered):
			found.prove(p.asCase(fmt.Sprintf("this buy was accepted %s before the sale opened",
				(*f.Clock.Opens - p.answered).Round(time.Millisecond))))
		case !f.afterClose(p.sent):
		case f.lacks(p.buyer):
			found.doubtf("%s", f.whyLacking())
		case p.repeat:
			found.doubtf("buyer %s was told won after the sale closed, but the reply may be about an earlier order; "+
				captureOrderID, f.Roster.Name(p.buyer))
		default:
			found.prove(p.asCase(fmt.Sprintf("this winning buy was sent %s after the sale closed",
				(p.sent - *f.Clock.Closes).Round(time.Millisecond))))
		}
	}
	for i := range f.orders {
		if o := &f.orders[i]; o.outside && f.lacks(o.buyer) {
			found.doubtf("%s", f.whyLacking())
		} else if o.outside {
			found.prove(f.orderCase(o,
				"this order can only come from a request that was made while the sale was not open"))
		}
	}
	tolerance := f.toleranceAt(0).Round(time.Millisecond)
	result := found.result("the service accepted %s while the sale was not open (clock tolerance %s)",
		plural(found.count, "order"), tolerance)
	for _, item := range f.items {
		r := item.demand.firstClosed
		if result.Status == Violated || r == nil || r.Answered >= item.stockLastsUntil(math.MaxInt) {
			continue
		}
		found.prove(Case{
			buyer: r.Buyer, At: r.Answered,
			Detail: "this buyer was the first to be told closed while the sale was open and stock was left",
		})
		result = found.result("buyers were told closed while the sale was open (clock tolerance %s)", tolerance)
	}
	if result.Status == Held {
		result.Note = fmt.Sprintf("checked with a clock tolerance of %s", tolerance)
		if f.Clock.Opens != nil && !f.triedEarly {
			result.Note += "; no buyer was told closed before the sale opened, so the opening time may be untested"
		}
		if f.Clock.Closes != nil && !f.triedLate {
			result.Note += "; no buyer was told closed after the sale closed, so the closing time may be untested"
		}
	}
	return f.orRepliesAlone(result)
}

func (f *facts) toleranceAt(at time.Duration) time.Duration { return ClockTolerance + f.skewAt(at) }

func (f *facts) beforeOpening(at time.Duration) bool {
	return f.Clock.Opens != nil && at < *f.Clock.Opens-f.toleranceAt(at)
}

func (f *facts) afterClose(at time.Duration) bool {
	return f.Clock.Closes != nil && at > *f.Clock.Closes+f.toleranceAt(at)
}

func (f *facts) mayBeClosed(at time.Duration) bool {
	return f.Clock.Closes != nil && at >= *f.Clock.Closes-f.toleranceAt(at)
}

func (f *facts) surelyOpen(from, to time.Duration) bool {
	return (f.Clock.Opens == nil || from > *f.Clock.Opens+f.toleranceAt(from)) && !f.mayBeClosed(to)
}
