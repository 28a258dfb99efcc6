package invariant

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"seckillctl/internal/evidence/history"
)

func TestTotalsCountLostAndRecoveredApart(t *testing.T) {
	s := newSale()
	first := s.sell(ann, "a", history.Unpaid)
	s.win(ann, "a")
	lost := s.win(bob, "b")
	s.ask(cat, history.Unknown, "")
	s.store(cat, "c", history.Unpaid)

	got := s.check(t)
	if want := []time.Duration{first.Answered, lost.Answered}; !slices.Equal(got.Wins, want) {
		t.Errorf("wins at %v, want %v", got.Wins, want)
	}
	if got.SoldOut == nil || *got.SoldOut != lost.Answered {
		t.Errorf("sold out at %v, want %v", got.SoldOut, lost.Answered)
	}
	if got.Missing != 1 || got.Recovered != 1 {
		t.Errorf("%d missing and %d recovered, want one of each", got.Missing, got.Recovered)
	}
}

func TestViolationCountsAllAndShowsTheFirst(t *testing.T) {
	const lost = 3 * maxCases
	s := newSale()
	for range 2 * maxCaseRequests {
		s.ask(ann, history.Throttled, "")
	}
	for buyer := range lost {
		s.win(buyer, fmt.Sprint("order-", buyer))
	}
	slices.Reverse(s.requests)

	got := resultOf(t, s.check(t), "no-lost-order")
	if got.Count != lost || len(got.Cases) != maxCases {
		t.Fatalf("count %d with %d cases, want %d with %d", got.Count, len(got.Cases), lost, maxCases)
	}
	for buyer, c := range got.Cases {
		if c.Buyer != user(buyer) || c.Order != fmt.Sprint("order-", buyer) {
			t.Errorf("case %d is about buyer %s and %s", buyer, c.Buyer, c.Order)
		}
		if n := len(c.Requests); n == 0 || n > maxCaseRequests || c.Requests[n-1].Final != history.Won {
			t.Errorf("case %d should show a few requests that end in the win: %+v", buyer, c.Requests)
		}
		if slices.ContainsFunc(c.Requests, func(r history.Request) bool { return r.Buyer != buyer }) {
			t.Errorf("case %d shows another buyer's request", buyer)
		}
	}
}

func TestUnreadableHistoryIsAnError(t *testing.T) {
	h := &history.History{Requests: func(func(*history.Request)) error { return history.ErrDamaged }}
	if _, err := Check(h, history.Audit{}); !errors.Is(err, history.ErrDamaged) {
		t.Errorf("got %v, want the history's error", err)
	}
}
