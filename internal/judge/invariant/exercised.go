package invariant

import (
	"fmt"
	"slices"
	"time"
)

// Each function here is for an invariant that was judged and not violated. If the run gave the service no chance to
// break it, the function names the setting that would. Otherwise it returns "".

func unlessStockContested(f *facts) string {
	if slices.ContainsFunc(f.items, func(item *facts) bool {
		d := &item.demand
		return d.units > item.stock && (d.soldOut > 0 || item.stockLastsUntil(0) <= f.loadEnd())
	}) {
		return ""
	}
	if offersChoice(f) {
		return "the buyers did not compete for the last units; put fewer on sale, or raise crowd.users and the load"
	}
	return "the buyers did not compete for the last units; lower --stock, or raise crowd.users and the load"
}

func (f *facts) loadEnd() time.Duration {
	if f.Generator == nil {
		return f.end
	}
	return f.Generator.Ended
}

func unlessLimitReached(f *facts) string {
	perUser := f.Run.Sale.PerUser
	if f.triedForMoreThan(perUser) {
		return ""
	}
	return fmt.Sprintf("no winner tried to buy again while stock was left; set crowd.clicks to %d or more", perUser+1)
}

// triedForMoreThan reports that the limit for one buyer had to refuse somebody.
func (f *facts) triedForMoreThan(orders int) bool {
	return slices.ContainsFunc(f.demand.buyers, func(buyer buyerDemand) bool {
		// Below the limit, "duplicate" comes from a guard against double clicks.
		return buyer.limited && (orders == 1 || int(buyer.wins) >= orders) || buyer.accepted && int(buyer.clicks) > orders
	})
}

// unlessUnitsReached wants a second order, since one order that is too large is easy to refuse.
func unlessUnitsReached(f *facts) string {
	for _, p := range f.promises {
		if p.buyer >= len(f.demand.buyers) {
			continue
		}
		if buyer := f.demand.buyers[p.buyer]; buyer.limited || int(buyer.clicks)*p.quantity > f.Run.Sale.UnitsPerUser {
			return ""
		}
	}
	return fmt.Sprintf("no winner asked for more than %d units in all while stock was left; "+
		"raise crowd.clicks or crowd.quantity", f.Run.Sale.UnitsPerUser)
}

func unlessSeatContested(f *facts) string {
	if f.Run.Sale.Seats() == nil {
		return unlessSeveralSold(f)
	}
	if f.demand.soldOut > 0 {
		return ""
	}
	return "no buyer was refused a seat; list fewer seats, or raise crowd.users and the load"
}

func unlessResendAccepted(f *facts) string {
	for _, buys := range f.resends {
		if len(buys) > 0 {
			return ""
		}
	}
	return "no buy that was sent twice was accepted; raise crowd.resends"
}

func unlessPaidTwice(f *facts) string {
	if f.payReplies.repeats > 0 {
		return ""
	}
	return "no payment was sent twice; set crowd.pays and crowd.pays_twice"
}

func unlessSomebodyWon(f *facts) string {
	if len(f.promises) > 0 {
		return ""
	}
	return "no buyer was told won; if the service answers queued, add a poll step to the target file"
}

func unlessSomethingSold(f *facts) string {
	if len(f.promises) > 0 || len(f.orders) > 0 {
		return ""
	}
	return "nothing was sold; check the rules in buy.outcomes with `seckillctl doctor`"
}

func unlessSeveralSold(f *facts) string {
	if len(f.promises) > 1 || len(f.orders) > 1 {
		return ""
	}
	return "fewer than two orders were placed; raise --stock"
}

func unlessPaid(f *facts) string {
	if len(f.payers) > 0 {
		return ""
	}
	return "no buyer paid; set crowd.pays"
}

func unlessCancelled(f *facts) string {
	if f.anyCancelAsked || len(f.audit.CancelledBy) > 0 {
		return ""
	}
	return "no buyer cancelled; set crowd.cancels"
}

func unlessWindowTried(f *facts) string {
	switch {
	case f.Clock.Opens != nil && !f.triedEarly:
		return "no buyer was told closed before the sale opened; start the load earlier than sale.opens"
	case f.Clock.Closes != nil && !f.triedLate:
		return "no buyer was told closed after the sale closed; " +
			"make the load and the stock last longer than sale.closes"
	}
	return ""
}
