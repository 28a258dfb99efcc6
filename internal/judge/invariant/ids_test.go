package invariant

import (
	"strings"
	"testing"

	"seckillctl/internal/evidence/history"
)

func TestUniqueOrderID(t *testing.T) {
	oneIDForAll := func(s *sale) {
		s.sell(ann, "a", history.Unpaid)
		s.sell(bob, "a", history.Unpaid)
	}
	judgeStories(t, "unique-order-id", []story{
		{"each has its own", Held, func(s *sale) {
			s.sell(ann, "a", history.Unpaid)
			s.sell(bob, "A", history.Unpaid)
		}},
		{"one buyer is told again", Held, func(s *sale) {
			s.sell(ann, "a", history.Unpaid)
			s.win(ann, "a")
		}},
		{"one id for all", Violated, oneIDForAll},
		{"by the replies alone", Violated, func(s *sale) { oneIDForAll(s); s.noAudit() }},
		{"by the orders alone", Violated, func(s *sale) {
			oneIDForAll(s)
			s.requests[0].Order, s.requests[1].Order = "", ""
		}},
		{"stored twice for anonymous buyers", Violated, func(s *sale) { oneIDForAll(s); s.Roster.Anonymous = true }},
		{"told to two tokens, perhaps of one user", Unknown, func(s *sale) {
			oneIDForAll(s)
			s.noAudit()
			s.Roster.Anonymous = true
		}},
		{"the id of a cancelled order, for the same buyer", Held, func(s *sale) {
			s.cancel(s.sell(ann, "a", history.Cancelled))
			s.sell(ann, "a", history.Unpaid)
		}},
		{"no ids and no orders", Skipped, func(s *sale) { s.win(ann, ""); s.noAudit() }},
	})
}

func TestIDsThatAreSpeltDifferently(t *testing.T) {
	spelt := func(told, stored [2]string) func(*sale) {
		return func(s *sale) {
			for i, buyer := range []int{ann, bob} {
				s.store(buyer, stored[i], history.Paid)
				s.pay(s.win(buyer, told[i]))
			}
		}
	}
	for name, c := range map[string]struct {
		tell func(*sale)
		want Status
	}{
		"padded in the reply": {spelt([2]string{"000001", "000002"}, [2]string{"1", "2"}), Held},
		"padded in the store": {spelt([2]string{"0", "ab"}, [2]string{"000", "ab  "}), Held},
		"letter case":         {spelt([2]string{"3F-A", "3F-B"}, [2]string{"3f-a", "3f-b"}), Held},
		"another kind of id":  {spelt([2]string{"NO-77", "NO-78"}, [2]string{"1", "2"}), Unknown},
		"one is wrong":        {spelt([2]string{"1", "3"}, [2]string{"1", "2"}), Violated},
		"swapped":             {spelt([2]string{"2", "1"}, [2]string{"1", "2"}), Violated},
	} {
		s := newSale()
		c.tell(s)
		findings := s.check(t)
		if got := resultOf(t, findings, "no-lost-order"); got.Status != c.want ||
			c.want == Unknown && !strings.Contains(got.Note, `"NO-77"`) {
			t.Errorf("%s: got %+v, want %s", name, got, c.want)
		}
		for _, result := range findings.Results {
			if result.Status == Violated && c.want != Violated {
				t.Errorf("%s: a false violation: %+v", name, result)
			}
		}
	}
}

func TestBuyersThatCannotBeToldApart(t *testing.T) {
	s := newSale()
	s.Roster.Anonymous = true
	s.sell(ann, "a", history.Unpaid)
	if findings := s.check(t); resultOf(t, findings, "no-lost-order").Status != Held ||
		!strings.Contains(findings.Caveats[0], "users.id") {
		t.Errorf("a file of tokens alone: %+v", findings)
	}
	s.Roster.Columns = []string{"uid", "token"}
	if got := resultOf(t, s.check(t), "no-lost-order"); got.Status != Unknown ||
		!strings.Contains(got.Note, "users.id") {
		t.Errorf("a file with an unknown column: %+v", got)
	}
}
