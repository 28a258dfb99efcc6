package invariant

import (
	"fmt"
	"strings"

	"seckillctl/internal/evidence/history"
)

// payReplies counts the replies to payments. One that no rule matches may have been an acknowledgement.
type payReplies struct{ all, unmatched int }

func (p *payReplies) add(r *history.Request) {
	if r.Status != 0 {
		p.all++
	}
	if r.Cause == history.ReplyUnmatched {
		p.unmatched++
	}
}

// paymentFinal: every acknowledged payment ends as a paid order, and every paid order has a payment.
func paymentFinal(b *facts) Result {
	var found evidence
	payments := b.strayPayments
	if payments > 0 {
		found.doubtf("%s cannot be tied to a win", plural(payments, "payment"))
	}
	for _, p := range b.promises {
		if !p.paid {
			continue
		}
		payments++
		unpaid := p.asCase("paid and has no order")
		unpaid.At = p.paidAt
		switch o := p.order; {
		case o != nil && o.guessed || p.repeat:
			found.doubtf("payments cannot be tied to orders; capture the order id")
		case o != nil && o.State == "":
			found.doubtf("the orders show no state; add a state column")
		case o != nil && o.State == history.Paid:
		case p.alike != nil || o != nil && b.foreignID != nil:
			found.doubtf("payments cannot be tied to orders; capture the order id")
		case !b.audit.Settled:
			found.doubtf(stillMoving)
		case o == nil:
			found.prove(unpaid)
		default:
			unpaid.Detail = fmt.Sprintf("paid, and the order is %s", o.State)
			found.prove(unpaid)
		}
	}
	forgotten := found.count
	b.findPaidWithoutPayment(&found)
	if replies := b.payReplies; 2*replies.unmatched > replies.all {
		found.doubtf("no rule matches %d of the %d replies to payments; add rules to pay for those shown", replies.unmatched, replies.all)
	} else if payments == 0 && found.count == 0 && found.doubt == "" {
		return skipped("no payment was acknowledged", "set crowd.pays, and give the target file a pay step")
	}
	if result, missing := b.needsOrders(); missing {
		return result
	}
	var wrongs []string
	if forgotten > 0 {
		wrongs = append(wrongs, plural(forgotten, "payment")+" did not end as a paid order")
	}
	if found.count > forgotten {
		wrongs = append(wrongs, plural(found.count-forgotten, "order")+" ended as paid with no payment "+
			"(if orders can be paid by other means, set sale.paid_elsewhere: true in the target file)")
	}
	return found.result("%s", strings.Join(wrongs, ", and "))
}

// findPaidWithoutPayment leaves an order that no request explains to no-phantom-order.
func (b *facts) findPaidWithoutPayment(found *evidence) {
	for i := range b.orders {
		switch o := &b.orders[i]; {
		case o.State != history.Paid || b.Run.Sale.PaidElsewhere || o.promise == nil && o.attempt == nil:
		case o.promise != nil && o.promise.payAsked:
		case b.payers[winKey{buyer: o.buyer, id: plainID(o.ID)}] || b.payers[winKey{buyer: o.buyer}]:
		case b.lacks(o.buyer):
			found.doubtf("%s", b.whyLacking())
		case b.foreignID != nil && len(b.payers) > 0:
			found.doubtf("payments cannot be tied to orders; capture the order id that the orders probe reads")
		default:
			found.prove(b.orderCase(o, "the order is paid, and no payment for it was accepted or left in doubt"))
		}
	}
}
