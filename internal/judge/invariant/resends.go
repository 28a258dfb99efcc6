package invariant

import (
	"fmt"
	"maps"
	"slices"

	"seckillctl/internal/evidence/history"
)

// resends has the buyers who sent each buy twice, with the numbers of those buys that may have made an order.
type resends map[int][]int64

func (s resends) add(r *history.Request) {
	switch {
	case !r.Paired:
	case r.Final.MayHaveEffect() && !slices.Contains(s[r.Buyer], r.Seq):
		s[r.Buyer] = append(s[r.Buyer], r.Seq)
	case len(s) == 0:
		s[r.Buyer] = nil // shows that there were resends, without a key for every buyer who was refused
	}
}

func hasResends(f *facts) bool { return len(f.resends) > 0 }

// oneOrderPerRequest: a buy that is sent twice makes at most one order.
func oneOrderPerRequest(f *facts) Result {
	var found evidence
	reported := map[int]bool{}
	told := map[int64]*promise{} // by the number of the buy
	for _, p := range f.promises {
		switch first := told[p.seq]; {
		case p.id == "":
		case first == nil:
			told[p.seq] = p
		case first.buyer == p.buyer && plainID(first.id) != plainID(p.id) && !reported[p.buyer]:
			reported[p.buyer] = true
			found.prove(p.asCase("this buy was sent twice, and its other reply named the order " + first.id))
		}
	}
	rows := f.ordersOfBuyers()
	for _, buyer := range slices.Sorted(maps.Keys(f.resends)) {
		switch buys := len(f.resends[buyer]); {
		case buys == 0 || rows[buyer] <= buys || reported[buyer]:
		case f.lacks(buyer):
			found.doubtf("%s", f.whyLacking())
		default:
			found.prove(Case{buyer: buyer, At: f.audit.At, Detail: fmt.Sprintf(
				"this buyer has %d orders from %s, because each buy was sent twice", rows[buyer], plural(buys, "buy"))})
		}
	}
	if len(told) == 0 && f.audit.Orders == nil {
		return skippedWithoutIDs
	}
	return f.orRepliesAlone(found.result("%s got two orders from one buy", plural(found.count, "buyer")))
}
