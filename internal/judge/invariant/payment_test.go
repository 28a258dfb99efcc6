package invariant

import (
	"testing"

	"seckillctl/internal/evidence/history"
)

func TestPaymentFinal(t *testing.T) {
	judgeStories(t, "payment-final", []story{
		{"paid", Held, func(s *sale) { s.pay(s.sell(ann, "a", history.Paid)) }},
		{"still unpaid", Violated, func(s *sale) { s.pay(s.sell(ann, "a", history.Unpaid)) }},
		{"expired all the same", Violated, func(s *sale) {
			s.pay(s.sell(ann, "a", history.Cancelled))
			s.expire()
		}},
		{"no order", Violated, func(s *sale) { s.pay(s.win(ann, "a")) }},
		{"another order is paid instead", Violated, func(s *sale) {
			s.pay(s.sell(ann, "a", history.Unpaid))
			s.sell(bob, "b", history.Paid)
		}},
		{"acknowledged at the second try", Violated, func(s *sale) {
			win := s.sell(ann, "a", history.Unpaid)
			s.follow(win, history.Pay, history.Unknown)
			s.pay(win)
		}},
		{"matched by buyer, without ids", Held, func(s *sale) {
			s.pay(s.win(ann, ""))
			s.store(ann, "a", history.Paid)
		}},
		{"one of two orders paid, without ids", Held, func(s *sale) {
			s.Run.Sale.PerUser = 2
			s.pay(s.win(ann, ""))
			s.win(ann, "")
			s.store(ann, "a", history.Unpaid)
			s.store(ann, "b", history.Paid)
		}},
		{"unanswered or refused payments promise nothing", Skipped, func(s *sale) {
			s.follow(s.sell(ann, "a", history.Unpaid), history.Pay, history.Unknown)
			s.follow(s.sell(bob, "b", history.Unpaid), history.Pay, history.Rejected)
		}},
		{"no rule matches the replies to payments", Unknown, func(s *sale) {
			win := s.sell(ann, "a", history.Unpaid)
			s.add(history.Request{Seq: win.Seq, Action: history.Pay, Buyer: ann, Order: "a", Status: 200,
				Cause: history.ReplyUnmatched}, history.Unknown)
		}},
		{"nobody pays", Skipped, func(s *sale) { s.sell(ann, "a", history.Unpaid) }},
		{"a payment whose win is not in the history", Unknown, func(s *sale) {
			s.pay(&history.Request{Buyer: ann, Order: "a"})
			s.store(ann, "a", history.Unpaid)
		}},
		{"anonymous without ids", Unknown, func(s *sale) {
			s.Roster.Anonymous = true
			s.pay(s.win(ann, ""))
			s.store(ann, "a", history.Unpaid)
		}},
		{"no state column", Unknown, func(s *sale) {
			s.stateless = true
			s.pay(s.sell(ann, "a", history.Paid))
		}},
		{"unsettled", Unknown, func(s *sale) {
			s.audit.Settled = false
			s.pay(s.sell(ann, "a", history.Unpaid))
		}},
		{"the orders cannot be read", Unknown, func(s *sale) {
			s.pay(s.sell(ann, "a", history.Paid))
			s.ordersFail()
		}},
		{"no audit", Skipped, func(s *sale) {
			s.pay(s.sell(ann, "a", history.Paid))
			s.noAudit()
		}},
	})
}
