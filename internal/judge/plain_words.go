package judge

import (
	"fmt"

	"seckillctl/internal/judge/phrase"
)

// plainWords explains each invariant to someone who has never seen the tool. The order is that of harm to buyers.
var plainWords = []struct{ id, rule, breach string }{
	{"payment-final", "Every payment that was accepted ends as a paid order, and no other order is paid.", "Payments and paid orders do not agree (%s of them)"},
	{"no-lost-order", "Every buyer who was told \"won\" has that order.", "Buyers were told they had won and did not get their order (%s of them)"},
	{"no-oversell", "No more units are promised or sold than there were.", "More units were promised or sold than there were (%s too many)"},
	{"one-order-per-user", "No buyer gets more orders than allowed.", "Buyers got more orders than allowed (%s of them)"},
	{"unique-order-id", "No two buyers or live orders share an order id.", "Orders got an id that another order has (%s of them)"},
	{"cancellation-final", "An order that was cancelled stays cancelled.", "Orders are live although they were cancelled (%s of them)"},
	{"no-phantom-order", "Every order comes from a request that may have won.", "Orders were stored that no request explains (%s of them)"},
	{"sale-window", "The sale takes orders from its opening until its close, and at no other time.", "The sale did not keep to its opening and closing times (%s of the requests show it)"},
	{"no-undersell", "Units that are left can still be bought.", "Units are left that nobody can buy (%s of them)"},
	{"counts-reconcile", "In every store, units left plus units sold is the stock.", "The stock does not add up (in %s of the stores)"},
	{"no-negative-stock", "The stock never goes below zero.", "The stock went below zero (in %s of its readings)"},
}

// Rule is for the page's template.
func (i Invariant) Rule() string {
	for _, words := range plainWords {
		if words.id == i.ID {
			return words.rule
		}
	}
	return ""
}

// WorstViolation describes the violation that harms buyers most. It is empty if no invariant is violated.
func (r *Report) WorstViolation() string {
	for _, words := range plainWords {
		for _, inv := range r.Invariants {
			if inv.ID == words.id && inv.Status == Violated {
				return fmt.Sprintf(words.breach, phrase.Comma(inv.Count))
			}
		}
	}
	return ""
}
