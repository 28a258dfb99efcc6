package invariant

import (
	"fmt"
	"maps"

	"seckillctl/internal/evidence/history"
)

// uniqueOrderID: no order id is told to two buyers, or held by two live orders.
func uniqueOrderID(b *facts) Result {
	var found evidence
	shared := map[string]bool{}
	prove := func(c Case) {
		shared[c.Order] = true
		found.prove(c)
	}
	told := map[string]*promise{}
	for _, p := range b.promises {
		switch first := told[p.id]; {
		case p.id == "":
		case first == nil:
			told[p.id] = p
		case b.Roster.Anonymous:
			found.doubtf("%s and %s of the users file were told the same order id, which is right only if they are one user; %s",
				b.Roster.Name(first.buyer), b.Roster.Name(p.buyer), nameBuyers)
		default:
			prove(p.asCase(fmt.Sprintf("was told the order id that buyer %s was told", b.Roster.Name(first.buyer))))
		}
	}
	toldTwice := maps.Clone(shared)
	live := make(map[string]*order, len(b.orders))
	for i := range b.orders {
		switch o, first := &b.orders[i], live[b.orders[i].ID]; {
		case o.ID == "" || o.State == history.Cancelled || toldTwice[o.ID]:
		case first == nil:
			live[o.ID] = o
		case b.mayBeReleased(o) || b.mayBeReleased(first):
			found.doubtf("two orders have the id %s, of which one may be cancelled; add a state column", o.ID)
		default:
			prove(b.orderCase(o, fmt.Sprintf("a live order of user %s has the same id", first.Buyer)))
		}
	}
	if len(told) == 0 && b.audit.Orders == nil {
		return skipped("no reply gave an order id, and the target has no orders probe", "capture the order id, or "+addOrdersProbe)
	}
	return b.orRepliesAlone(found.result("%s got an id that another has (%s in all)", plural(found.count, "order"), plural(len(shared), "id")))
}
