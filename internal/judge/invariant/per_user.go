package invariant

import (
	"fmt"

	"seckillctl/internal/evidence/history"
	"seckillctl/scenarios"
)

// oneOrderPerUser: no buyer holds, or was promised, more live orders than per_user.
func oneOrderPerUser(f *facts) Result {
	if f.Run.Sale.PerUser == scenarios.NoLimit && limitsUnits(f) {
		return skipped("the sale limits the units of a buyer, and not the orders", "set sale.per_user if it limits both")
	}
	return f.limitPerUser(int64(f.Run.Sale.PerUser), "order", func(int) int64 { return 1 })
}

func limitsUnits(f *facts) bool { return f.Run.Sale.UnitsPerUser > 0 }

// unitsPerUser: no buyer holds, or was promised, more live units than units_per_user.
func unitsPerUser(f *facts) Result {
	return f.limitPerUser(int64(f.Run.Sale.UnitsPerUser), "unit", func(quantity int) int64 { return int64(quantity) })
}

// limitPerUser counts orders or units, as weigh says for an order of some quantity.
func (f *facts) limitPerUser(limit int64, counted string, weigh func(quantity int) int64) Result {
	var found evidence
	reported := map[int]bool{}

	wins := map[int][]*promise{}
	for _, p := range f.promises {
		wins[p.buyer] = append(wins[p.buyer], p)
	}
	weight := func(p *promise) int64 { return weigh(p.quantity) }
	for _, first := range f.promises {
		theirs := wins[first.buyer]
		if theirs[0] != first || len(theirs) == 1 && weight(first) <= limit {
			continue
		}
		overlap(theirs, f.surelyUntil, weight, limit, func(p *promise, bound int64) {
			if !reported[p.buyer] {
				reported[p.buyer] = true
				found.prove(p.asCase(fmt.Sprintf("this buyer was promised %s, but the limit is %d",
					plural(bound, counted), limit)))
			}
		})
		overlap(theirs, f.maybeUntil, weight, limit, func(p *promise, _ int64) {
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
		h.maybe += weigh(o.Quantity)
		if !f.mayBeReleased(o) {
			wasWithin := h.surely <= limit
			if h.surely += weigh(o.Quantity); wasWithin && h.surely > limit {
				c := f.orderCase(o, "this buyer has more than "+plural(limit, "live "+counted))
				if !reported[c.buyer] {
					found.prove(c)
				}
			}
		}
		if h.maybe > limit {
			found.doubtf("user %s has %s, but some may be cancelled; "+addStateColumn, o.Buyer, plural(h.maybe, counted))
		}
		holdings[holder] = h
	}
	return f.orRepliesAlone(found.result("%s got more than %s", plural(found.count, "buyer"), plural(limit, counted)))
}
