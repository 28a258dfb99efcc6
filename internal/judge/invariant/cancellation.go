package invariant

import (
	"fmt"
	"time"

	"seckillctl/internal/evidence/history"
)

// cancellationFinal: an order whose cancellation was acknowledged is not live, and no cancelled order comes back.
func cancellationFinal(f *facts) Result {
	var found evidence
	cancellations := len(f.audit.CancelledBy)
	rows, mayHaveReordered := f.ordersOfBuyers(), f.buyersWithSpareAttempts()
	for _, p := range f.promises {
		if p.cancelled {
			cancellations++
		}
	}
	for i := range f.orders {
		o := &f.orders[i]
		detail, by := f.whyNotLive(o)
		switch {
		case detail == "" || o.State == history.Cancelled:
		case o.State == "":
			found.doubtf("the stored orders have no state; " + addStateColumn)
		case o.guessed || o.promise != nil && !o.byID && (rows[o.buyer] > 1 || o.promise.alike != nil):
			found.doubtf("the cancellations cannot be matched to the stored orders; " + captureOrderID)
		case !f.audit.Settled:
			found.doubtf(stillChanging)
		case f.lacks(o.buyer):
			found.doubtf("%s", f.whyLacking())
		case mayHaveReordered[o.buyer]:
			found.doubtf("order %s is live after it was cancelled, "+
				"but a buy that got no answer may have created it again", o.ID)
		default:
			c := f.orderCase(o, detail)
			c.At = by
			found.prove(c)
		}
	}
	if f.onlyExpiryCancelled() {
		found.doubtf("no order was seen as cancelled before its payment deadline, " +
			"so the service may have ignored the cancel requests that it accepted")
	}
	switch {
	case cancellations == 0 && f.anyCancelSent:
		return skipped("cancel requests were sent, but the service accepted none",
			"check the cancel step in the target file")
	case cancellations == 0:
		return skipped("no cancel request was sent", "set crowd.cancels, and add a cancel step to the target file")
	}
	if result, missing := f.needsOrders(); missing {
		return result
	}
	return found.result("found %s still live after being cancelled", plural(found.count, "order"))
}

// staysCancelled reports an acknowledged cancellation after which the buyer was not promised the order again.
func (p *promise) staysCancelled() bool { return p.cancelled && p.lastTold <= p.lastCancel.sent }

// whyNotLive says why an order should be cancelled, and since when. It is empty for an order that may be live.
func (f *facts) whyNotLive(o *order) (string, time.Duration) {
	p := o.promise
	if p != nil && p.staysCancelled() {
		return fmt.Sprintf("the service accepted the cancel request, but the order is %s", o.State),
			p.lastCancel.answered
	}
	// A service may take an expired order up again for a payment that was on its way, or for a new buy.
	seen, wasCancelled := f.audit.CancelledBy.Of(*o.Order)
	if !wasCancelled || o.State != history.Unpaid || p != nil && f.mayHaveRevived(p) {
		return "", 0
	}
	return "the order was cancelled, but now it is unpaid again", seen
}

// mayHaveRevived reports that the win was told again. The reply to a resend counts only if the order may have ended.
func (f *facts) mayHaveRevived(p *promise) bool {
	return p.lastTold > p.told && (p.wonAgain || p.lastTold >= f.releasable(p))
}

func (f *facts) buyersWithSpareAttempts() map[int]bool {
	buyers := map[int]bool{}
	for key, a := range f.attempts {
		if a.unused > 0 {
			buyers[key.buyer] = true
		}
	}
	return buyers
}

// onlyExpiryCancelled reports that every order which its buyer cancelled early was first seen as cancelled after it
// had expired. The audit then looks the same whether or not the service ignores cancel requests.
func (f *facts) onlyExpiryCancelled() bool {
	watched := false
	for _, p := range f.promises {
		expired := f.expiry(p.sent)
		if p.order == nil || !p.staysCancelled() || expired == never || expired-p.lastCancel.answered < LastingRefusal {
			continue
		}
		seen, ok := f.audit.CancelledBy.Of(*p.order.Order)
		if ok && seen < expired {
			return false
		}
		watched = watched || ok && seen < f.audit.At
	}
	return watched
}
