package invariant

import (
	"fmt"
	"strings"

	"seckillctl/internal/evidence/history"
)

// payReplies counts the payments that were sent, and all the replies to them. A reply that no rule matches may have
// been an acknowledgement.
type payReplies struct{ sent, repeats, paired, all, unmatched int }

func (p *payReplies) add(r *history.Request) {
	if r.Outcome != history.NotSent {
		if p.sent++; r.Repeat {
			p.repeats++
		} else if r.Paired {
			p.paired++
		}
	}
	if r.Status != 0 {
		p.all++
	}
	if r.Cause == history.ReplyUnmatched {
		p.unmatched++
	}
}

// paymentFinal: every acknowledged payment ends as a paid order, and every paid order has a payment.
func paymentFinal(f *facts) Result {
	var found evidence
	payments := f.strayPayments
	if payments > 0 {
		found.doubtf("%s cannot be matched to a win", plural(payments, "payment"))
	}
	for _, p := range f.promises {
		if !p.paid {
			continue
		}
		payments++
		unpaid := p.asCase("this buyer paid and has no order")
		unpaid.At = p.paidAt
		switch o := p.order; {
		case o != nil && o.guessed || p.repeat:
			found.doubtf("the payments cannot be matched to the stored orders; " + captureOrderID)
		case o != nil && o.State == "":
			found.doubtf("the stored orders have no state; " + addStateColumn)
		case o != nil && o.State == history.Paid:
		case p.alike != nil || o != nil && f.foreignID != nil:
			found.doubtf("the payments cannot be matched to the stored orders; " + captureOrderID)
		case !f.audit.Settled:
			found.doubtf(stillChanging)
		case o == nil:
			found.prove(unpaid)
		default:
			unpaid.Detail = fmt.Sprintf("this buyer paid, but the order is %s", o.State)
			found.prove(unpaid)
		}
	}
	forgotten := found.count
	f.findPaidWithoutPayment(&found)
	unexplained := found.count - forgotten
	f.findWrongCharges(&found)
	if replies := f.payReplies; 2*replies.unmatched > replies.all {
		found.doubtf("no rule matches %d of the %d replies to payments; "+
			"add rules for them to pay.outcomes in the target file", replies.unmatched, replies.all)
	} else if payments == 0 && found.count == 0 && found.doubt == "" {
		if replies.sent == 0 {
			return skipped("no payment was sent", "set crowd.pays, and add a pay step to the target file")
		}
		return skipped("payments were sent, but the service accepted none", "check the pay step in the target file")
	}
	if both := f.paidAndCancelled(); both.count > 0 && (found.count == 0 || !f.audit.Orders.Readable()) {
		return both.result("the service accepted both the payment and the cancellation of %s", plural(both.count, "order"))
	}
	if result, missing := f.needsOrders(); missing {
		return result
	}
	var problems []string
	if forgotten > 0 {
		problems = append(problems, plural(forgotten, "payment")+" did not end as a paid order")
	}
	if unexplained > 0 {
		problems = append(problems, plural(unexplained, "order")+" ended as paid with no payment "+
			"(if orders can be paid by other means, set sale.paid_elsewhere: true in the target file)")
	}
	if wrong := found.count - forgotten - unexplained; wrong > 0 {
		problems = append(problems, "the charges do not fit the state of "+plural(wrong, "order")+
			" (the charges column must leave out failed and refunded charges)")
	}
	return found.result("%s", strings.Join(problems, ", and "))
}

// paidAndCancelled needs no stored state: whichever way such an order ended, one of the two replies was false.
// An order that is stored as paid is left to cancellation-final.
func (f *facts) paidAndCancelled() (found evidence) {
	for _, p := range f.promises {
		if p.paid && p.staysCancelled() && (p.order == nil || p.order.State == "") {
			c := p.asCase("this buyer was told that the order is paid, and also that it is cancelled")
			c.At = p.paidAt
			found.prove(c)
		}
	}
	return found
}

// findPaidWithoutPayment leaves an order that no request explains to no-phantom-order.
func (f *facts) findPaidWithoutPayment(found *evidence) {
	for i := range f.orders {
		switch o := &f.orders[i]; {
		case o.State != history.Paid || f.Run.Sale.PaidElsewhere || o.promise == nil && o.attempt == nil:
		case o.promise != nil && o.promise.payAsked:
		case f.payers[winKey{buyer: o.buyer, id: plainID(o.ID)}] || f.payers[winKey{buyer: o.buyer}]:
		case f.lacks(o.buyer):
			found.doubtf("%s", f.whyLacking())
		case f.foreignID != nil && len(f.payers) > 0:
			found.doubtf("the payments cannot be matched to the stored orders; " +
				"capture the same order id that the orders probe reads")
		default:
			found.prove(f.orderCase(o, "the order is paid, but every payment for it was refused, or none was sent"))
		}
	}
}
