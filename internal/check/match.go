package check

import (
	"strconv"

	"seckillctl/internal/history"
)

// match pairs each order with at most one promise or attempt, the surest pairs first.
func (b *books) match() {
	rows := b.audit.Orders.Rows
	b.orders = make([]order, len(rows))
	findBuyer := b.buyerFinder()
	for i := range rows {
		b.orders[i] = order{Order: &rows[i], buyer: findBuyer(rows[i].Buyer)}
	}
	b.matchByID()
	b.matchWinsWithoutID()
	b.matchAttempts()
}

// buyerFinder returns a function from a user id in the ledger to a position in the roster.
func (b *books) buyerFinder() func(string) int {
	if b.Roster.Anonymous {
		return func(string) int { return nobody }
	}
	if b.Roster.Names == nil {
		return func(name string) int {
			id, err := strconv.ParseInt(name, 10, 64)
			if err != nil || id < b.Roster.First || id-b.Roster.First >= int64(b.Roster.Count) || strconv.FormatInt(id, 10) != name {
				return nobody
			}
			return int(id - b.Roster.First)
		}
	}
	positions := make(map[string]int, len(b.audit.Orders.Rows))
	for _, row := range b.audit.Orders.Rows {
		positions[row.Buyer] = nobody
	}
	for position, name := range b.Roster.Names {
		if _, wanted := positions[name]; wanted {
			positions[name] = position
		}
	}
	return func(name string) int { return positions[name] }
}

// inLedger is the buyer as the ledger's rows can identify them.
func (b *books) inLedger(buyer int) int {
	if b.Roster.Anonymous {
		return nobody
	}
	return buyer
}

func (b *books) matchByID() {
	byID := make(map[winKey]*order, len(b.orders))
	for i := range b.orders {
		o := &b.orders[i]
		key := winKey{buyer: o.buyer, id: o.ID}
		if twin := byID[key]; twin == nil || twin.State == history.Cancelled {
			byID[key] = o
		}
	}
	for _, p := range b.promises {
		if o := byID[winKey{buyer: b.inLedger(p.buyer), id: p.id}]; p.id != "" && o != nil && o.promise == nil {
			p.order, o.promise = o, p
		}
	}
	for i := range b.orders {
		o := &b.orders[i]
		twin := byID[winKey{buyer: o.buyer, id: o.ID}]
		o.twice = twin != o && twin.promise != nil && twin.Buyer == o.Buyer && o.State != history.Cancelled
	}
}

// matchWinsWithoutID gives each win the order that suits it best, since a poor guess would accuse the target.
func (b *books) matchWinsWithoutID() {
	type likeness struct {
		buyer, quantity int
		state           history.State
	}
	free := map[likeness][]*order{}
	for i := range b.orders {
		if o := &b.orders[i]; o.promise == nil {
			key := likeness{o.buyer, o.Quantity, o.State}
			free[key] = append(free[key], o)
		}
	}
	take := func(p *promise, state history.State) {
		key := likeness{b.inLedger(p.buyer), p.quantity, state}
		if orders := free[key]; p.id == "" && p.order == nil && len(orders) > 0 {
			p.order, free[key] = orders[0], orders[1:]
			p.order.promise, p.order.guessed = p, b.Roster.Anonymous
			p.repeat = p.repeat && b.Roster.Anonymous
		}
	}
	for _, repeats := range []bool{false, true} {
		for choice := range len(stateChoices{}) {
			for _, p := range b.promises {
				if p.repeat == repeats {
					take(p, b.likelyStates(p)[choice])
				}
			}
		}
	}
}

type stateChoices [4]history.State

// likelyStates ranks the states that a promise's order could be in, the likeliest first.
func (b *books) likelyStates(p *promise) stateChoices {
	switch {
	case p.paid:
		return stateChoices{"", history.Paid, history.Unpaid, history.Cancelled}
	case b.releasable(p) != never:
		return stateChoices{"", history.Cancelled, history.Unpaid, history.Paid}
	}
	return stateChoices{"", history.Unpaid, history.Paid, history.Cancelled}
}

func (b *books) matchAttempts() {
	for i := range b.orders {
		o := &b.orders[i]
		if o.promise != nil || o.twice {
			continue
		}
		for _, key := range []attemptKey{
			{o.buyer, o.ID, o.Quantity, false}, {o.buyer, o.ID, o.Quantity, true},
			{o.buyer, "", o.Quantity, false}, {o.buyer, "", o.Quantity, true},
		} {
			if a := b.attempts[key]; a != nil && a.unused > 0 {
				a.unused--
				o.attempt, o.outside, o.guessed = a, key.outside, b.Roster.Anonymous && key.id == ""
				break
			}
		}
	}
}
