package invariant

import (
	"fmt"
	"maps"

	"seckillctl/internal/evidence/history"
)

var skippedWithoutIDs = skipped("no reply gave an order id, and the target has no orders probe",
	"capture the order id, or "+addOrdersProbe)

// uniqueOrderID: no order id is told to two buyers, or held by two live orders.
func uniqueOrderID(f *facts) Result {
	var found evidence
	shared := map[string]bool{}
	prove := func(c Case) {
		shared[c.Order] = true
		found.prove(c)
	}
	told := map[string]*promise{}
	for _, p := range f.promises {
		switch first := told[p.id]; {
		case p.id == "":
		case first == nil:
			told[p.id] = p
		case f.Roster.Anonymous:
			found.doubtf("%s and %s of the users file were told the same order id, "+
				"which is correct only if they are the same user; %s",
				f.Roster.Name(first.buyer), f.Roster.Name(p.buyer), nameBuyers)
		default:
			prove(p.asCase(fmt.Sprintf("this buyer was told the same order id as buyer %s",
				f.Roster.Name(first.buyer))))
		}
	}
	toldTwice := maps.Clone(shared)
	live := make(map[string]*order, len(f.orders))
	for i := range f.orders {
		switch o, first := &f.orders[i], live[f.orders[i].ID]; {
		case o.ID == "" || o.State == history.Cancelled || toldTwice[o.ID]:
		case first == nil:
			live[o.ID] = o
		case f.mayBeReleased(o) || f.mayBeReleased(first):
			found.doubtf("two orders have the id %s, but one of them may be cancelled; "+addStateColumn, o.ID)
		default:
			prove(f.orderCase(o, fmt.Sprintf("a live order of user %s has the same id", first.Buyer)))
		}
	}
	if len(told) == 0 && f.audit.Orders == nil {
		return skippedWithoutIDs
	}
	return f.orRepliesAlone(found.result("%s got the same id as another order (%s in total)",
		plural(found.count, "order"), plural(len(shared), "id")))
}
