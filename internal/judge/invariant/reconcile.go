package invariant

import "fmt"

// countsReconcile: in every store, remaining + live units = initial stock.
func countsReconcile(f *facts) Result {
	if len(f.audit.Stock) == 0 {
		return skipped("the target has no stock probe", addStockProbe)
	}
	if result, missing := f.needsOrders(); missing {
		return f.orStockAgainstReplies(result)
	}
	if !f.audit.Settled {
		return unknown(stillChanging)
	}
	var found evidence
	stock := f.stock
	least, most := f.liveUnits()
	for _, reading := range f.audit.Stock {
		switch sold := stock - reading.Value; {
		case reading.Error != "":
			found.doubtf("%s could not be read: %s", reading.Store, reading.Error)
		case sold == most && least == most:
		case sold == most:
			found.doubtf("the stock in %s is correct only if no order expired or was cancelled; "+addStateColumn,
				reading.Store)
		case sold >= least && sold < most:
			found.doubtf("the stock in %s is correct only if orders for %s were cancelled; "+addStateColumn,
				reading.Store, plural(most-sold, "unit"))
		default:
			found.prove(Case{buyer: nobody, At: f.audit.At, Detail: fmt.Sprintf(
				"%s: %d left + %d sold = %d, expected %d",
				reading.Store, reading.Value, most, reading.Value+most, stock)})
		}
	}
	return found.result("units left plus units sold is not the initial stock in %s", plural(found.count, "store"))
}

// orStockAgainstReplies uses what is left without an orders probe: the units gone from a store must cover the wins,
// and the wins and the requests in doubt must cover the units gone. That can refute the invariant, but not prove it.
func (f *facts) orStockAgainstReplies(skip Result) Result {
	if f.audit.Orders != nil || !f.audit.Settled || f.lacksAny() || f.Roster.Anonymous && f.anyCancelAsked ||
		f.Run.Sale.AtPayment && f.Run.Sale.PaidElsewhere {
		return skip
	}
	mayRelease := map[int]bool{}
	for _, p := range f.promises {
		mayRelease[p.buyer] = mayRelease[p.buyer] || f.releasable(p) != never
	}
	var least, most int64
	for _, p := range f.promises {
		if !p.staysCancelled() {
			most += int64(p.quantity)
		}
		if !p.repeat && !mayRelease[p.buyer] {
			least += int64(p.quantity)
		}
	}
	for key, a := range f.attempts {
		most += int64(key.quantity * a.unused)
	}
	var found evidence
	for _, reading := range f.audit.Stock {
		if gone := f.stock - reading.Value; reading.Error == "" && (gone < least || gone > most) {
			found.prove(Case{buyer: nobody, At: f.audit.At, Detail: fmt.Sprintf(
				"%s: the stock fell by %s, but the replies show that %d to %d were sold",
				reading.Store, plural(gone, "unit"), least, most)})
		}
	}
	if found.count == 0 {
		return skip
	}
	return found.result("the stock contradicts the replies in %s", plural(found.count, "store"))
}
