package invariant

import (
	"fmt"

	"seckillctl/internal/evidence/history"
)

// noOversell: live units do not exceed the stock, and neither do the units promised at any one time.
func noOversell(b *facts) Result {
	var found evidence
	stock := int64(b.Run.Sale.Stock)
	units := func(p *promise) int64 { return int64(p.quantity) }
	promised := overlap(b.promises, b.onAnyClock(b.surelyUntil), units, stock, func(p *promise, bound int64) {
		found.prove(p.asCase(fmt.Sprintf("this win made it %d units promised, of %d", bound, stock)))
	})
	overlap(b.promises, b.onAnyClock(b.maybeUntil), units, stock, func(*promise, int64) {
		found.doubtf("more than %d units were promised, unless some wins were repeats or had expired; capture the order id and audit the state", stock)
	})

	live, mostLive := b.liveUnits()
	if mostLive > stock {
		found.doubtf("the orders hold %d units of %d, unless some were cancelled; add a state column", mostLive, stock)
	}
	if live > stock && found.count == 0 {
		b.showSurplus(&found, live-stock)
	}
	found.count = max(promised-stock, live-stock, 0)
	if !b.audit.Orders.Readable() {
		return b.orRepliesAlone(found.result("%d units promised, of a stock of %d", promised, stock))
	}
	return found.result("%d units promised and %d in live orders, of a stock of %d", promised, live, stock)
}

// showSurplus picks cases for an oversell that only the ledger shows: the orders that nobody was promised.
func (b *facts) showSurplus(found *evidence, surplus int64) {
	for i := range b.orders {
		o := &b.orders[i]
		if o.State != history.Cancelled && (o.promise == nil || o.promise.quantity != o.Quantity || o.promise.repeat) {
			found.prove(b.orderCase(o, fmt.Sprintf("stored beyond what was promised, with the ledger %s over the stock", plural(surplus, "unit"))))
		}
	}
}
