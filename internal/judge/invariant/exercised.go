package invariant

import (
	"fmt"
	"slices"
	"time"
)

// Each function here is for an invariant that was judged and not violated. If the run gave the service no chance to
// break it, the function names the setting that would. Otherwise it returns "".

func unlessStockContested(f *facts) string {
	d := &f.demand
	if d.units > int64(f.Run.Sale.Stock) && (d.soldOut > 0 || f.stockLastsUntil(0) <= f.loadEnd()) {
		return ""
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
	triedAgain := func(buyer buyerDemand) bool { return buyer.accepted && int(buyer.clicks) > perUser }
	if f.demand.duplicates > 0 || slices.ContainsFunc(f.demand.buyers, triedAgain) {
		return ""
	}
	return fmt.Sprintf("no winner tried to buy again while stock was left; set crowd.clicks to %d or more", perUser+1)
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
