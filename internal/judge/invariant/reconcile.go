package invariant

import "fmt"

// countsReconcile: in every store, remaining + live units = initial stock.
func countsReconcile(b *facts) Result {
	if len(b.audit.Stock) == 0 {
		return skipped("the target has no stock probe", addStockProbe)
	}
	if result, missing := b.needsOrders(); missing {
		return b.orStockAgainstReplies(result)
	}
	if !b.audit.Settled {
		return unknown(stillMoving)
	}
	var found evidence
	stock := int64(b.Run.Sale.Stock)
	least, most := b.liveUnits()
	for _, reading := range b.audit.Stock {
		switch sold := stock - reading.Value; {
		case reading.Error != "":
			found.doubtf("%s could not be read: %s", reading.Store, reading.Error)
		case sold == most && least == most:
		case sold == most:
			found.doubtf("%s adds up only if no order expired or was cancelled; add a state column", reading.Store)
		case sold >= least && sold < most:
			found.doubtf("%s adds up only if %s were cancelled; add a state column", reading.Store, plural(most-sold, "unit"))
		default:
			found.prove(Case{buyer: nobody, At: b.audit.At, Detail: fmt.Sprintf(
				"%s: %d left + %d sold = %d, expected %d", reading.Store, reading.Value, most, reading.Value+most, stock)})
		}
	}
	return found.result("the stock does not add up in %s", plural(found.count, "store"))
}

// orStockAgainstReplies uses what is left without an orders probe: the units gone from a store must cover the wins,
// and the wins and the requests in doubt must cover the units gone. That can refute the invariant, but not prove it.
func (b *facts) orStockAgainstReplies(skip Result) Result {
	if b.audit.Orders != nil || !b.audit.Settled || b.lacksAny() || b.Roster.Anonymous && b.anyCancelAsked {
		return skip
	}
	mayRelease := map[int]bool{}
	for _, p := range b.promises {
		mayRelease[p.buyer] = mayRelease[p.buyer] || b.releasable(p) != never
	}
	var least, most int64
	for _, p := range b.promises {
		if !p.staysCancelled() {
			most += int64(p.quantity)
		}
		if !p.repeat && !mayRelease[p.buyer] {
			least += int64(p.quantity)
		}
	}
	for key, a := range b.attempts {
		most += int64(key.quantity * a.unused)
	}
	var found evidence
	for _, reading := range b.audit.Stock {
		if gone := int64(b.Run.Sale.Stock) - reading.Value; reading.Error == "" && (gone < least || gone > most) {
			found.prove(Case{buyer: nobody, At: b.audit.At, Detail: fmt.Sprintf(
				"%s: %s gone, and the replies allow for %d to %d", reading.Store, plural(gone, "unit"), least, most)})
		}
	}
	if found.count == 0 {
		return skip
	}
	return found.result("the stock contradicts the replies in %s", plural(found.count, "store"))
}
