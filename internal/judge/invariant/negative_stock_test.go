package invariant

import "testing"

func TestNoNegativeStock(t *testing.T) {
	judgeStories(t, "no-negative-stock", []story{
		{"zero is not negative", Held, func(s *sale) {
			s.sample(0)
			s.miscount = -2
		}},
		{"a dip that was gone by the end", Violated, func(s *sale) {
			s.sample(-1)
			s.sample(0)
		}},
		{"negative at the end", Violated, func(s *sale) { s.miscount = -3 }},
		{"a store that cannot be read", Unknown, func(s *sale) { s.stockFails() }},
		{"a dip in a store that later cannot be read", Violated, func(s *sale) {
			s.sample(-1)
			s.stockFails()
		}},
		{"no audit", Skipped, func(s *sale) { s.noAudit() }},
	})
}
