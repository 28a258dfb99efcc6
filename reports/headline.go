package reports

import (
	"fmt"
	"slices"
	"strings"

	"seckillctl/internal/judge/check"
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
func (i invariant) Rule() string {
	for _, words := range plainWords {
		if words.id == i.ID {
			return words.rule
		}
	}
	return ""
}

// headline is the reason for the verdict, in one sentence.
func (r *Report) headline() string {
	for _, words := range plainWords {
		for _, inv := range r.Invariants {
			if inv.ID == words.id && inv.Status == string(check.Violated) {
				return fmt.Sprintf(words.breach, comma(inv.Count)) + r.faultsClause(", in a run with ") + "."
			}
		}
	}
	if r.Verdict == Pass && r.Orders.Read {
		return fmt.Sprintf("%s of %s units were sold, and every winner has an order%s%s.",
			comma(r.Orders.LiveUnits), comma(r.Stock.Initial), r.faultsClause(", in spite of "), r.errorsClause())
	}
	reason := r.Reasons[0]
	if first, _, _ := strings.Cut(reason, " "); first != "" && strings.Trim(first, "abcdefghijklmnopqrstuvwxyz") == "" { // a word, not a name
		reason = strings.ToUpper(reason[:1]) + reason[1:]
	}
	return reason + "."
}

// errorsClause keeps right books from hiding that many buyers got no answer.
func (r *Report) errorsClause() string {
	if percent, _ := r.errorPercent(); percent >= 1 {
		return fmt.Sprintf("; %.0f%% of the requests got no clear answer", percent)
	}
	return ""
}

func (r *Report) faultsClause(lead string) string {
	const mostNamed = 2
	landed := slices.DeleteFunc(slices.Clone(r.Faults), func(f fault) bool { return !f.Landed })
	switch {
	case len(landed) == 0:
		return ""
	case len(landed) > mostNamed:
		return fmt.Sprintf("%s%d faults", lead, len(landed))
	}
	return lead + strings.Join(each(landed, func(f fault) string { return f.Kind + " at " + f.At.clock() }), " and ")
}
