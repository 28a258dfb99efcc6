package invariant

// noPhantomOrder: orders match one to one with requests of their buyer that ended won, queued or unknown.
func noPhantomOrder(f *facts) Result {
	if result, missing := f.needsOrders(); missing {
		return result
	}
	var found evidence
	unexplained := 0
	for _, o := range f.orders {
		if o.promise == nil && o.attempt == nil {
			unexplained++
		}
	}
	for i := range f.orders {
		switch o := &f.orders[i]; {
		case o.guessed:
			found.doubtf("there are enough requests to explain the orders, but they cannot be matched to each other; " +
				nameBuyers)
		case o.promise != nil || o.attempt != nil:
		case f.lacks(o.buyer):
			found.doubtf("%s", f.whyLacking())
		case f.fromEarlierMerge(o, unexplained):
			found.doubtf("no request explains %s, but the late buyers of an earlier merge may be the cause; "+
				"if you merged these shards before, see that merge's folder", plural(unexplained, "order"))
		case o.buyer == nobody && !f.Roster.Anonymous:
			found.prove(f.orderCase(o, "this order belongs to a user who is not a buyer of this run"))
		default:
			found.prove(f.orderCase(o, "no request explains this order: "+
				"each buy that ended as won, queued or unknown explains at most one order"))
		}
	}
	return found.result("found %s that no request explains", plural(found.count, "order"))
}
