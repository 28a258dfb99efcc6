package invariant

import (
	"fmt"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/judge/phrase"
)

// noOversell: live units do not exceed the stock, and neither do the units promised at any one time.
func noOversell(f *facts) Result {
	var found evidence
	stock := f.stock
	units := func(p *promise) int64 { return int64(p.quantity) }
	promised := overlap(f.promises, f.onAnyClock(f.surelyUntil), units, stock, func(p *promise, bound int64) {
		found.prove(p.asCase(fmt.Sprintf("this win raised the total of promised units to %s, but the stock is %s",
			phrase.Comma(bound), phrase.Comma(stock))))
	})
	overlap(f.promises, f.onAnyClock(f.maybeUntil), units, stock, func(*promise, int64) {
		found.doubtf("more than %d units were promised, unless some wins were about the same order or had expired; "+
			captureAndAddState, stock)
	})

	live, mostLive := f.liveUnits()
	if mostLive > stock {
		found.doubtf("the orders are for %d units and the stock is %d, but some orders may be cancelled; "+
			addStateColumn, mostLive, stock)
	}
	if live > stock && found.count == 0 {
		f.showSurplus(&found, live-stock)
	}
	found.count = max(promised-stock, live-stock, 0)
	if !f.audit.Orders.Readable() {
		return f.orRepliesAlone(found.result("%s units were promised to buyers, but the stock is %s",
			phrase.Comma(promised), phrase.Comma(stock)))
	}
	return found.result("%s units were promised to buyers and %s are in live orders, but the stock is %s",
		phrase.Comma(promised), phrase.Comma(live), phrase.Comma(stock))
}

// showSurplus picks cases for an oversell that only the ledger shows: the orders that nobody was promised.
func (f *facts) showSurplus(found *evidence, surplus int64) {
	for i := range f.orders {
		o := &f.orders[i]
		if o.State != history.Cancelled && (o.promise == nil || o.promise.quantity != o.Quantity || o.promise.repeat) {
			found.prove(f.orderCase(o,
				fmt.Sprintf("no reply promised this order, and the orders exceed the stock by %s",
					plural(surplus, "unit"))))
		}
	}
}
