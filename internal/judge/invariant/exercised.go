package invariant

import (
	"fmt"
	"slices"
	"time"
)

// Each function here is for an invariant that was judged and not violated. If the run gave the service no chance to
// break it, the function names the setting that would. Otherwise it returns "".

func unlessStockContested(b *facts) string {
	d := &b.demand
	if d.units > int64(b.Run.Sale.Stock) && (d.soldOut > 0 || d.stockLastsUntil <= b.loadEnd()) {
		return ""
	}
	return "the buyers did not compete for the last units; lower --stock, or raise crowd.users and the load"
}

func (b *facts) loadEnd() time.Duration {
	if b.Generator == nil {
		return b.end
	}
	return b.Generator.Ended
}

func unlessLimitReached(b *facts) string {
	perUser := b.Run.Sale.PerUser
	if b.demand.duplicates > 0 ||
		slices.ContainsFunc(b.demand.buyers, func(buyer buyerDemand) bool { return buyer.accepted && int(buyer.clicks) > perUser }) {
		return ""
	}
	return fmt.Sprintf("no winner asked again while stock was left; set crowd.clicks to %d or more", perUser+1)
}

func unlessSomebodyWon(b *facts) string {
	if len(b.promises) > 0 {
		return ""
	}
	return "no buyer was told won; if the service answers queued, give the target file a poll step"
}

func unlessSomethingSold(b *facts) string {
	if len(b.promises) > 0 || len(b.orders) > 0 {
		return ""
	}
	return "nothing was sold; check the rules in buy.outcomes with `seckillctl doctor`"
}

func unlessSeveralSold(b *facts) string {
	if len(b.promises) > 1 || len(b.orders) > 1 {
		return ""
	}
	return "fewer than two orders were placed; raise --stock"
}

func unlessPaid(b *facts) string {
	if len(b.payers) > 0 {
		return ""
	}
	return "no buyer paid; set crowd.pays"
}

func unlessCancelled(b *facts) string {
	if b.anyCancelAsked || len(b.audit.CancelledBy) > 0 {
		return ""
	}
	return "no buyer cancelled; set crowd.cancels"
}

func unlessWindowTried(b *facts) string {
	switch {
	case b.Clock.Opens != nil && !b.triedEarly:
		return "no buyer was told closed before the opening; start the load earlier than sale.opens"
	case b.Clock.Closes != nil && !b.triedLate:
		return "no buyer was told closed after the close; let the load and the stock outlast sale.closes"
	}
	return ""
}
