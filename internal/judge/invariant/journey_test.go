package invariant

import (
	"reflect"
	"testing"

	"seckillctl/internal/evidence/history"
)

func TestViewsAndLinksExplainNoOrder(t *testing.T) {
	s := newSale()
	win := *s.sell(0, "a", history.Cancelled) // unasked
	s.store(1, "b", history.Unpaid)           // by no buy
	want, now := s.check(t), s.now
	for _, action := range []history.Action{history.View, history.Link, history.PayLink} {
		s.follow(&win, action, history.Won)
		s.follow(&history.Request{Buyer: 1, Quantity: 1}, action, history.Unknown)
	}
	s.now = now
	got := s.check(t)
	if !reflect.DeepEqual(got, want) || resultOf(t, got, "no-lost-order").Status != Violated ||
		resultOf(t, got, "no-phantom-order").Status != Violated {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
