package invariant

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"seckillctl/internal/judge/phrase"
)

func offersChoice(f *facts) bool { return f.choices.ids != nil }

// noWrongItem: every order is for an item or a seat that its buyer asked for.
func noWrongItem(f *facts) Result {
	if result, missing := f.needsOrders(); missing {
		return result
	}
	var found evidence
	kind := "item"
	if f.Run.Sale.Seats() != nil {
		kind = "seat"
	}
	for i := range f.orders {
		o := &f.orders[i]
		buyer, got := f.orderCase(o, "").buyer, cmp.Or(o.Item, o.Seat)
		asked := phrase.Each(f.choices.byBuyer[buyer], func(choice int) string { return f.choices.ids[choice] })
		switch {
		case o.guessed:
			found.doubtf("the orders cannot be matched to their buyers; capture the order id, or %s", nameBuyers)
		case len(asked) == 0 || slices.Contains(asked, got): // an order with no request is left to no-phantom-order
		case got == "" && (!f.Run.Sale.HoldsStock(o.State) || f.mayBeReleased(o)): // it has given its seat back
		case f.lacks(buyer):
			found.doubtf("%s", f.whyLacking())
		case got == "" && !f.audit.Settled:
			found.doubtf(stillChanging)
		default:
			slices.Sort(asked)
			found.prove(f.orderCase(o, fmt.Sprintf("this buyer asked for %s %s, but the order is for %s",
				kind, strings.Join(asked, " or "), cmp.Or(got, "no "+kind))))
		}
	}
	return found.result("found %s for the wrong %s", plural(found.count, "order"), kind)
}
