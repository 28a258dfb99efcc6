package invariant

import (
	"fmt"
	"slices"
	"strings"

	"seckillctl/internal/evidence/history"
)

// noLostOrder: every win has its order, with the same buyer, quantity and id, and not cancelled without a reason.
func noLostOrder(b *facts) Result {
	if result, missing := b.needsOrders(); missing {
		return result
	}
	var found evidence
	stateless := !b.audit.Orders.HasState && !slices.ContainsFunc(b.orders, func(o order) bool { return o.State != "" })
	keepsCancelled := slices.ContainsFunc(b.orders, func(o order) bool { return o.State == history.Cancelled })
	if o := b.foreignID; o != nil {
		found.doubtf("no order id in the replies is in the orders: buyer %s was told %q, and the store has %q; "+
			"have the capture and the orders probe read the same id", b.Roster.Name(o.promise.buyer), o.promise.id, o.ID)
	}
	for _, p := range b.promises {
		switch o := p.order; {
		case o == nil && p.cancelled:
			// The target knew the order when it took it back. Some delete the row then.
		case o == nil && !b.audit.Settled:
			found.doubtf(stillMoving)
		case o == nil && p.repeat:
			found.doubtf("buyer %s was told won again and has no further order, which may be a repeat; capture the order id", b.Roster.Name(p.buyer))
		case o == nil && stateless && b.releasable(p) != never:
			found.doubtf("the order of buyer %s is missing, but may have expired or been cancelled; add a state column", b.Roster.Name(p.buyer))
		case o == nil && p.cancelAsked && !keepsCancelled:
			found.doubtf("the order of buyer %s is missing, but a cancellation that got no answer may have deleted it", b.Roster.Name(p.buyer))
		case o == nil && b.Roster.Anonymous && p.id == "":
			found.prove(Case{buyer: nobody, At: p.told, Detail: "more buyers were told won than there are orders"})
		case o == nil:
			found.prove(p.asCase("was told won and has no order"))
		case o.guessed:
			found.doubtf("the wins and orders agree in number, but cannot be tied together; capture the order id, or %s", nameBuyers)
		case o.Quantity != p.quantity:
			found.prove(p.asCase(fmt.Sprintf("won %s and the order holds %d", plural(p.quantity, "unit"), o.Quantity)))
		case o.State != history.Cancelled || b.releasable(p) != never:
		case b.perhapsReleasable(p) != never || b.foreignID != nil && b.anyCancelAsked:
			found.doubtf("buyer %s was told won several times, and it is unclear which order could be cancelled; capture the order id", b.Roster.Name(p.buyer))
		default:
			found.prove(p.asCase("was told won, and the order was cancelled unasked before its time or after its payment"))
		}
	}
	if b.Roster.Anonymous && b.Roster.Columns != nil && len(b.orders) > 0 {
		found.doubtf("the orders name their buyers, and the run cannot tell whose they are; "+
			"set users.id to the column of the users file that holds the user id (it has %s)", strings.Join(b.Roster.Columns, ", "))
	}
	return found.result("%s not honoured by an order", plural(found.count, "win"))
}

const nameBuyers = "add the user ids to the users file and name their column with users.id"

// caveats are what a pass does not cover although the evidence for it seems to be there.
func (b *facts) caveats() []string {
	if b.Roster.Anonymous && len(b.orders) > 0 {
		return []string{"whether each order is stored under the right buyer was not checked; " + nameBuyers}
	}
	return nil
}
