package invariant

import (
	"testing"
	"time"

	"seckillctl/internal/evidence/history"
)

func TestNoOversell(t *testing.T) {
	judgeStories(t, "no-oversell", []story{
		{"exactly the stock", Held, func(s *sale) {
			s.sell(ann, "a", history.Unpaid)
			s.sell(bob, "b", history.Unpaid)
			s.ask(cat, history.SoldOut, "")
		}},
		{"one too many", Violated, func(s *sale) {
			s.sell(ann, "a", history.Unpaid)
			s.sell(bob, "b", history.Unpaid)
			s.sell(cat, "c", history.Unpaid)
		}},
		{"units count, not orders", Violated, func(s *sale) {
			s.win(ann, "a").Quantity = 3
			s.store(ann, "a", history.Unpaid).Quantity = 3
		}},
		{"promised but never stored", Violated, func(s *sale) {
			s.sell(ann, "a", history.Unpaid)
			s.sell(bob, "b", history.Unpaid)
			s.win(cat, "c")
		}},
		{"stored but never promised", Violated, func(s *sale) {
			s.sell(ann, "a", history.Unpaid)
			s.sell(bob, "b", history.Unpaid)
			s.ask(cat, history.Unknown, "")
			s.store(cat, "c", history.Unpaid)
		}},
		{"queued and unknown promise nothing", Held, func(s *sale) {
			s.sell(ann, "a", history.Unpaid)
			s.sell(bob, "b", history.Unpaid)
			s.ask(cat, history.Queued, "")
			s.ask(cat, history.Unknown, "")
		}},
		{"a win learnt by polling is a promise", Violated, func(s *sale) {
			s.sell(ann, "a", history.Unpaid)
			s.sell(bob, "b", history.Unpaid)
			s.ask(cat, history.Queued, "c").Final = history.Won
		}},
		{"one order id told twice", Held, func(s *sale) {
			s.sell(ann, "a", history.Unpaid)
			s.sell(bob, "b", history.Unpaid)
			s.win(bob, "b")
		}},
		{"one order id told to two buyers", Violated, func(s *sale) {
			s.sell(ann, "a", history.Unpaid)
			s.sell(bob, "b", history.Unpaid)
			s.win(cat, "b")
		}},
		{"one order id told to two tokens, which may be one user's", Unknown, func(s *sale) {
			s.Roster.Anonymous = true
			s.sell(ann, "a", history.Unpaid)
			s.sell(bob, "b", history.Unpaid)
			s.win(cat, "b")
		}},
		{"a second win without an id may be a repeat", Unknown, func(s *sale) {
			s.sell(ann, "a", history.Unpaid)
			s.sell(bob, "b", history.Unpaid)
			s.win(bob, "")
		}},
		{"a repeat without an id is not charged with a later order", Unknown, func(s *sale) {
			s.Run.Sale.Stock = 1
			first := s.win(ann, "")
			s.win(ann, "")
			s.cancel(first)
			s.win(ann, "")
			s.store(ann, "a", history.Cancelled)
			s.store(ann, "b", history.Unpaid)
		}},
		{"three winners without ids", Violated, func(s *sale) {
			s.noAudit()
			s.win(ann, "")
			s.win(bob, "")
			s.win(cat, "")
		}},
		{"resold after a cancellation", Held, func(s *sale) {
			s.cancel(s.sell(ann, "a", history.Cancelled))
			s.sell(bob, "b", history.Unpaid)
			s.sell(cat, "c", history.Unpaid)
		}},
		{"resold after an unanswered cancellation that worked", Held, func(s *sale) {
			s.follow(s.sell(ann, "a", history.Cancelled), history.Cancel, history.Unknown)
			s.sell(bob, "b", history.Unpaid)
			s.sell(cat, "c", history.Unpaid)
		}},
		{"resold before the cancellation", Violated, func(s *sale) {
			win := s.sell(ann, "a", history.Cancelled)
			s.sell(bob, "b", history.Unpaid)
			s.sell(cat, "c", history.Unpaid)
			s.wait(time.Second)
			s.cancel(win)
		}},
		{"resold after a cancellation that nobody asked for", Violated, func(s *sale) {
			s.sell(ann, "a", history.Cancelled)
			s.sell(bob, "b", history.Unpaid)
			s.sell(cat, "c", history.Unpaid)
		}},
		{"resold after expiry", Held, func(s *sale) {
			s.sell(ann, "a", history.Cancelled)
			s.expire()
			s.sell(bob, "b", history.Unpaid)
			s.sell(cat, "c", history.Unpaid)
		}},
		{"resold before expiry", Violated, func(s *sale) {
			s.sell(ann, "a", history.Cancelled)
			s.sell(bob, "b", history.Unpaid)
			s.sell(cat, "c", history.Unpaid)
			s.expire()
		}},
		{"a paid order does not expire", Violated, func(s *sale) {
			s.pay(s.sell(ann, "a", history.Cancelled))
			s.expire()
			s.sell(bob, "b", history.Unpaid)
			s.sell(cat, "c", history.Unpaid)
		}},
		{"an overdue order that is still live holds its unit", Violated, func(s *sale) {
			s.sell(ann, "a", history.Unpaid)
			s.expire()
			s.sell(bob, "b", history.Unpaid)
			s.sell(cat, "c", history.Unpaid)
		}},
		{"expiry counts from the unanswered request that made the order", Held, func(s *sale) {
			s.ask(ann, history.Unknown, "")
			s.wait(payWithin / 2)
			s.sell(ann, "a", history.Cancelled)
			s.Run.Sale.PayWithin = payWithin
			s.wait(payWithin / 2)
			s.sell(bob, "b", history.Unpaid)
			s.sell(cat, "c", history.Unpaid)
		}},
		{"no state column after pay_within", Unknown, func(s *sale) {
			s.stateless = true
			s.sell(ann, "a", history.Cancelled)
			s.expire()
			s.sell(bob, "b", history.Unpaid)
			s.sell(cat, "c", history.Unpaid)
		}},
		{"no state column before pay_within", Violated, func(s *sale) {
			s.stateless, s.Run.Sale.PayWithin = true, payWithin
			s.sell(ann, "a", history.Unpaid)
			s.sell(bob, "b", history.Unpaid)
			s.sell(cat, "c", history.Unpaid)
		}},
		{"a cut history may lack the cancellation", Held, func(s *sale) {
			s.Complete = false
			s.sell(ann, "a", history.Cancelled)
			s.sell(bob, "b", history.Unpaid)
			s.sell(cat, "c", history.Unpaid)
		}},
		{"no audit, and the replies are correct", Held, func(s *sale) {
			s.sell(ann, "a", history.Unpaid)
			s.sell(bob, "b", history.Unpaid)
			s.noAudit()
		}},
		{"the orders cannot be read", Unknown, func(s *sale) {
			s.sell(ann, "a", history.Unpaid)
			s.sell(bob, "b", history.Unpaid)
			s.ordersFail()
		}},
		{"the replies prove it without the orders", Violated, func(s *sale) {
			s.sell(ann, "a", history.Unpaid)
			s.sell(bob, "b", history.Unpaid)
			s.win(cat, "c")
			s.ordersFail()
		}},
	})
}
