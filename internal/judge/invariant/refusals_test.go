package invariant

import (
	"testing"
	"time"

	"seckillctl/internal/evidence/history"
)

func TestPaymentsThatAreRefusedWhileStockIsLeft(t *testing.T) {
	// Ann pays, Bob is told sold out, and a late buyer then pays.
	refuseBob := func(s *sale, stock int, bobsSeat int) {
		s.Run.Sale.Stock, s.Run.Sale.AtPayment = stock, true
		sell := func(buyer int, id string, seat int, state history.State) *history.Request {
			if s.Run.Sale.Seats() == nil {
				return s.sell(buyer, id, state)
			}
			return s.sellChoice(buyer, id, seat, state)
		}
		first, second := sell(ann, "a", hot, history.Paid), sell(bob, "b", bobsSeat, history.Unpaid)
		s.pay(first)
		s.follow(second, history.Pay, history.SoldOut)
		if s.left() > 0 {
			s.noteLateSale()
			late := sell(firstLate, "late", cold, history.Paid)
			late.Late, s.lateCame = true, 1
			s.pay(late)
		}
	}
	withSeats := func(bobsSeat int) func(*sale) {
		return func(s *sale) {
			s.withSeats()
			s.Run.Sale.Offer.Seats = append(s.Run.Sale.Seats(), "A3")
			refuseBob(s, 3, bobsSeat)
		}
	}
	judgeStories(t, "no-undersell", []story{
		{"the stock was gone", Held, func(s *sale) { refuseBob(s, 1, 0) }},
		{"units were left", Unknown, func(s *sale) { refuseBob(s, 10, 0) }},
		{"units were left, by the replies alone", Unknown, func(s *sale) {
			refuseBob(s, 10, 0)
			s.noAudit()
		}},
		{"another buyer had paid for the seat", Held, withSeats(hot)},
		{"the seat was free", Unknown, withSeats(cold)},
	})
}

func TestALateOrderWhoseReplyWasLostCannotBePaid(t *testing.T) {
	loseTheLastReply := func(s *sale) *history.Request {
		s.Run.Sale.AtPayment = true
		win := s.askLate(history.Won, "a")
		s.store(win.Buyer, "a", history.Paid)
		s.pay(win)
		return s.askLate(history.Unknown, "")
	}
	judgeStories(t, "no-undersell", []story{
		{"it was stored", Held, func(s *sale) { s.store(loseTheLastReply(s).Buyer, "b", history.Unpaid) }},
		{"it was not", Unknown, func(s *sale) { loseTheLastReply(s) }},
	})
}

func TestARefusedSeatIsAskedForAgain(t *testing.T) {
	// One refusal among so many buyers is too few to be doubted by itself.
	refuseOne := func(lateSeat int) func(*sale) {
		return func(s *sale) {
			s.withSeats()
			s.Run.Sale.Stock, s.Run.Sale.Offer.Seats = 4, []string{"A1", "A2", "A3", "A4"}
			s.sellChoice(ann, "a", hot, history.Unpaid)
			s.askFor(bob, cold, history.SoldOut, "")
			for buyer := cat; buyer < 20; buyer++ {
				s.askFor(buyer, hot, history.SoldOut, "")
			}
			s.sellLateChoice("b", lateSeat)
		}
	}
	judgeStories(t, "no-undersell", []story{
		{"a late buyer got it", Held, refuseOne(cold)}, {"the late buyers got only another", Unknown, refuseOne(2)},
	})
}

func TestAPaymentAndACancellationThatAreBothAccepted(t *testing.T) {
	both := func(cancellation history.Outcome, lose func(*sale)) func(*sale) {
		return func(s *sale) {
			win := s.sell(ann, "a", history.Paid)
			s.pay(win)
			s.follow(win, history.Cancel, cancellation)
			lose(s)
		}
	}
	stateless := func(s *sale) { s.stateless = true }
	judgeStories(t, "payment-final", []story{
		{"with no audit", Violated, both(history.Won, (*sale).noAudit)},
		{"with no state column", Violated, both(history.Won, stateless)},
		{"the cancellation was refused", Skipped, both(history.Rejected, (*sale).noAudit)},
		{"the cancellation got no answer", Unknown, both(history.Unknown, stateless)},
	})
}

func TestAResendDoesNotExcuseAnOrderThatComesBack(t *testing.T) {
	comesBack := func(resendAfter time.Duration) func(*sale) {
		return func(s *sale) {
			win := s.sell(ann, "a", history.Cancelled)
			s.wait(resendAfter)
			s.resend(win, history.Won, "a")
			s.expire()
			s.audit.CancelledBy.Note(s.audit.Orders, s.now)
			s.audit.Orders.Rows[0].State = history.Unpaid
		}
	}
	judgeStories(t, "cancellation-final", []story{
		{"sent at once", Violated, comesBack(0)}, {"sent after the deadline", Held, comesBack(payWithin)},
	})
}
