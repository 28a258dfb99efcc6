package invariant

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"seckillctl/internal/evidence/history"
)

var states = []history.State{history.Unpaid, history.Paid, history.Cancelled}

// damages each change one row, or one reply. Each reports false where a correct service could have left the result too.
var damages = map[string]func(s *shop, h *hold, o *history.Order) bool{
	"drop the order": func(s *shop, h *hold, o *history.Order) bool {
		needed := h.win != nil && !s.asked(history.Cancel, o, history.Won) ||
			o.State != history.Cancelled && s.audit.Stock != nil
		s.audit.Orders.Rows = slices.Delete(s.audit.Orders.Rows, h.row, h.row+1)
		return needed
	},
	"double the order": func(s *shop, h *hold, o *history.Order) bool {
		s.audit.Orders.Rows = append(s.audit.Orders.Rows, *o)
		return o.State != history.Cancelled || !s.hasDoubtfulBuy(h.buyer)
	},
	"swap the buyer": func(s *shop, h *hold, o *history.Order) bool {
		other := (h.buyer + s.between(1, outsider, "other buyer")) % (outsider + 1)
		o.Buyer = user(other)
		return h.win != nil && !s.asked(history.Cancel, o, history.Won) || !s.hasDoubtfulBuy(other)
	},
	"change the id": func(s *shop, h *hold, o *history.Order) bool {
		deletable := s.asked(history.Cancel, o, history.Won) && s.hasDoubtfulBuy(h.buyer)
		o.ID += "x"
		return h.win != nil && !deletable
	},
	"take another's id": func(s *shop, h *hold, o *history.Order) bool {
		o.ID = s.audit.Orders.Rows[0].ID
		return h.row > 0 && o.State != history.Cancelled
	},
	"change the quantity": func(s *shop, _ *hold, o *history.Order) bool {
		o.Quantity += s.between(1, 3, "more")
		return true
	},
	"change the state": func(s *shop, h *hold, o *history.Order) bool {
		was := o.State
		o.State = states[(slices.Index(states, was)+s.between(1, 2, "state"))%len(states)]
		if s.audit.Stock != nil && (was == history.Cancelled || o.State == history.Cancelled) {
			return true
		}
		expired := s.Run.Sale.PayWithin > 0 && h.made+s.Run.Sale.PayWithin <= s.now
		return s.asked(history.Cancel, o, history.Won) || map[history.State]bool{
			history.Paid:   !s.asked(history.Pay, o, history.Unknown),
			history.Unpaid: s.asked(history.Pay, o, history.Won),
			history.Cancelled: h.win != nil && !expired && !s.asked(history.Cancel, o, history.Unknown) &&
				!s.hasDoubtfulBuy(h.buyer),
		}[o.State]
	},
	"change the stock": func(s *shop, _ *hold, _ *history.Order) bool {
		s.miscount = rapid.SampledFrom([]int64{-3, -1, 1, 3}).Draw(s.t, "by")
		return s.audit.Stock != nil
	},
	"tell another buyer the id": func(s *shop, h *hold, o *history.Order) bool {
		s.win(outsider, o.ID)
		return true
	},
	"refuse the winner": func(s *shop, h *hold, o *history.Order) bool {
		for _, r := range s.requests {
			if r.Action == history.Buy && r.Order == o.ID {
				r.Outcome, r.Final, r.Order = history.SoldOut, history.SoldOut, ""
			}
		}
		return !s.hasDoubtfulBuy(h.buyer)
	},
}

func (s *shop) hasDoubtfulBuy(buyer int) bool {
	return slices.ContainsFunc(s.requests, func(r *history.Request) bool {
		return r.Action == history.Buy && r.Buyer == buyer && r.Final != history.Won && r.Final.MayHaveEffect()
	})
}

// Unlike the corruptions, a damage takes any order, and leaves the stock as the correct sale had it, if it is read at
// all.
func TestDamagedEvidenceNeverPasses(t *testing.T) {
	if testing.Short() {
		t.Skip("left out of `make quick`: with -short, rapid tries too few sales to show every kind of damage")
	}
	for name, damage := range damages {
		t.Run(name, func(t *testing.T) {
			judged := 0
			rapid.Check(t, func(t *rapid.T) {
				s := correctSale(t)
				if s.maybe("no stock probe") {
					s.audit.Stock, s.Samples = nil, nil
				}
				h, left := rapid.SampledFrom(s.holds).Draw(t, "victim"), s.left()
				if !damage(s, h, s.row(h)) {
					return
				}
				judged, s.miscount = judged+1, s.miscount+left-s.left()
				results := s.judge().Results
				if !slices.ContainsFunc(results, func(r Result) bool {
					return r.Status == Violated || r.Status == Unknown
				}) {
					t.Fatalf("nothing was found in %+v", s.audit.Orders.Rows)
				}
			})
			if judged < 100 {
				t.Errorf("only %d sales could show the damage", judged)
			}
		})
	}
}
