package invariant

import (
	"testing"

	"seckillctl/internal/evidence/history"
)

func TestNoPhantomOrder(t *testing.T) {
	judgeStories(t, "no-phantom-order", []story{
		{"won", Held, func(s *sale) { s.sell(ann, "a", history.Unpaid) }},
		{"queued", Held, func(s *sale) {
			s.ask(ann, history.Queued, "")
			s.store(ann, "a", history.Unpaid)
		}},
		{"recovered", Held, func(s *sale) {
			s.ask(ann, history.Unknown, "")
			s.store(ann, "a", history.Unpaid)
		}},
		{"never asked for", Violated, func(s *sale) { s.store(ann, "a", history.Unpaid) }},
		{"cancelled, and never asked for", Violated, func(s *sale) { s.store(ann, "a", history.Cancelled) }},
		{"every request was refused or never left", Violated, func(s *sale) {
			s.ask(ann, history.SoldOut, "")
			s.ask(ann, history.Duplicate, "")
			s.ask(ann, history.Throttled, "")
			s.ask(ann, history.Closed, "")
			s.ask(ann, history.Rejected, "")
			s.ask(ann, history.NotSent, "")
			s.store(ann, "a", history.Unpaid)
		}},
		{"queued, then refused by polling", Violated, func(s *sale) {
			s.ask(ann, history.Queued, "").Final = history.SoldOut
			s.store(ann, "a", history.Unpaid)
		}},
		{"another buyer's unknown explains nothing", Violated, func(s *sale) {
			s.ask(bob, history.Unknown, "")
			s.store(ann, "a", history.Unpaid)
		}},
		{"an unknown for another quantity explains nothing", Violated, func(s *sale) {
			s.ask(ann, history.Unknown, "").Quantity = 2
			s.store(ann, "a", history.Unpaid)
		}},
		{"an unknown payment explains nothing", Violated, func(s *sale) {
			s.follow(s.sell(ann, "a", history.Unpaid), history.Pay, history.Unknown)
			s.store(ann, "b", history.Unpaid)
		}},
		{"two orders from one unknown", Violated, func(s *sale) {
			s.ask(ann, history.Unknown, "")
			s.store(ann, "a", history.Unpaid)
			s.store(ann, "b", history.Unpaid)
		}},
		{"two orders from two unknowns", Held, func(s *sale) {
			s.ask(ann, history.Unknown, "")
			s.ask(ann, history.Unknown, "")
			s.store(ann, "a", history.Unpaid)
			s.store(ann, "b", history.Unpaid)
		}},
		{"one win stored twice", Violated, func(s *sale) {
			s.sell(ann, "a", history.Unpaid)
			s.store(ann, "a", history.Unpaid)
		}},
		{"an unknown does not explain a win stored twice", Violated, func(s *sale) {
			s.ask(ann, history.Unknown, "")
			s.sell(ann, "a", history.Unpaid)
			s.store(ann, "a", history.Unpaid)
		}},
		{"one order id told twice and stored twice", Violated, func(s *sale) {
			s.sell(ann, "a", history.Unpaid)
			s.sell(ann, "a", history.Unpaid)
		}},
		{"a user who is not a buyer", Violated, func(s *sale) {
			s.ask(ann, history.Unknown, "")
			s.store(ann, "a", history.Unpaid).Buyer = "stranger"
		}},
		{"a column pads the user id", Held, func(s *sale) {
			s.ask(ann, history.Unknown, "")
			s.store(ann, "a", history.Unpaid).Buyer = "0" + user(ann)
		}},
		{"a column lowers the user id", Held, func(s *sale) {
			s.Roster = history.Roster{Count: 2, Names: []string{"Ann", "Bob"}}
			s.sell(ann, "a", history.Unpaid)
			s.audit.Orders.Rows[0].Buyer = "ann"
		}},
		{"two users differ only in letter case", Violated, func(s *sale) {
			s.Roster = history.Roster{Count: 2, Names: []string{"Ann", "ann"}}
			s.sell(ann, "a", history.Unpaid)
			s.audit.Orders.Rows[0].Buyer = "ann"
		}},
		{"anonymous, matched by id", Held, func(s *sale) {
			s.Roster.Anonymous = true
			s.sell(ann, "a", history.Unpaid)
		}},
		{"anonymous, with enough requests", Unknown, func(s *sale) {
			s.Roster.Anonymous = true
			s.ask(bob, history.Unknown, "")
			s.store(ann, "a", history.Unpaid)
		}},
		{"anonymous, with too few requests", Violated, func(s *sale) {
			s.Roster.Anonymous = true
			s.ask(bob, history.Unknown, "")
			s.store(ann, "a", history.Unpaid)
			s.store(cat, "c", history.Unpaid)
		}},
		{"a cut history may lack the request", Unknown, func(s *sale) {
			s.Complete = false
			s.store(ann, "a", history.Unpaid)
		}},
		{"the orders cannot be read", Unknown, func(s *sale) { s.ordersFail() }},
		{"no audit", Skipped, func(s *sale) { s.noAudit() }},
	})
}
