package invariant

import (
	"fmt"

	"seckillctl/internal/evidence/history"
)

// oneOrderPerUser: no buyer holds, or was promised, more live orders than per_user.
func oneOrderPerUser(b *facts) Result {
	var found evidence
	limit := int64(b.Run.Sale.PerUser)
	accused := map[int]bool{}

	wins := map[int][]*promise{}
	for _, p := range b.promises {
		wins[p.buyer] = append(wins[p.buyer], p)
	}
	one := func(*promise) int64 { return 1 }
	for _, first := range b.promises {
		theirs := wins[first.buyer]
		if theirs[0] != first || int64(len(theirs)) <= limit {
			continue
		}
		overlap(theirs, b.surelyUntil, one, limit, func(p *promise, bound int64) {
			if !accused[p.buyer] {
				accused[p.buyer] = true
				found.prove(p.asCase(fmt.Sprintf("was promised %d orders; the limit is %d", bound, limit)))
			}
		})
		overlap(theirs, b.maybeUntil, one, limit, func(p *promise, _ int64) {
			found.doubtf("buyer %s was told won %d times, which may be repeats or follow an expiry; capture the order id and audit the state",
				b.Roster.Name(p.buyer), len(theirs))
		})
	}

	type holding struct{ surely, maybe int64 }
	holdings := map[string]holding{}
	for i := range b.orders {
		o := &b.orders[i]
		if o.State == history.Cancelled {
			continue
		}
		holder := o.Buyer
		if o.buyer != nobody {
			holder = b.Roster.Name(o.buyer) // however the row spells it
		}
		h := holdings[holder]
		h.maybe++
		if !b.mayBeReleased(o) {
			h.surely++
			if h.surely == limit+1 {
				if c := b.orderCase(o, fmt.Sprintf("holds more than %s", plural(limit, "live order"))); !accused[c.buyer] {
					found.prove(c)
				}
			}
		}
		if h.maybe > limit {
			found.doubtf("user %s has %d orders, of which some may be cancelled; add a state column", o.Buyer, h.maybe)
		}
		holdings[holder] = h
	}
	return b.orRepliesAlone(found.result("%s got more than %s", plural(found.count, "buyer"), plural(limit, "order")))
}
