package invariant

import (
	"flag"
	"log"
	"os"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"seckillctl/internal/evidence/history"
)

// TestMain fixes the seed, so that a failure repeats. Flags on the command line still win.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.nofailfile": "true", "rapid.checks": "1000"} {
		if err := flag.Set(name, value); err != nil {
			log.Fatal(err)
		}
	}
	os.Exit(m.Run())
}

func TestCorrectSalesPass(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for _, result := range correctSale(t).judge().Results {
			if result.Status != Held && result.Status != Skipped {
				t.Fatalf("%+v", result)
			}
		}
	})
}

func TestLessEvidenceNeverFailsACorrectSale(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := correctSale(t)
		s.Roster.Anonymous, s.audit.Settled = s.maybe("anonymous"), !s.maybe("unsettled")
		if s.maybe("no ids") {
			for _, r := range s.requests {
				r.Order = ""
			}
		}
		switch rapid.SampledFrom([]string{"nothing", "state", "orders", "audit", "end of the history"}).Draw(t,
			"lacks") {
		case "state":
			s.stateless = true
		case "orders":
			s.ordersFail()
		case "audit":
			s.noAudit()
		case "end of the history":
			s.requests, s.Complete = s.requests[:s.between(0, len(s.requests), "kept")], false
		}
		for _, result := range s.judge().Results {
			if result.Status == Violated {
				t.Fatalf("%+v", result)
			}
		}
	})
}

// promised picks a live order whose buyer was told of it and never asked to cancel it.
func (s *shop) promised() *hold {
	return rapid.SampledFrom(s.where(func(h *hold, o *history.Order) bool {
		return h.win != nil && o.State != history.Cancelled && !s.asked(history.Cancel, o, history.Unknown)
	})).Draw(s.t, "victim")
}

func (s *shop) paid() *hold {
	return rapid.SampledFrom(s.where(func(_ *hold, o *history.Order) bool {
		return s.asked(history.Pay, o, history.Won) && !s.asked(history.Cancel, o, history.Unknown)
	})).Draw(s.t, "victim")
}

func (s *shop) asked(action history.Action, o *history.Order, outcome history.Outcome) bool {
	return slices.ContainsFunc(s.requests, func(r *history.Request) bool {
		return r.Action == action && r.Order == o.ID && r.Final == outcome
	})
}

var corruptions = []struct {
	name     string
	caughtBy []string
	spoil    func(*shop)
}{
	{"drop an order", []string{"no-lost-order"}, func(s *shop) {
		row := s.promised().row
		s.audit.Orders.Rows = slices.Delete(s.audit.Orders.Rows, row, row+1)
	}},
	{"duplicate an order", []string{"no-phantom-order"}, func(s *shop) {
		s.audit.Orders.Rows = append(s.audit.Orders.Rows, *s.row(s.promised()))
	}},
	{"change the buyer", []string{"no-lost-order", "no-phantom-order"}, func(s *shop) {
		s.row(s.promised()).Buyer = user(outsider)
	}},
	{"change the quantity", []string{"no-lost-order"}, func(s *shop) { s.row(s.promised()).Quantity++ }},
	{"change the id", []string{"no-lost-order"}, func(s *shop) { s.row(s.promised()).ID += "0" }},
	{"an order for a refused buyer", []string{"no-phantom-order"}, func(s *shop) {
		s.ask(outsider, history.SoldOut, "")
		s.store(outsider, "extra", history.Unpaid)
	}},
	{"promise more than is left", []string{"no-oversell"}, func(s *shop) {
		unpromised := s.Run.Sale.Stock - s.lateCame
		for _, h := range s.where(func(h *hold, o *history.Order) bool {
			return h.win != nil && o.State != history.Cancelled
		}) {
			unpromised -= s.row(h).Quantity
		}
		s.win(outsider, "extra").Quantity = unpromised + 1
	}},
	{"store more than is left", []string{"no-oversell"}, func(s *shop) { s.place(outsider, int(s.left())+1) }},
	{"sell past the buyer's limit", []string{"one-order-per-user"}, func(s *shop) {
		buyer := s.promised().buyer
		for range s.Run.Sale.PerUser {
			s.win(buyer, s.row(s.place(buyer, 1)).ID)
		}
	}},
	{"miscount a store", []string{"counts-reconcile"}, func(s *shop) {
		s.miscount = rapid.SampledFrom([]int64{-2, -1, 1, 2}).Draw(s.t, "by")
	}},
	{"a negative sample", []string{"no-negative-stock"}, func(s *shop) { s.sample(-1) }},
	{"cancel unasked", []string{"no-lost-order"}, func(s *shop) {
		chosen := s.promised()
		if s.Run.Sale.PayWithin > 0 {
			chosen = s.paid() // any other may have expired
		}
		s.row(chosen).State = history.Cancelled
	}},
	{"forget a payment", []string{"payment-final"}, func(s *shop) { s.row(s.paid()).State = history.Unpaid }},
	{"win before the opening", []string{"sale-window"}, func(s *shop) {
		s.Clock.Opens = new(s.promised().win.Answered + time.Second)
	}},
	{"win after the close", []string{"sale-window"}, func(s *shop) {
		s.Clock.Closes = new(s.now)
		s.wait(time.Second)
		s.sell(outsider, "extra", history.Unpaid)
	}},
	{"strand a unit", []string{"no-undersell"}, func(s *shop) {
		s.Clock.Closes = nil
		s.Run.Sale.Stock++
		s.wait(time.Second)
		s.refuseLate(history.SoldOut, LastingRefusal)
	}},
}

func TestEveryCorruptionIsCaught(t *testing.T) {
	for _, corruption := range corruptions {
		t.Run(corruption.name, rapid.MakeCheck(func(t *rapid.T) {
			s := correctSale(t)
			corruption.spoil(s)
			findings := s.judge()
			for _, id := range corruption.caughtBy {
				if result := resultOf(t, findings, id); result.Status != Violated || len(result.Cases) == 0 {
					t.Fatalf("want a violation with cases, got %+v", result)
				}
			}
		}))
	}
}
