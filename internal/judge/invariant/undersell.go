package invariant

import (
	"fmt"
	"time"

	"seckillctl/internal/evidence/history"
)

// LastingRefusal is how long late buyers must be refused before it counts. A sold-out flag may trail a restock by less.
const LastingRefusal = 2 * time.Second

// noUndersell: while units remain and the sale is open, late buyers can buy them.
func noUndersell(b *facts) Result {
	if result, missing := b.needsOrders(); missing {
		return b.orRefusalsWithStockLeft(result, addOrdersProbe+" to have that checked")
	}
	if !b.audit.Settled || b.Late == nil {
		return unknown("the run did not get as far as the late buyers, or %s", stillMoving)
	}
	surelyLive, live := b.liveUnits()
	left := int64(b.Run.Sale.Stock) - live
	switch {
	case left <= 0 && surelyLive < int64(b.Run.Sale.Stock) && !b.mayBeClosed(b.Late.At):
		return unknown("units are left if any order expired or was cancelled; add a state column")
	case left <= 0 || b.Late.Units <= 0:
		return held("")
	case b.lacksAny():
		return unknown("the history is cut short, so late buyers' requests may be missing")
	}

	refused := b.sinceLastLateSale()
	var doorShut []history.Request
	for _, r := range refused {
		if (r.Final == history.SoldOut || r.Final == history.Closed || r.Final == history.Rejected) && b.surelyOpen(r.Sent, r.Answered) {
			doorShut = append(doorShut, r)
		}
	}
	switch {
	case len(doorShut) > 0 && doorShut[len(doorShut)-1].Sent-doorShut[0].Sent >= LastingRefusal:
		first, last := doorShut[0], doorShut[len(doorShut)-1]
		found := evidence{count: left, cases: []Case{{buyer: last.Buyer, At: last.Answered, Detail: fmt.Sprintf(
			"late buyers were still told %s after %s", last.Final, (last.Sent - first.Sent).Round(100*time.Millisecond))}}}
		return found.result("%s left that nobody can buy", plural(left, "unit"))
	case len(refused) == 0 && len(b.late) > 0:
		return held(fmt.Sprintf("late buyers kept buying (their cap is %d); %s left", b.Late.Cap, plural(left, "unit")))
	case len(b.late) == 0 && b.mayBeClosed(b.Late.At) || len(refused) > 0 && b.mayBeClosed(refused[len(refused)-1].Answered):
		if b.Merge != nil && !b.mayBeClosed(b.Merge.Ended) {
			return unknown("%s left, and the sale closed between the shards' end and the merge; merge sooner, or close later", plural(left, "unit"))
		}
		return b.orRefusalsWithStockLeft(skipped("the sale had closed", "remove sale.closes, or lower --stock"),
			"remove sale.closes to have late buyers check that")
	case len(refused) == 0:
		return unknown("%s left, and no late buyer was there to ask", plural(left, "unit"))
	}
	return unknown("%s left, and the late buyers ended on %s", plural(left, "unit"), refused[len(refused)-1].Final)
}

// sinceLastLateSale returns the late requests after the last one that bought a unit.
func (b *facts) sinceLastLateSale() []history.Request {
	bought := map[int]bool{}
	var unexplained int64 // with anonymous buyers, only a rise in live units shows that an attempt bought
	if _, live := b.liveUnits(); b.Roster.Anonymous {
		unexplained = live - (int64(b.Run.Sale.Stock) - b.Late.Units)
	}
	for _, o := range b.orders {
		if o.attempt != nil && !o.guessed {
			bought[o.attempt.buyer] = true
		}
	}
	from := 0
	for i, r := range b.late {
		if r.Final == history.Won || r.Final.MayHaveEffect() && (bought[r.Buyer] || unexplained > 0) {
			from, unexplained = i+1, unexplained-1
		}
	}
	return b.late[from:]
}

// orRefusalsWithStockLeft stands in for the late buyers where none came: the stock never ran out, and buyers went
// without. That may be a guard at work, so it proves nothing, but it must not pass.
func (b *facts) orRefusalsWithStockLeft(skip Result, advice string) Result {
	refused, people := b.demand.refusedPeople()
	switch {
	case skip.Status != Skipped || b.demand.stockLastsUntil != never:
	case b.demand.soldOut > 0:
		return unknown("buyers were told sold_out, and the stock of %d never ran out; %s", b.Run.Sale.Stock, advice)
	case 2*refused > people:
		return unknown("%d of %d buyers were only told rejected, closed or throttled, and the stock of %d never ran out; %s",
			refused, people, b.Run.Sale.Stock, advice)
	}
	return skip
}
