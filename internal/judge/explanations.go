package judge

import (
	"fmt"

	"seckillctl/internal/judge/phrase"
)

// explanations describe each invariant to someone who has never seen the tool. The most harmful to buyers comes first.
var explanations = []struct{ id, rule, violation string }{
	{
		"payment-final", "Every accepted payment ends as a paid order, and no other order is paid.",
		"Payments and paid orders do not agree (%s of them)",
	},
	{
		"one-charge-per-order", "No order is charged more than once.",
		"Orders were charged more than once (%s of them)",
	},
	{
		"one-order-per-seat", "No seat belongs to two orders at the same time.",
		"Seats went to more than one order (%s of them)",
	},
	{
		"no-wrong-item", "Every order is for the item or the seat that its buyer asked for.",
		"Orders are for another item or seat than the buyer asked for (%s of them)",
	},
	{
		"no-lost-order", "Every buyer who was told \"won\" has that order.",
		"Buyers were told they had won and did not get their order (%s of them)",
	},
	{
		"no-oversell", "The units that are promised or sold do not exceed the stock.",
		"The units that were promised or sold exceed the stock by %s",
	},
	{
		"one-order-per-user", "No buyer gets more orders than allowed.",
		"Buyers got more orders than allowed (%s of them)",
	},
	{
		"units-per-user", "No buyer gets more units than allowed.",
		"Buyers got more units than allowed (%s of them)",
	},
	{
		"one-order-per-request", "A buy that is sent twice makes at most one order.",
		"Buyers got two orders from one buy that was sent twice (%s of them)",
	},
	{
		"unique-order-id", "No two buyers or live orders have the same order id.",
		"Orders got the same id as another order (%s of them)",
	},
	{
		"cancellation-final", "An order that was cancelled stays cancelled.",
		"Orders are live although they were cancelled (%s of them)",
	},
	{
		"no-phantom-order", "Every order comes from a request that may have won.",
		"Orders were stored that no request explains (%s of them)",
	},
	{
		"sale-window", "The sale accepts orders between its opening time and its closing time, and at no other time.",
		"The sale did not follow its opening and closing times (%s of the requests show it)",
	},
	{"no-undersell", "Units that are left can still be bought.", "Units are left that nobody can buy (%s of them)"},
	{
		"counts-reconcile", "In every store, units left plus units sold equals the initial stock.",
		"Units left plus units sold is not the initial stock (in %s of the stores)",
	},
	{"no-negative-stock", "The stock never goes below zero.", "The stock went below zero (in %s of its readings)"},
}

// Rule explains the invariant in one sentence.
func (i Invariant) Rule() string {
	for _, words := range explanations {
		if words.id == i.ID {
			return words.rule
		}
	}
	return ""
}

// WorstViolation describes the violation that harms buyers most. It is empty if no invariant is violated.
func (r *Report) WorstViolation() string {
	for _, words := range explanations {
		for _, inv := range r.Invariants {
			if inv.ID == words.id && inv.Status == Violated {
				return fmt.Sprintf(words.violation, phrase.Comma(inv.Count))
			}
		}
	}
	return ""
}
