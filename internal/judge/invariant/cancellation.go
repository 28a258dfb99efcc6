package invariant

import (
	"fmt"
	"time"

	"seckillctl/internal/evidence/history"
)

// cancellationFinal: an order whose cancellation was acknowledged is not live, and no cancelled order comes back.
func cancellationFinal(b *facts) Result {
	var found evidence
	cancellations := len(b.audit.CancelledBy)
	rows, mayHaveReordered := b.ordersOfBuyers(), b.buyersWithSpareAttempts()
	for _, p := range b.promises {
		if p.cancelled {
			cancellations++
		}
	}
	for i := range b.orders {
		o := &b.orders[i]
		detail, by := b.whyNotLive(o)
		switch {
		case detail == "" || o.State == history.Cancelled:
		case o.State == "":
			found.doubtf("the orders show no state; add a state column")
		case o.guessed || o.promise != nil && !o.byID && (rows[o.buyer] > 1 || o.promise.alike != nil):
			found.doubtf("cancellations cannot be tied to orders; capture the order id")
		case !b.audit.Settled:
			found.doubtf(stillMoving)
		case b.lacks(o.buyer):
			found.doubtf("%s", b.whyLacking())
		case mayHaveReordered[o.buyer]:
			found.doubtf("order %s was cancelled and is live, but a buy that got no answer may have placed it again", o.ID)
		default:
			c := b.orderCase(o, detail)
			c.At = by
			found.prove(c)
		}
	}
	if b.onlyExpiryCancelled() {
		found.doubtf("no order was seen cancelled before its time to pay had run out, " +
			"so the cancellations that were acknowledged may have had no effect")
	}
	if cancellations == 0 {
		return skipped("no cancellation was acknowledged", "set crowd.cancels, and give the target file a cancel step")
	}
	if result, missing := b.needsOrders(); missing {
		return result
	}
	return found.result("%s live after being cancelled", plural(found.count, "order"))
}

// staysCancelled reports an acknowledged cancellation after which the buyer was not promised the order again.
func (p *promise) staysCancelled() bool { return p.cancelled && p.lastTold <= p.lastCancel.sent }

// whyNotLive says why an order should be cancelled, and since when. It is empty for an order that may be live.
func (b *facts) whyNotLive(o *order) (string, time.Duration) {
	p := o.promise
	if p != nil && p.staysCancelled() {
		return fmt.Sprintf("its cancellation was acknowledged, and the order is %s", o.State), p.lastCancel.answered
	}
	// A service may take an expired order up again for a payment that was on its way, or for a new buy.
	seen, wasCancelled := b.seenCancelled(o)
	if !wasCancelled || o.State != history.Unpaid || p != nil && p.lastTold > p.told {
		return "", 0
	}
	return "the order was seen cancelled, and is unpaid again", seen
}

func (b *facts) seenCancelled(o *order) (time.Duration, bool) {
	row := *o.Order
	row.State = history.Cancelled
	seen, ok := b.audit.CancelledBy[row]
	return seen, ok
}

func (b *facts) buyersWithSpareAttempts() map[int]bool {
	buyers := map[int]bool{}
	for key, a := range b.attempts {
		if a.unused > 0 {
			buyers[key.buyer] = true
		}
	}
	return buyers
}

// onlyExpiryCancelled reports that each order which its buyer cancelled in good time was first seen cancelled after it
// had expired. A service that ignores cancellations leaves the same audit as one that heeds them.
func (b *facts) onlyExpiryCancelled() bool {
	watched := false
	for _, p := range b.promises {
		expired := b.expiry(p.sent)
		if p.order == nil || !p.staysCancelled() || expired == never || expired-p.lastCancel.answered < LastingRefusal {
			continue
		}
		seen, ok := b.seenCancelled(p.order)
		if ok && seen < expired {
			return false
		}
		watched = watched || ok && seen < b.audit.At
	}
	return watched
}
