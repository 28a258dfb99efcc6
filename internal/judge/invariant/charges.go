package invariant

import "fmt"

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
