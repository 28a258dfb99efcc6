package invariant

import (
	"fmt"
	"slices"
	"strings"

	"seckillctl/internal/evidence/history"
)

// noLostOrder: every win has its order, with the same buyer, quantity and id, and not cancelled without a reason.
func noLostOrder(f *facts) Result {
	if result, missing := f.needsOrders(); missing {
		return result
	}
	var found evidence
	stateless := !f.audit.Orders.HasState && !slices.ContainsFunc(f.orders, func(o order) bool { return o.State != "" })
	keepsCancelled := slices.ContainsFunc(f.orders, func(o order) bool { return o.State == history.Cancelled })
	if o := f.foreignID; o != nil {
		found.doubtf("no order id from the replies is among the stored orders: "+
			"buyer %s was told %q, but the store has %q; "+
			"make the capture and the orders probe read the same id", f.Roster.Name(o.promise.buyer), o.promise.id,
			o.ID)
	}
	for _, p := range f.promises {
		switch o := p.order; {
		case o == nil && p.cancelled:
			// The target knew the order when it took it back. Some delete the row then.
		case o == nil && !f.audit.Settled:
			found.doubtf(stillChanging)
		case o == nil && p.repeat:
			found.doubtf("buyer %s was told won again but has no further order, "+
				"so both replies may be about the same order; "+captureOrderID, f.Roster.Name(p.buyer))
		case o == nil && stateless && f.releasable(p) != never:
			found.doubtf("the order of buyer %s is missing, but it may have expired or been cancelled; "+addStateColumn,
				f.Roster.Name(p.buyer))
		case o == nil && p.cancelAsked && !keepsCancelled:
			found.doubtf("the order of buyer %s is missing, "+
				"but a cancel request that got no answer may have deleted it", f.Roster.Name(p.buyer))
		case o == nil && f.Roster.Anonymous && p.id == "":
			found.prove(Case{buyer: nobody, At: p.told, Detail: "more buyers were told won than there are orders"})
		case o == nil:
			found.prove(p.asCase("this buyer was told won and has no order"))
		case o.guessed:
			found.doubtf("there are as many orders as wins, but they cannot be matched to each other; "+
				"capture the order id, or %s", nameBuyers)
		case o.Quantity != p.quantity:
			found.prove(p.asCase(fmt.Sprintf("this buyer won %s, but the order is for %d",
				plural(p.quantity, "unit"), o.Quantity)))
		case o.State != history.Cancelled || f.releasable(p) != never:
		case f.perhapsReleasable(p) != never || f.foreignID != nil && f.anyCancelAsked:
			found.doubtf("buyer %s was told won several times, "+
				"so it is unclear which order the service was allowed to cancel; "+captureOrderID,
				f.Roster.Name(p.buyer))
		default:
			found.prove(p.asCase("this buyer was told won and had no cancellation accepted, " +
				"but the order was cancelled before its payment deadline or after it was paid"))
		}
	}
	if f.Roster.Anonymous && f.Roster.Columns != nil && len(f.orders) > 0 {
		found.doubtf("the stored orders have user ids, but the run does not know the user ids of its buyers; "+
			"set users.id to the column of the users file that holds the user id (it has %s)",
			strings.Join(f.Roster.Columns, ", "))
	}
	return found.result("found %s whose order is missing, wrong or cancelled", plural(found.count, "win"))
}

const nameBuyers = "add the user ids to the users file and name their column with users.id"
