package measure

import (
	"cmp"
	"slices"
	"time"

	"seckillctl/internal/evidence/history"
)

// FollowUps counts payments, their links, or cancellations.
type FollowUps struct {
	Asked, Acknowledged, Unmatched, Errors int64 // requests

	// Orders are those that were asked about well before their payment deadline, and outside every fault's window.
	// Failed are those of them for which no request was acknowledged, and Refused those of these that got a clear no.
	Orders, Failed, Refused int64

	orders map[win]followedOrder
}

type followedOrder struct {
	firstAsked            time.Duration
	acknowledged, refused bool
	soldOut               bool
	twice, unknown        bool // it had two requests, and one may have succeeded unseen
	inGrace, inWindow     bool // of a fault
}

// spareTime is how much of the time to pay must be left for a request to count as early enough.
const spareTime = 500 * time.Millisecond

func (f *FollowUps) add(r *history.Request, windows faultWindows) {
	if f.Asked++; r.Outcome == history.Won {
		f.Acknowledged++
	} else if r.Cause == history.ReplyUnmatched {
		f.Unmatched++
	}
	if r.Outcome.IsError() {
		f.Errors++
	}
	if f.orders == nil {
		f.orders = map[win]followedOrder{}
	}
	key := win{r.Buyer, r.Order}
	order, known := f.orders[key]
	if !known || r.Sent < order.firstAsked {
		order.firstAsked = r.Sent
	}
	order.acknowledged = order.acknowledged || r.Outcome == history.Won
	order.inGrace, order.inWindow = order.inGrace || windows.coverInGrace(r), order.inWindow || windows.cover(r)
	order.refused = order.refused || !r.Outcome.MayHaveEffect() && !r.Outcome.IsError()
	order.soldOut = order.soldOut || r.Outcome == history.SoldOut
	order.twice, order.unknown = order.twice || r.Paired || r.Repeat, order.unknown || r.Outcome == history.Unknown
	f.orders[key] = order
}

// finish takes the time at which each winner first asked to buy, from which their time to pay may have run.
func (f *FollowUps) finish(bought map[win]time.Duration, sale history.Sale) {
	payWithin := sale.PayWithin
	var timely []followedOrder
	for key, order := range f.orders {
		if order.soldOut && sale.AtPayment {
			continue // most payments end so, and no-undersell judges whether that was true
		}
		if !order.inGrace && (payWithin == 0 || order.firstAsked+spareTime <= bought[key]+payWithin) {
			timely = append(timely, order)
		}
	}
	recovered := endWell(timely)
	for _, order := range timely {
		if !order.inWindow || !recovered {
			if f.Orders++; !order.acknowledged {
				f.Failed++
			}
			if !order.acknowledged && order.refused && (!order.twice || !order.unknown) {
				f.Refused++
			}
		}
	}
	f.orders = nil
}

// endWell reports that most of the last orders were acknowledged. Only then was a failure after a fault a passing one.
func endWell(orders []followedOrder) bool {
	const looked = 10
	slices.SortFunc(orders, func(a, b followedOrder) int { return cmp.Compare(a.firstAsked, b.firstAsked) })
	last := orders[max(len(orders)-looked, 0):]
	acknowledged := 0
	for _, order := range last {
		if order.acknowledged {
			acknowledged++
		}
	}
	return 2*acknowledged > len(last)
}
