package invariant

import (
	"cmp"
	"strings"

	"seckillctl/internal/evidence/history"
)

// match pairs each order with at most one promise or attempt, the surest pairs first.
func (f *facts) match() {
	rows := f.audit.Orders.Rows
	f.orders = make([]order, len(rows))
	findBuyer := f.buyerFinder()
	for i := range rows {
		f.orders[i] = order{Order: &rows[i], buyer: findBuyer(rows[i].Buyer)}
	}
	f.matchByID(func(id string) string { return id })
	f.matchByID(plainID)
	f.matchWinsWithoutID(f.idsAreForeign())
	f.matchAttempts()
}

// buyerFinder returns a function from a user id in the ledger to a position in the roster.
func (f *facts) buyerFinder() func(string) int {
	if f.Roster.Anonymous {
		return func(string) int { return nobody }
	}
	if f.Roster.Names == nil {
		return func(name string) int {
			if buyer, found := f.Roster.Find(plainID(name)); found {
				return buyer
			}
			return nobody
		}
	}
	exact, plain := map[string]int{}, map[string][]int{}
	for _, row := range f.audit.Orders.Rows {
		exact[row.Buyer], plain[plainID(row.Buyer)] = nobody, nil
	}
	for position, name := range f.Roster.Names {
		if _, wanted := exact[name]; wanted {
			exact[name] = position
		}
		if alike, wanted := plain[plainID(name)]; wanted {
			plain[plainID(name)] = append(alike, position)
		}
	}
	return func(name string) int {
		if alike := plain[plainID(name)]; len(alike) == 1 {
			return alike[0]
		}
		return exact[name]
	}
}

// plainID drops what a column's type or a reply's format changes in an id: padding, and the case of its letters.
func plainID(id string) string {
	id = strings.ToLower(strings.TrimSpace(id))
	if id != "" && strings.Trim(id, "0123456789") == "" {
		return cmp.Or(strings.TrimLeft(id, "0"), "0")
	}
	return id
}

// inLedger is the buyer as the ledger's rows can identify them.
func (f *facts) inLedger(buyer int) int {
	if f.Roster.Anonymous {
		return nobody
	}
	return buyer
}

// matchByID pairs the promises and orders that are left, where their ids are spelt alike.
func (f *facts) matchByID(spelling func(string) string) {
	byID := make(map[winKey]*order, len(f.orders))
	for i := range f.orders {
		o := &f.orders[i]
		key := winKey{buyer: o.buyer, id: spelling(o.ID)}
		if twin := byID[key]; o.promise == nil && !o.twice && (twin == nil || twin.State == history.Cancelled) {
			byID[key] = o
		}
	}
	for _, p := range f.promises {
		if p.id == "" || p.order != nil {
			continue
		}
		if o := byID[winKey{buyer: f.inLedger(p.buyer), id: spelling(p.id)}]; o != nil && o.promise == nil {
			p.order, o.promise, o.byID = o, p, true
		}
	}
	for i := range f.orders {
		if o := &f.orders[i]; o.promise == nil && !o.twice && o.State != history.Cancelled {
			twin := byID[winKey{buyer: o.buyer, id: spelling(o.ID)}]
			o.twice = twin.promise != nil && twin.Buyer == o.Buyer
		}
	}
}

// idsAreForeign reports several ids that were told, of which the ledger knows none. A target file that captures one
// number and queries another looks just like that.
func (f *facts) idsAreForeign() bool {
	stored := make(map[string]bool, len(f.orders))
	for _, o := range f.orders {
		stored[plainID(o.ID)] = true
	}
	told := 0
	for _, p := range f.promises {
		if p.id != "" && stored[plainID(p.id)] {
			return false
		} else if p.id != "" {
			told++
		}
	}
	return told > 1
}

// matchWinsWithoutID gives each win the order that suits it best, since a poor guess would report a false violation.
func (f *facts) matchWinsWithoutID(foreignIDs bool) {
	type likeness struct {
		buyer, quantity int
		state           history.State
	}
	free := map[likeness][]*order{}
	for i := range f.orders {
		if o := &f.orders[i]; o.promise == nil {
			key := likeness{o.buyer, o.Quantity, o.State}
			free[key] = append(free[key], o)
		}
	}
	take := func(p *promise, state history.State) {
		key := likeness{f.inLedger(p.buyer), p.quantity, state}
		if orders := free[key]; (p.id == "" || foreignIDs) && p.order == nil && len(orders) > 0 {
			p.order, free[key] = orders[0], orders[1:]
			p.order.promise, p.order.guessed = p, f.Roster.Anonymous
			p.repeat = p.repeat && f.Roster.Anonymous
			if p.id != "" && f.foreignID == nil {
				f.foreignID = p.order
			}
		}
	}
	for _, repeats := range []bool{false, true} {
		for choice := range len(stateChoices{}) {
			for _, p := range f.promises {
				if p.repeat == repeats {
					take(p, f.likelyStates(p)[choice])
				}
			}
		}
	}
}

type stateChoices [4]history.State

// likelyStates ranks the states that a promise's order could be in, the likeliest first.
func (f *facts) likelyStates(p *promise) stateChoices {
	switch {
	case p.paid:
		return stateChoices{"", history.Paid, history.Unpaid, history.Cancelled}
	case f.releasable(p) != never:
		return stateChoices{"", history.Cancelled, history.Unpaid, history.Paid}
	}
	return stateChoices{"", history.Unpaid, history.Paid, history.Cancelled}
}

func (f *facts) matchAttempts() {
	for i := range f.orders {
		o := &f.orders[i]
		if o.promise != nil || o.twice {
			continue
		}
		item := ""
		if f.Roster.Anonymous {
			item = o.Item
		}
		for _, key := range []attemptKey{
			{o.buyer, o.ID, item, o.Quantity, false}, {o.buyer, o.ID, item, o.Quantity, true},
			{o.buyer, "", item, o.Quantity, false}, {o.buyer, "", item, o.Quantity, true},
		} {
			if a := f.attempts[key]; a != nil && a.unused > 0 {
				a.unused--
				o.attempt, o.outside, o.guessed = a, key.outside, f.Roster.Anonymous && key.id == ""
				break
			}
		}
	}
}

// ordersOfBuyers counts the rows of each buyer in the ledger.
func (f *facts) ordersOfBuyers() map[int]int {
	counts := map[int]int{}
	for _, o := range f.orders {
		counts[o.buyer]++
	}
	return counts
}
