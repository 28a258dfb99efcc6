package check

import (
	"fmt"

	"seckillctl/internal/history"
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

// paymentFinal: every acknowledged payment ends as a paid order.
func paymentFinal(b *books) Result {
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
		case p.alike != nil:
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
	if replies := b.payReplies; 2*replies.unmatched > replies.all {
		found.doubtf("no rule matches %d of the %d replies to payments; add rules to pay for those shown", replies.unmatched, replies.all)
	} else if payments == 0 {
		return skipped("no payment was acknowledged")
	}
	if result, missing := b.needsOrders(); missing {
		return result
	}
	return found.result("%s did not end as a paid order", plural(found.count, "payment"))
}
