package invariant

import (
	"strings"
	"testing"
	"time"

	"seckillctl/internal/evidence/history"
)

func TestRefusalsWithStockLeft(t *testing.T) {
	var stories []story
	for _, outcome := range []history.Outcome{history.Rejected, history.Closed, history.Throttled, history.SoldOut} {
		refuse := func(s *sale) {
			s.win(ann, "a")
			s.ask(bob, outcome, "")
			s.ask(cat, outcome, "")
		}
		stories = append(stories,
			story{outcome.String() + ", with a stock probe", Unknown, func(s *sale) {
				refuse(s)
				s.audit.Orders, s.miscount = nil, -1
			}},
			story{outcome.String() + ", with no probe", Unknown, func(s *sale) { refuse(s); s.noAudit() }},
			story{outcome.String() + ", and all was sold", Skipped, func(s *sale) {
				s.win(cat+1, "d")
				refuse(s)
				s.noAudit()
			}},
		)
	}
	judgeStories(t, "no-undersell", append(stories,
		story{"one buyer is banned", Skipped, func(s *sale) {
			s.win(ann, "a")
			s.ask(bob, history.Rejected, "")
			s.noAudit()
		}},
		story{"the sale closed before late buyers could ask", Unknown, func(s *sale) {
			s.Clock.Closes = new(time.Second)
			s.sell(ann, "a", history.Unpaid)
			s.ask(bob, history.SoldOut, "")
			s.wait(2 * time.Second)
		}},
	))
}

func TestClosedInsideTheWindow(t *testing.T) {
	closedAt := func(at time.Duration, sold int) func(*sale) {
		return func(s *sale) {
			s.window(time.Second, time.Minute)
			s.wait(time.Second)
			for buyer := range sold {
				s.sell(buyer, user(buyer), history.Unpaid)
			}
			s.now = at
			s.ask(cat, history.Closed, "")
		}
	}
	judgeStories(t, "sale-window", []story{
		{"with stock left", Violated, closedAt(5*time.Second, 1)},
		{"its word for sold out", Held, closedAt(5*time.Second, 2)},
		{"within the tolerance of the opening", Held, closedAt(1050*time.Millisecond, 1)},
		{"within the tolerance of the close", Held, closedAt(time.Minute-50*time.Millisecond, 1)},
	})
}

func TestExercised(t *testing.T) {
	for _, c := range []struct {
		id, advice string
		exercise   func(*sale)
	}{
		{"one-order-per-user", "crowd.clicks", func(s *sale) { s.ask(ann, history.Duplicate, "") }},
		{"one-order-per-user", "crowd.clicks", func(s *sale) { s.win(ann, "a") }},
		{"no-oversell", "--stock", func(s *sale) { s.sell(bob, "b", history.Unpaid); s.ask(cat, history.SoldOut, "") }},
		{"no-negative-stock", "--stock", func(s *sale) {
			s.sell(bob, "b", history.Unpaid)
			s.ask(cat, history.SoldOut, "")
		}},
		{"payment-final", "crowd.pays", func(s *sale) { s.pay(s.sell(bob, "b", history.Paid)) }},
		{"cancellation-final", "crowd.cancels", func(s *sale) { s.cancel(s.sell(bob, "b", history.Cancelled)) }},
		{"sale-window", "sale.closes", func(s *sale) {
			s.Clock.Closes = new(s.now)
			s.wait(time.Second)
			s.ask(bob, history.Closed, "")
		}},
	} {
		s := newSale()
		s.sell(ann, "a", history.Unpaid)
		s.ask(ann, history.Throttled, "")
		if got := resultOf(t, s.check(t), c.id); got.Exercised || !strings.Contains(got.ToExercise, c.advice) {
			t.Errorf("one buyer who won: got %+v, want advice on %s", got, c.advice)
		}
		c.exercise(s)
		if got := resultOf(t, s.check(t), c.id); got.Status != Held || !got.Exercised || got.ToExercise != "" {
			t.Errorf("got %+v, want it held and exercised", got)
		}
	}
}
