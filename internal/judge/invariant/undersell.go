package invariant

import (
	"fmt"
	"slices"
	"time"

	"seckillctl/internal/evidence/history"
)

// LastingRefusal is how long late buyers must be refused before it counts. A sold-out flag may trail a restock by less.
const LastingRefusal = 2 * time.Second

// noUndersell: while units remain and the sale is open, late buyers can buy them.
func noUndersell(f *facts) Result {
	result := f.doubtPaymentRefusals(f.judgeLateBuyers())
	if result.Status != Held {
		return result
	}
	// A service may serve the late buyers, who come one by one, and still turn a crowd away with a false answer.
	misinformed, people := f.demand.countPeople(buyerDemand.wasMisinformed)
	if 10*misinformed > people && f.stockLastsUntil(f.fewHeld()) > f.loadEnd() {
		return unknown("%d of %d buyers got no order and were told sold_out or duplicate, but units were left until "+
			"the load ended; if that reply means \"try again\", make its outcome throttled", misinformed, people)
	}
	if seat, found := f.refusedFreeSeat(); found && f.lateUnits > 0 {
		return unknown("seat %s is free and a buyer was told sold_out for it, but no late buyer was left to ask again; "+
			"add users and raise users.late", seat)
	}
	return result
}

// refusedFreeSeat finds a seat that looks blocked: the load was refused it, and no buy can ever have held it.
func (f *facts) refusedFreeSeat() (seat string, found bool) {
	for _, free := range f.Run.Sale.FreeSeats(f.audit.Orders) {
		if f.choices.refused[free] && !f.choices.held[free] {
			return f.Run.Sale.Seats()[free], true
		}
	}
	return "", false
}

func (f *facts) judgeLateBuyers() Result {
	if result, missing := f.needsOrders(); missing {
		return f.orRefusalsWithStockLeft(result, addOrdersProbe+" to check for an undersell")
	}
	if !f.audit.Settled || f.Late == nil {
		return unknown("the run ended before the late buyers were sent, or %s", stillChanging)
	}
	surelyLive, live := f.liveUnits()
	left := f.stock - live
	switch {
	case left <= 0 && surelyLive < f.stock && !f.mayBeClosed(f.Late.At):
		return unknown("units are left if any order expired or was cancelled; " + addStateColumn)
	case left <= 0 || f.lateUnits <= 0:
		return held("")
	case f.lacksAny():
		return unknown("the history is incomplete, so requests of late buyers may be missing")
	}

	refused := f.sinceLastLateSale()
	var finalRefusals []history.Request
	seats, freeSeats := f.Run.Sale.Seats(), f.Run.Sale.FreeSeats(f.audit.Orders)
	for _, r := range refused {
		if (r.Final == history.SoldOut || r.Final == history.Closed || r.Final == history.Rejected) &&
			f.surelyOpen(r.Sent, r.Answered) && (seats == nil || slices.Contains(freeSeats, r.Choice)) {
			finalRefusals = append(finalRefusals, r)
		}
	}
	switch {
	case len(finalRefusals) > 0 && finalRefusals[len(finalRefusals)-1].Sent-finalRefusals[0].Sent >= LastingRefusal:
		first, last := finalRefusals[0], finalRefusals[len(finalRefusals)-1]
		found := evidence{count: left, cases: []Case{{buyer: last.Buyer, At: last.Answered, Detail: fmt.Sprintf(
			"late buyers were still told %s after %s",
			last.Final, (last.Sent - first.Sent).Round(100*time.Millisecond))}}}
		if seats != nil {
			found.count = 1 // the late buyers stop at this seat, so they have not tried the others
			return found.result("no order holds seat %s, but nobody can buy it", seats[last.Choice])
		}
		return found.result("the sale has %s left that nobody can buy", plural(left, "unit"))
	case len(refused) == 0 && len(f.late) > 0:
		return held(fmt.Sprintf("the late buyers (at most %d) could still buy; the sale has %s left",
			f.Late.Cap, plural(left, "unit")))
	case len(f.late) == 0 && f.mayBeClosed(f.Late.At) ||
		len(refused) > 0 && f.mayBeClosed(refused[len(refused)-1].Answered):
		if f.Merge != nil && !f.mayBeClosed(f.Merge.Ended) {
			return unknown("the sale has %s left, but it closed after the shards ended and before the merge; "+
				"merge sooner, or set a later sale.closes", plural(left, "unit"))
		}
		return f.orRefusalsWithStockLeft(skipped("the sale had closed", "remove sale.closes, or lower --stock"),
			"remove sale.closes so that late buyers can check for an undersell")
	case len(refused) == 0 && f.item != "":
		return unknown("the sale has %s left, but no late buyer tried to buy; "+
			"if no other item was refused, add users and raise users.late", plural(left, "unit"))
	case len(refused) == 0:
		return unknown("the sale has %s left, but no late buyer tried to buy", plural(left, "unit"))
	}
	return unknown("the sale has %s left, and the outcome for the last late buyer was %s",
		plural(left, "unit"), refused[len(refused)-1].Final)
}

// sinceLastLateSale returns the late requests after the last one that bought a unit.
func (f *facts) sinceLastLateSale() []history.Request {
	bought := map[int]bool{}
	var unexplained int64 // with anonymous buyers, only a rise in live units shows that an attempt bought
	if _, live := f.liveUnits(); f.Roster.Anonymous {
		unexplained = live - (f.stock - f.lateUnits)
	}
	for _, o := range f.orders {
		if o.attempt != nil && !o.guessed {
			bought[o.attempt.buyer] = true
		}
	}
	from := 0
	for i, r := range f.late {
		if r.Final == history.Won || r.Final.MayHaveEffect() && (bought[r.Buyer] || unexplained > 0) {
			from, unexplained = i+1, unexplained-1
		}
	}
	return f.late[from:]
}

// orRefusalsWithStockLeft is for a run without late buyers, in which the stock never ran out and buyers got
// nothing. A defence against bots may be the cause, so it proves nothing, but it must not pass.
func (f *facts) orRefusalsWithStockLeft(skip Result, advice string) Result {
	refused, people := f.demand.countPeople(buyerDemand.wasRefused)
	switch {
	case skip.Status != Skipped || f.stockLastsUntil(0) != never:
	case slices.ContainsFunc(f.demand.buyers, func(buyer buyerDemand) bool { return buyer.soldOut }):
		return unknown("buyers were told sold_out, but the stock of %d never ran out; %s", f.stock, advice)
	case 2*refused > people:
		return unknown("%d of %d buyers were only told rejected, closed, throttled or duplicate, "+
			"but the stock of %d never ran out; %s",
			refused, people, f.stock, advice)
	}
	return skip
}
