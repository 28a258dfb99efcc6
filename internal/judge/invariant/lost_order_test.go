package invariant

import (
	"testing"
	"time"

	"seckillctl/internal/evidence/history"
)

func TestNoLostOrder(t *testing.T) {
	judgeStories(t, "no-lost-order", []story{
		{"every win is stored", Held, func(s *sale) {
			s.sell(ann, "a", history.Unpaid)
			s.sell(bob, "b", history.Unpaid)
		}},
		{"a win is missing", Violated, func(s *sale) {
			s.sell(ann, "a", history.Unpaid)
			s.win(bob, "b")
		}},
		{"an empty ledger", Violated, func(s *sale) { s.win(ann, "a") }},
		{"a win learnt by polling is missing", Violated, func(s *sale) {
			s.ask(ann, history.Queued, "a").Final = history.Won
		}},
		{"a late buyer's win is missing", Violated, func(s *sale) { s.askLate(history.Won, "a") }},
		{"queued and unknown promise nothing", Held, func(s *sale) {
			s.ask(ann, history.Queued, "")
			s.ask(bob, history.Unknown, "")
		}},
		{"hidden by an extra order", Violated, func(s *sale) {
			s.win(ann, "a")
			s.ask(bob, history.Unknown, "")
			s.store(bob, "b", history.Unpaid)
		}},
		{"hidden by an extra order, without ids", Violated, func(s *sale) {
			s.win(ann, "")
			s.ask(bob, history.Unknown, "")
			s.store(bob, "b", history.Unpaid)
		}},
		{"stored for another buyer", Violated, func(s *sale) {
			s.win(ann, "a")
			s.store(bob, "a", history.Unpaid)
		}},
		{"stored under another id", Violated, func(s *sale) {
			s.win(ann, "9007199254740993")
			s.store(ann, "9007199254740992", history.Unpaid)
		}},
		{"stored with another quantity", Violated, func(s *sale) {
			s.win(ann, "a")
			s.store(ann, "a", history.Unpaid).Quantity = 2
		}},
		{"stored with another quantity, without ids", Violated, func(s *sale) {
			s.win(ann, "")
			s.store(ann, "a", history.Unpaid).Quantity = 2
		}},
		{"matched by buyer, without ids", Held, func(s *sale) {
			s.win(ann, "")
			s.store(ann, "a", history.Unpaid)
		}},
		{"matched by a name from the users file", Held, func(s *sale) {
			s.Roster = history.Roster{Count: 2, Names: []string{"ann", "bob"}}
			s.win(bob, "b")
			s.store(bob, "b", history.Unpaid).Buyer = "bob"
		}},
		{"one order id told twice", Held, func(s *sale) {
			s.sell(ann, "a", history.Unpaid)
			s.win(ann, "a")
		}},
		{"a second win without an id may be a repeat", Unknown, func(s *sale) {
			s.sell(ann, "a", history.Unpaid)
			s.win(ann, "")
		}},
		{"cancelled through a repeat, without ids", Unknown, func(s *sale) {
			s.win(ann, "")
			s.cancel(s.win(ann, ""))
			s.store(ann, "a", history.Cancelled)
		}},
		{"cancelled unasked", Violated, func(s *sale) { s.sell(ann, "a", history.Cancelled) }},
		{"cancelled on request", Held, func(s *sale) { s.cancel(s.sell(ann, "a", history.Cancelled)) }},
		{"cancelled although the request was refused", Violated, func(s *sale) {
			s.follow(s.sell(ann, "a", history.Cancelled), history.Cancel, history.Rejected)
		}},
		{"cancelled on another buyer's request", Violated, func(s *sale) {
			s.sell(ann, "a", history.Cancelled)
			s.cancel(s.sell(bob, "b", history.Cancelled))
		}},
		{"deleted on request", Held, func(s *sale) { s.cancel(s.win(ann, "a")) }},
		{"perhaps deleted by an unanswered cancellation", Unknown, func(s *sale) {
			s.sell(ann, "a", history.Unpaid)
			s.follow(s.win(bob, "b"), history.Cancel, history.Unknown)
		}},
		{"missing from a ledger that keeps cancelled orders", Violated, func(s *sale) {
			s.cancel(s.sell(ann, "a", history.Cancelled))
			s.follow(s.win(bob, "b"), history.Cancel, history.Unknown)
		}},
		{"expired", Held, func(s *sale) {
			s.sell(ann, "a", history.Cancelled)
			s.expire()
		}},
		{"expired early", Violated, func(s *sale) {
			s.Run.Sale.PayWithin = payWithin
			s.sell(ann, "a", history.Cancelled)
			s.wait(payWithin - time.Second)
		}},
		{"expired although paid", Violated, func(s *sale) {
			s.pay(s.sell(ann, "a", history.Cancelled))
			s.expire()
		}},
		{"expiry does not excuse a missing row", Violated, func(s *sale) {
			s.sell(ann, "a", history.Unpaid)
			s.win(bob, "b")
			s.expire()
		}},
		{"no state column after pay_within", Unknown, func(s *sale) {
			s.stateless = true
			s.sell(ann, "a", history.Unpaid)
			s.win(bob, "b")
			s.expire()
		}},
		{"anonymous, matched by id", Held, func(s *sale) {
			s.Roster.Anonymous = true
			s.win(ann, "a")
			s.store(cat, "a", history.Unpaid)
		}},
		{"anonymous, with an id missing", Violated, func(s *sale) {
			s.Roster.Anonymous = true
			s.win(ann, "a")
			s.store(ann, "b", history.Unpaid)
		}},
		{"anonymous without ids, and enough orders", Unknown, func(s *sale) {
			s.Roster.Anonymous = true
			s.win(ann, "")
			s.store(ann, "a", history.Unpaid)
		}},
		{"anonymous without ids, and too few orders", Violated, func(s *sale) {
			s.Roster.Anonymous = true
			s.win(ann, "")
			s.win(bob, "")
			s.store(ann, "a", history.Unpaid)
		}},
		{"unsettled", Unknown, func(s *sale) {
			s.audit.Settled = false
			s.win(ann, "a")
		}},
		{"the orders cannot be read", Unknown, func(s *sale) {
			s.win(ann, "a")
			s.ordersFail()
		}},
		{"no audit", Skipped, func(s *sale) {
			s.win(ann, "a")
			s.noAudit()
		}},
	})
}
