package invariant

import (
	"fmt"

	"seckillctl/internal/evidence/history"
)

// oneOrderPerUser: no buyer holds, or was promised, more live orders than per_user.
func oneOrderPerUser(f *facts) Result {
	var found evidence
	limit := int64(f.Run.Sale.PerUser)
	reported := map[int]bool{}

	wins := map[int][]*promise{}
	for _, p := range f.promises {
		wins[p.buyer] = append(wins[p.buyer], p)
	}
	one := func(*promise) int64 { return 1 }
	for _, first := range f.promises {
		theirs := wins[first.buyer]
		if theirs[0] != first || int64(len(theirs)) <= limit {
			continue
		}
		overlap(theirs, f.surelyUntil, one, limit, func(p *promise, bound int64) {
			if !reported[p.buyer] {
				reported[p.buyer] = true
				found.prove(p.asCase(fmt.Sprintf("this buyer was promised %d orders, but the limit is %d",
					bound, limit)))
			}
		})
		overlap(theirs, f.maybeUntil, one, limit, func(p *promise, _ int64) {
			found.doubtf("buyer %s was told won %d times, but the replies may be about the same order, "+
				"or an order may have expired; "+captureAndAddState,
				f.Roster.Name(p.buyer), len(theirs))
		})
	}

	type holding struct{ surely, maybe int64 }
	holdings := map[string]holding{}
	for i := range f.orders {
		o := &f.orders[i]
		if o.State == history.Cancelled {
			continue
		}
		holder := o.Buyer
		if o.buyer != nobody {
			holder = f.Roster.Name(o.buyer) // however the row spells it
		}
		h := holdings[holder]
		h.maybe++
		if !f.mayBeReleased(o) {
			h.surely++
			if h.surely == limit+1 {
				c := f.orderCase(o, "this buyer has more than "+plural(limit, "live order"))
				if !reported[c.buyer] {
					found.prove(c)
				}
			}
		}
		if h.maybe > limit {
			found.doubtf("user %s has %d orders, but some may be cancelled; "+addStateColumn, o.Buyer, h.maybe)
		}
		holdings[holder] = h
	}
	return f.orRepliesAlone(found.result("%s got more than %s", plural(found.count, "buyer"), plural(limit, "order")))
}
