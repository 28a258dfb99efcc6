package invariant

// noPhantomOrder: orders match one to one with requests of their buyer that ended won, queued or unknown.
func noPhantomOrder(b *facts) Result {
	if result, missing := b.needsOrders(); missing {
		return result
	}
	var found evidence
	unexplained := 0
	for _, o := range b.orders {
		if o.promise == nil && o.attempt == nil {
			unexplained++
		}
	}
	for i := range b.orders {
		switch o := &b.orders[i]; {
		case o.guessed:
			found.doubtf("there are enough requests to explain the orders, but they cannot be tied together; %s", nameBuyers)
		case o.promise != nil || o.attempt != nil:
		case b.lacks(o.buyer):
			found.doubtf("%s", b.whyLacking())
		case b.fromEarlierMerge(o, unexplained):
			found.doubtf("no request explains %s, unless the late buyers of an earlier merge do; if there was one, see its folder", plural(unexplained, "order"))
		case o.buyer == nobody && !b.Roster.Anonymous:
			found.prove(b.orderCase(o, "belongs to a user who is not among the buyers"))
		default:
			found.prove(b.orderCase(o, "no request that ended won, queued or unknown is left to explain this order"))
		}
	}
	return found.result("%s that no request explains", plural(found.count, "order"))
}
