package invariant

import (
	"testing"
	"time"

	"seckillctl/internal/evidence/history"
)

func TestNoUndersell(t *testing.T) {
	judgeStories(t, "no-undersell", []story{
		{"sold out", Held, func(s *sale) {
			s.sell(ann, "a", history.Unpaid)
			s.sell(bob, "b", history.Unpaid)
		}},
		{"late buyers take the rest", Held, func(s *sale) {
			s.sell(ann, "a", history.Unpaid)
			s.sellLate("b")
		}},
		{"late buyers buy until their cap", Held, func(s *sale) {
			s.Late.Cap = 1
			s.sellLate("a")
		}},
		{"a lasting sold_out", Violated, func(s *sale) { s.refuseLate(history.SoldOut, LastingRefusal) }},
		{"a lasting closed", Violated, func(s *sale) { s.refuseLate(history.Closed, LastingRefusal) }},
		{"a lasting rejected", Violated, func(s *sale) { s.refuseLate(history.Rejected, LastingRefusal) }},
		{"a lasting throttled", Unknown, func(s *sale) { s.refuseLate(history.Throttled, LastingRefusal) }},
		{"a lasting unknown", Unknown, func(s *sale) { s.refuseLate(history.Unknown, LastingRefusal) }},
		{"a brief sold_out", Unknown, func(s *sale) { s.refuseLate(history.SoldOut, LastingRefusal-time.Millisecond) }},
		{"a sold-out flag that clears", Held, func(s *sale) {
			s.refuseLate(history.SoldOut, LastingRefusal)
			s.sellLate("a")
		}},
		{"one unit sells and the other is stranded", Violated, func(s *sale) {
			s.sellLate("a")
			s.refuseLate(history.SoldOut, LastingRefusal)
		}},
		{"an expired unit is stranded", Violated, func(s *sale) {
			s.sell(ann, "a", history.Cancelled)
			s.sell(bob, "b", history.Paid)
			s.expire()
			s.refuseLate(history.SoldOut, LastingRefusal)
		}},
		{"an unknown took the last unit", Held, func(s *sale) {
			s.sell(ann, "a", history.Unpaid)
			s.store(s.askLate(history.Unknown, "").Buyer, "b", history.Unpaid)
			s.refuseLate(history.SoldOut, LastingRefusal)
		}},
		{"queued and stored", Held, func(s *sale) {
			s.store(s.askLate(history.Queued, "").Buyer, "a", history.Unpaid)
		}},
		{"queued and never stored", Unknown, func(s *sale) { s.askLate(history.Queued, "") }},
		{"anonymous, queued and stored", Held, func(s *sale) {
			s.Roster.Anonymous = true
			s.store(s.askLate(history.Queued, "").Buyer, "a", history.Unpaid)
		}},
		{"the sale had closed", Skipped, func(s *sale) {
			s.window(0, time.Second)
			s.wait(time.Minute)
		}},
		{"the sale closed on the late buyers", Skipped, func(s *sale) {
			s.window(0, 2*time.Second)
			s.wait(time.Second)
			s.refuseLate(history.Closed, LastingRefusal)
		}},
		{"the sale had not opened", Unknown, func(s *sale) {
			s.window(time.Minute, time.Hour)
			s.refuseLate(history.Closed, LastingRefusal)
		}},
		{"no late buyer was left to ask", Unknown, func(s *sale) { s.sell(ann, "a", history.Unpaid) }},
		{"the run ended before the late buyers", Unknown, func(s *sale) { s.Late = nil }},
		{"no state column after pay_within", Unknown, func(s *sale) {
			s.stateless = true
			s.sell(ann, "a", history.Unpaid)
			s.sell(bob, "b", history.Unpaid)
			s.expire()
		}},
		{"a cut history may lack the late wins", Unknown, func(s *sale) {
			s.Complete = false
			s.refuseLate(history.SoldOut, LastingRefusal)
		}},
		{"unsettled", Unknown, func(s *sale) {
			s.audit.Settled = false
			s.refuseLate(history.SoldOut, LastingRefusal)
		}},
		{"the orders cannot be read", Unknown, func(s *sale) { s.ordersFail() }},
		{"no audit", Skipped, func(s *sale) { s.noAudit() }},
	})
}
