package invariant

import (
	"testing"

	"seckillctl/internal/evidence/history"
)

func TestOneOrderPerUser(t *testing.T) {
	judgeStories(t, "one-order-per-user", []story{
		{"one each", Held, func(s *sale) {
			s.sell(ann, "a", history.Unpaid)
			s.sell(bob, "b", history.Unpaid)
			s.ask(ann, history.Duplicate, "")
		}},
		{"two for one buyer", Violated, func(s *sale) {
			s.sell(ann, "a", history.Unpaid)
			s.sell(ann, "b", history.Unpaid)
		}},
		{"two within a limit of two", Held, func(s *sale) {
			s.Run.Sale.PerUser = 2
			s.sell(ann, "a", history.Unpaid)
			s.sell(ann, "b", history.Unpaid)
		}},
		{"three over a limit of two", Violated, func(s *sale) {
			s.Run.Sale.PerUser = 2
			s.sell(ann, "a", history.Unpaid)
			s.sell(ann, "b", history.Unpaid)
			s.sell(ann, "c", history.Unpaid)
		}},
		{"orders count, not units", Held, func(s *sale) {
			s.win(ann, "a").Quantity = 2
			s.store(ann, "a", history.Unpaid).Quantity = 2
		}},
		{"promised two and holds one", Violated, func(s *sale) {
			s.sell(ann, "a", history.Unpaid)
			s.win(ann, "b")
		}},
		{"promised one and holds two", Violated, func(s *sale) {
			s.sell(ann, "a", history.Unpaid)
			s.store(ann, "b", history.Unpaid)
		}},
		{"one order id told twice", Held, func(s *sale) {
			s.sell(ann, "a", history.Unpaid)
			s.win(ann, "a")
		}},
		{"told twice without ids, with one order", Unknown, func(s *sale) {
			s.win(ann, "")
			s.win(ann, "")
			s.store(ann, "a", history.Unpaid)
		}},
		{"told twice without ids, with two orders", Violated, func(s *sale) {
			s.win(ann, "")
			s.win(ann, "")
			s.store(ann, "a", history.Unpaid)
			s.store(ann, "b", history.Unpaid)
		}},
		{"again after a cancellation", Held, func(s *sale) {
			s.cancel(s.sell(ann, "a", history.Cancelled))
			s.sell(ann, "b", history.Unpaid)
		}},
		{"again after expiry", Held, func(s *sale) {
			s.sell(ann, "a", history.Cancelled)
			s.expire()
			s.sell(ann, "b", history.Unpaid)
		}},
		{"again before expiry", Violated, func(s *sale) {
			s.sell(ann, "a", history.Cancelled)
			s.sell(ann, "b", history.Cancelled)
			s.expire()
		}},
		{"no state column after pay_within", Unknown, func(s *sale) {
			s.stateless = true
			s.sell(ann, "a", history.Cancelled)
			s.expire()
			s.sell(ann, "b", history.Unpaid)
		}},
		{"two tokens of one user", Violated, func(s *sale) {
			s.Roster.Anonymous = true
			s.sell(ann, "a", history.Unpaid)
			s.win(bob, "b")
			s.store(ann, "b", history.Unpaid)
		}},
		{"no audit, and two ids", Violated, func(s *sale) {
			s.noAudit()
			s.win(ann, "a")
			s.win(ann, "b")
		}},
		{"no audit, and one id", Held, func(s *sale) {
			s.noAudit()
			s.win(ann, "a")
		}},
		{"the orders cannot be read", Unknown, func(s *sale) {
			s.sell(ann, "a", history.Unpaid)
			s.ordersFail()
		}},
	})
}
