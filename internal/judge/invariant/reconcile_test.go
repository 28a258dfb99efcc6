package invariant

import (
	"testing"

	"seckillctl/internal/evidence/history"
)

func TestCountsReconcile(t *testing.T) {
	judgeStories(t, "counts-reconcile", []story{
		{"one sold and one left", Held, func(s *sale) { s.sell(ann, "a", history.Unpaid) }},
		{"a unit leaked", Violated, func(s *sale) {
			s.sell(ann, "a", history.Unpaid)
			s.miscount = -1
		}},
		{"a unit was not taken", Violated, func(s *sale) {
			s.sell(ann, "a", history.Unpaid)
			s.miscount = 1
		}},
		{"every store must add up", Violated, func(s *sale) {
			s.sell(ann, "a", history.Unpaid)
			s.audit.Stock = append(s.audit.Stock, history.Reading{Store: "cache", Value: 2})
		}},
		{"units count, not orders", Held, func(s *sale) {
			s.win(ann, "a").Quantity = 2
			s.store(ann, "a", history.Unpaid).Quantity = 2
		}},
		{"a cancelled unit came back", Held, func(s *sale) { s.cancel(s.sell(ann, "a", history.Cancelled)) }},
		{"a cancelled unit never came back", Violated, func(s *sale) {
			s.cancel(s.sell(ann, "a", history.Cancelled))
			s.miscount = -1
		}},
		{"a cancelled unit came back twice", Violated, func(s *sale) {
			s.cancel(s.sell(ann, "a", history.Cancelled))
			s.miscount = 1
		}},
		{"no state column before pay_within", Held, func(s *sale) {
			s.stateless, s.Run.Sale.PayWithin = true, payWithin
			s.sell(ann, "a", history.Unpaid)
		}},
		{"no state column, and a unit came back", Unknown, func(s *sale) {
			s.stateless = true
			s.sell(ann, "a", history.Cancelled)
			s.expire()
		}},
		{"no state column, and an expired unit may have leaked", Unknown, func(s *sale) {
			s.stateless, s.miscount = true, -1
			s.sell(ann, "a", history.Cancelled)
			s.expire()
		}},
		{"no state column, and no expiry explains it", Violated, func(s *sale) {
			s.stateless, s.miscount = true, -1
			s.sell(ann, "a", history.Unpaid)
			s.expire()
		}},
		{"unsettled", Unknown, func(s *sale) { s.miscount, s.audit.Settled = -1, false }},
		{"a store cannot be read", Unknown, func(s *sale) { s.stockFails() }},
		{"one store is wrong and another cannot be read", Violated, func(s *sale) {
			s.miscount = -1
			s.stockFails()
		}},
		{"the orders cannot be read", Unknown, func(s *sale) { s.ordersFail() }},
		{"no stock probe", Skipped, func(s *sale) { s.audit.Stock = nil }},
		{"no orders probe, and a win took no stock", Violated, func(s *sale) {
			s.win(ann, "a")
			s.audit.Orders = nil
		}},
		{"no orders probe, and stock went to nobody", Violated, func(s *sale) { s.audit.Orders, s.miscount = nil, -1 }},
		{"no orders probe, and stock went to a request in doubt", Skipped, func(s *sale) {
			s.ask(ann, history.Unknown, "")
			s.audit.Orders, s.miscount = nil, -1
		}},
		{"no orders probe", Skipped, func(s *sale) { s.audit.Orders = nil }},
	})
}
