package check

import "fmt"

// countsReconcile: in every store, remaining + live units = initial stock.
func countsReconcile(b *books) Result {
	if len(b.audit.Stock) == 0 {
		return skipped("the target has no stock probe")
	}
	if result, missing := b.needsOrders(); missing {
		return result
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
