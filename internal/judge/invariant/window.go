package invariant

import (
	"fmt"
	"time"

	"seckillctl/internal/evidence/history"
)

// ClockTolerance is how far the target's clock may differ from the generator's.
const ClockTolerance = 100 * time.Millisecond

// saleWindow: no order's first request was answered before the opening or sent after the close,
// and in between no buyer was told closed while stock was left.
func saleWindow(b *facts) Result {
	if b.Clock.Opens == nil && b.Clock.Closes == nil {
		return skipped("the sale has no opening or closing time", "set sale.opens or sale.closes")
	}
	if b.skewAt(0) == history.UnknownSkew {
		return unknown("the shards' clocks could not be compared")
	}
	var found evidence
	for _, p := range b.promises {
		switch {
		case b.beforeOpening(p.answered):
			found.prove(p.asCase(fmt.Sprintf("was answered %s before the opening", (*b.Clock.Opens - p.answered).Round(time.Millisecond))))
		case !b.afterClose(p.sent):
		case b.lacks(p.buyer):
			found.doubtf("%s", b.whyLacking())
		case p.repeat:
			found.doubtf("buyer %s was told won after the close, which may be a repeat; capture the order id", b.Roster.Name(p.buyer))
		default:
			found.prove(p.asCase(fmt.Sprintf("asked %s after the close", (p.sent - *b.Clock.Closes).Round(time.Millisecond))))
		}
	}
	for i := range b.orders {
		if o := &b.orders[i]; o.outside && b.lacks(o.buyer) {
			found.doubtf("%s", b.whyLacking())
		} else if o.outside {
			found.prove(b.orderCase(o, "only a request outside the window can have made this order"))
		}
	}
	tolerance := b.toleranceAt(0).Round(time.Millisecond)
	result := found.result("%s from outside the window, beyond a tolerance of %s", plural(found.count, "order"), tolerance)
	if r := b.demand.firstClosed; result.Status != Violated && r != nil && r.Answered < b.demand.stockLastsUntil {
		found.prove(Case{buyer: r.Buyer, At: r.Answered, Detail: "was the first to be told closed while the sale was open and stock was left"})
		result = found.result("buyers were told closed inside the window, beyond a tolerance of %s", tolerance)
	}
	if result.Status == Held {
		result.Note = fmt.Sprintf("within a clock tolerance of %s", tolerance)
		if b.Clock.Opens != nil && !b.triedEarly {
			result.Note += "; no buyer was told closed before the opening, so it may be untested"
		}
		if b.Clock.Closes != nil && !b.triedLate {
			result.Note += "; no buyer was told closed after the close, so it may be untested"
		}
	}
	return b.orRepliesAlone(result)
}

func (b *facts) toleranceAt(at time.Duration) time.Duration { return ClockTolerance + b.skewAt(at) }

func (b *facts) beforeOpening(at time.Duration) bool {
	return b.Clock.Opens != nil && at < *b.Clock.Opens-b.toleranceAt(at)
}

func (b *facts) afterClose(at time.Duration) bool {
	return b.Clock.Closes != nil && at > *b.Clock.Closes+b.toleranceAt(at)
}

func (b *facts) mayBeClosed(at time.Duration) bool {
	return b.Clock.Closes != nil && at >= *b.Clock.Closes-b.toleranceAt(at)
}

func (b *facts) surelyOpen(from, to time.Duration) bool {
	return (b.Clock.Opens == nil || from > *b.Clock.Opens+b.toleranceAt(from)) && !b.mayBeClosed(to)
}
