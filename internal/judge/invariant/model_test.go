package invariant

import (
	"fmt"
	"time"

	"pgregory.net/rapid"

	"seckillctl/internal/evidence/history"
)

const (
	crowd    = 5
	witness  = crowd // wins and pays in every sale, so that each corruption has something to spoil
	outsider = crowd + 1
)

// shop is a model of a correct target. It plays random requests into a sale.
type shop struct {
	*sale
	t     *rapid.T
	holds []*hold
}

// hold is what the shop knows of an order besides its row.
type hold struct {
	row   int
	buyer int
	made  time.Duration
	win   *history.Request // nil until the buyer is told
}

func correctSale(t *rapid.T) *shop {
	s := &shop{sale: newSale(), t: t}
	s.Run.Sale = history.Sale{Stock: s.between(1, 8, "stock"), PerUser: s.between(1, 2, "per user")}
	if s.maybe("orders expire") {
		s.Run.Sale.PayWithin = time.Duration(s.between(1, 10, "seconds to pay")) * time.Second
	}
	if s.maybe("window") {
		s.window(time.Second, time.Duration(s.between(2, 30, "closes"))*time.Second)
		s.ask(ann, history.Closed, "")
		s.wait(time.Second)
	}
	first := s.place(witness, 1)
	first.win = s.win(witness, s.row(first).ID)
	s.row(first).State = history.Paid
	s.pay(first.win)

	for range s.between(0, 40, "steps") {
		s.wait(time.Duration(s.between(0, 1500, "pause")) * time.Millisecond)
		s.sweep()
		rapid.SampledFrom([]func(){s.buy, s.buy, s.payOrCancel}).Draw(t, "step")()
		s.sample(s.left())
	}
	for s.left() > 0 && s.open() && s.lateCame < 3 {
		s.sellLate(fmt.Sprint("late-", s.lateCame))
	}
	return s
}

func (s *shop) between(least, most int, what string) int {
	return rapid.IntRange(least, most).Draw(s.t, what)
}
func (s *shop) maybe(what string) bool     { return rapid.Bool().Draw(s.t, what) }
func (s *shop) row(h *hold) *history.Order { return &s.audit.Orders.Rows[h.row] }
func (s *shop) open() bool                 { return s.Clock.Closes == nil || s.now < *s.Clock.Closes }

func (s *shop) where(keep func(*hold, *history.Order) bool) (kept []*hold) {
	for _, h := range s.holds {
		if keep(h, s.row(h)) {
			kept = append(kept, h)
		}
	}
	return kept
}

func (s *shop) place(buyer, quantity int) *hold {
	h := &hold{row: len(s.audit.Orders.Rows), buyer: buyer, made: s.now}
	s.store(buyer, fmt.Sprint("order-", h.row), history.Unpaid).Quantity = quantity
	s.holds = append(s.holds, h)
	return h
}

// sweep expires overdue orders, though not always at once.
func (s *shop) sweep() {
	for _, h := range s.holds {
		if limit := s.Run.Sale.PayWithin; limit > 0 && s.row(h).State == history.Unpaid && s.now >= h.made+limit &&
			s.maybe("expires") {
			s.row(h).State = history.Cancelled
		}
	}
}

func (s *shop) buy() {
	buyer := s.between(0, crowd-1, "buyer")
	quantity := 1 + buyer%3
	if s.between(0, 4, "turned away") == 4 {
		unserved := []history.Outcome{
			history.Throttled, history.Rejected, history.NotSent, history.Unknown, history.Queued,
		}
		s.ask(buyer, rapid.SampledFrom(unserved).Draw(s.t, "outcome"), "").Quantity = quantity
		return
	}

	outcome, h := s.decide(buyer, quantity)
	r := s.ask(buyer, outcome, "")
	r.Quantity = quantity
	switch rapid.SampledFrom([]string{"plain", "plain", "polled", "queued", "lost"}).Draw(s.t, "reply") {
	case "polled":
		s.wait(time.Second)
		r.Outcome, r.Resolved = history.Queued, s.now
	case "queued":
		r.Outcome, r.Final = history.Queued, history.Queued
	case "lost":
		r.Outcome, r.Final = history.Unknown, history.Unknown
	}
	if r.Final == history.Won {
		r.Order, h.win = s.row(h).ID, r
	}
}

func (s *shop) decide(buyer, quantity int) (history.Outcome, *hold) {
	theirs := s.where(func(h *hold, o *history.Order) bool { return h.buyer == buyer && o.State != history.Cancelled })
	switch full := len(theirs) >= s.Run.Sale.PerUser; {
	case full && s.maybe("tells the order again"):
		return history.Won, theirs[0]
	case full:
		return history.Duplicate, nil
	case !s.open():
		return history.Closed, nil
	case s.left() < int64(quantity):
		return history.SoldOut, nil
	}
	return history.Won, s.place(buyer, quantity)
}

func (s *shop) payOrCancel() {
	unpaid := s.where(func(h *hold, o *history.Order) bool { return h.win != nil && o.State == history.Unpaid })
	if len(unpaid) == 0 {
		return
	}
	h := rapid.SampledFrom(unpaid).Draw(s.t, "order")
	action, state := history.Pay, history.Paid
	if s.maybe("cancels") {
		action, state = history.Cancel, history.Cancelled
	}
	outcome := rapid.SampledFrom([]history.Outcome{history.Won, history.Unknown, history.Rejected}).Draw(s.t, "outcome")
	s.follow(h.win, action, outcome)
	if outcome == history.Won || outcome == history.Unknown && s.maybe("takes effect") {
		s.row(h).State = state
	}
}

// judge checks the sale with its requests and rows in any order.
func (s *shop) judge() Findings {
	s.requests = rapid.Permutation(s.requests).Draw(s.t, "requests")
	if s.audit.Orders.Readable() {
		s.audit.Orders.Rows = rapid.Permutation(s.audit.Orders.Rows).Draw(s.t, "rows")
	}
	return s.check(s.t)
}
