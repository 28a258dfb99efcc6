package invariant

import (
	"fmt"
	"slices"

	"seckillctl/internal/evidence/history"
)

func hasCharges(f *facts) bool {
	return f.payReplies.repeats > 0 || f.audit.Orders.Readable() && f.audit.Orders.HasCharges
}

// oneChargePerOrder: no order is charged twice.
func oneChargePerOrder(f *facts) Result {
	if result, missing := f.needsOrders(); missing {
		return result
	}
	if !f.audit.Orders.HasCharges {
		return skipped("the stored orders do not say how often each was charged",
			"add a charges column to audit.orders in the target file")
	}
	var found evidence
	for i := range f.orders {
		if o := &f.orders[i]; o.Charges > 1 {
			found.prove(f.orderCase(o, fmt.Sprintf("this order was charged %d times", o.Charges)))
		}
	}
	return found.result("found %s charged more than once", plural(found.count, "order"))
}

// findWrongCharges is the part of payment-final that reads the charges: an order has one if and only if it is paid.
func (f *facts) findWrongCharges(found *evidence) {
	if !f.audit.Orders.Readable() || !f.audit.Orders.HasCharges {
		return
	}
	anyCharged := slices.ContainsFunc(f.orders, func(o order) bool { return o.Charges > 0 })
	for i := range f.orders {
		o := &f.orders[i]
		switch paid := o.State == history.Paid; {
		case o.State == "" || paid == (o.Charges > 0) || paid && f.Run.Sale.PaidElsewhere:
		case !f.audit.Settled:
			found.doubtf(stillChanging)
		case !anyCharged:
			found.doubtf("no paid order has a charge; check the charges column of audit.orders in the target file")
		case paid:
			found.prove(f.orderCase(o, "the order is paid, but nobody was charged for it"))
		default:
			found.prove(f.orderCase(o, fmt.Sprintf("this buyer was charged, but the order is %s", o.State)))
		}
	}
}
