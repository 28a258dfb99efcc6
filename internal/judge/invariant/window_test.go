package invariant

import (
	"testing"
	"time"

	"seckillctl/internal/evidence/history"
)

func TestSaleWindow(t *testing.T) {
	judgeStories(t, "sale-window", []story{
		{"no window", Skipped, func(s *sale) { s.sell(ann, "a", history.Unpaid) }},
		{"inside", Held, func(s *sale) {
			s.window(0, time.Second)
			s.sell(ann, "a", history.Unpaid)
		}},
		{"refused outside", Held, func(s *sale) {
			s.window(time.Second, time.Minute)
			s.ask(ann, history.Closed, "")
			s.wait(time.Hour)
			s.ask(ann, history.Closed, "")
		}},
		{"early by the tolerance", Held, func(s *sale) {
			s.window(ClockTolerance+replyTime, time.Minute)
			s.sell(ann, "a", history.Unpaid)
		}},
		{"early beyond the tolerance", Violated, func(s *sale) {
			s.window(ClockTolerance+replyTime+1, time.Minute)
			s.sell(ann, "a", history.Unpaid)
		}},
		{"late by the tolerance", Held, func(s *sale) {
			s.window(0, time.Second)
			s.wait(time.Second + ClockTolerance)
			s.sell(ann, "a", history.Unpaid)
		}},
		{"late beyond the tolerance", Violated, func(s *sale) {
			s.window(0, time.Second)
			s.wait(time.Second + ClockTolerance + 1)
			s.sell(ann, "a", history.Unpaid)
		}},
		{"sent early and answered inside", Held, func(s *sale) {
			s.window(time.Second, time.Minute)
			s.wait(time.Second)
			s.sell(ann, "a", history.Unpaid).Sent = 0
		}},
		{"sent inside and answered late", Held, func(s *sale) {
			s.window(0, time.Second)
			s.wait(time.Minute)
			s.sell(ann, "a", history.Unpaid).Sent = 0
		}},
		{"queued early and stored", Violated, func(s *sale) {
			s.window(time.Second, time.Minute)
			s.ask(ann, history.Queued, "")
			s.store(ann, "a", history.Unpaid)
		}},
		{"an early unknown may have been served later", Held, func(s *sale) {
			s.window(time.Second, time.Minute)
			s.ask(ann, history.Unknown, "")
			s.store(ann, "a", history.Unpaid)
		}},
		{"recovered from a late request", Violated, func(s *sale) {
			s.window(0, time.Second)
			s.wait(time.Minute)
			s.ask(ann, history.Unknown, "")
			s.store(ann, "a", history.Unpaid)
		}},
		{"recovered from a request inside or a late one", Held, func(s *sale) {
			s.window(0, time.Second)
			s.ask(ann, history.Unknown, "")
			s.wait(time.Minute)
			s.ask(ann, history.Unknown, "")
			s.store(ann, "a", history.Unpaid)
		}},
		{"one order id told again after the close", Held, func(s *sale) {
			s.window(0, time.Second)
			s.sell(ann, "a", history.Unpaid)
			s.wait(time.Minute)
			s.win(ann, "a")
		}},
		{"told after the close of an order made inside", Held, func(s *sale) {
			s.window(0, time.Second)
			s.ask(ann, history.Unknown, "")
			s.wait(time.Minute)
			s.sell(ann, "a", history.Unpaid)
		}},
		{"a request that made one order excuses no other", Violated, func(s *sale) {
			s.window(0, time.Second)
			s.ask(ann, history.Unknown, "")
			s.store(ann, "b", history.Cancelled)
			s.wait(time.Minute)
			s.sell(ann, "a", history.Unpaid)
		}},
		{"another buyer's request excuses nothing", Violated, func(s *sale) {
			s.window(0, time.Second)
			s.ask(bob, history.Unknown, "")
			s.wait(time.Minute)
			s.sell(ann, "a", history.Unpaid)
		}},
		{"a late win without an id may be a repeat", Unknown, func(s *sale) {
			s.window(0, time.Second)
			s.sell(ann, "a", history.Unpaid)
			s.wait(time.Minute)
			s.win(ann, "")
		}},
		{"a cut history may lack the first request", Unknown, func(s *sale) {
			s.Complete = false
			s.window(0, time.Second)
			s.wait(time.Minute)
			s.sell(ann, "a", history.Unpaid)
		}},
		{"no audit, and an early win", Violated, func(s *sale) {
			s.window(time.Second, time.Minute)
			s.win(ann, "a")
			s.noAudit()
		}},
		{"the orders cannot be read", Unknown, func(s *sale) {
			s.window(0, time.Second)
			s.ordersFail()
		}},
	})
}
