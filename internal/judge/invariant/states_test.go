package invariant

import (
	"testing"
	"time"

	"seckillctl/internal/evidence/history"
)

// seeCancelled has a reading during the run find an order cancelled.
func (s *sale) seeCancelled() {
	s.audit.CancelledBy.Note(&history.Orders{Rows: []history.Order{{ID: "a", Buyer: user(ann), Quantity: 1,
		State: history.Cancelled}}}, s.now)
}

func TestCancellationFinal(t *testing.T) {
	ignored := func(s *sale) { s.cancel(s.sell(ann, "a", history.Unpaid)) }
	judgeStories(t, "cancellation-final", []story{
		{"nobody cancelled", Skipped, func(s *sale) { s.sell(ann, "a", history.Unpaid) }},
		{"cancelled", Held, func(s *sale) { s.cancel(s.sell(ann, "a", history.Cancelled)) }},
		{"deleted", Held, func(s *sale) { s.cancel(s.win(ann, "a")) }},
		{"left live", Violated, ignored},
		{"left live, with no id", Violated, func(s *sale) {
			ignored(s)
			s.requests[0].Order, s.requests[1].Order = "", ""
		}},
		{"paid after it", Violated, func(s *sale) { s.cancel(s.sell(ann, "a", history.Paid)) }},
		{"no state column", Unknown, func(s *sale) { ignored(s); s.stateless = true }},
		{"still moving", Unknown, func(s *sale) { ignored(s); s.audit.Settled = false }},
		{"bought again under the same id", Held, func(s *sale) { ignored(s); s.win(ann, "a") }},
		{"perhaps bought again", Unknown, func(s *sale) { ignored(s); s.ask(ann, history.Unknown, "") }},
		{"revived after it had expired", Violated, func(s *sale) {
			s.sell(ann, "a", history.Unpaid)
			s.expire()
			s.seeCancelled()
		}},
		{"revived by a late payment", Held, func(s *sale) {
			win := s.sell(ann, "a", history.Paid)
			s.expire()
			s.seeCancelled()
			s.pay(win)
		}},
		{"seen cancelled before it expired", Held, func(s *sale) {
			s.cancel(s.sell(ann, "a", history.Cancelled))
			s.seeCancelled()
			s.expire()
		}},
		{"ignored until it expired", Unknown, func(s *sale) {
			s.cancel(s.sell(ann, "a", history.Cancelled))
			s.expire()
			s.seeCancelled()
			s.wait(time.Second)
		}},
	})
}

func TestAPaidOrderNeedsAPayment(t *testing.T) {
	paidAfter := func(outcome history.Outcome) func(*sale) {
		return func(s *sale) {
			s.pay(s.sell(bob, "b", history.Paid))
			s.follow(s.sell(ann, "a", history.Paid), history.Pay, outcome)
		}
	}
	judgeStories(t, "payment-final", []story{
		{"nobody paid", Violated, func(s *sale) { s.sell(ann, "a", history.Paid) }},
		{"paid by other means", Skipped, func(s *sale) {
			s.sell(ann, "a", history.Paid)
			s.Run.Sale.PaidElsewhere = true
		}},
		{"the payment was refused", Violated, paidAfter(history.Rejected)},
		{"the payment never left", Violated, paidAfter(history.NotSent)},
		{"the payment got no answer", Held, paidAfter(history.Unknown)},
		{"a recovered order", Violated, func(s *sale) {
			s.ask(ann, history.Unknown, "")
			s.store(ann, "a", history.Paid)
		}},
		{"the history is cut short", Unknown, func(s *sale) { s.sell(ann, "a", history.Paid); s.Complete = false }},
	})
}

func TestAStockProbeAloneSeesAnIgnoredCancellation(t *testing.T) {
	cancelled := func(gone int64) func(*sale) {
		return func(s *sale) {
			s.win(bob, "b")
			s.cancel(s.win(ann, "a"))
			s.audit.Orders, s.miscount = nil, -gone
		}
	}
	judgeStories(t, "counts-reconcile", []story{
		{"the unit came back", Skipped, cancelled(1)},
		{"it did not", Violated, cancelled(2)},
		{"two came back", Violated, cancelled(0)},
	})
}
