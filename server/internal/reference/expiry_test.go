package reference

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"seckillctl/internal/platform/unit"
	"seckillctl/server/internal/ledger"
	"seckillctl/server/internal/sale"
	"seckillctl/server/internal/testbed"
)

const (
	often = unit.Duration(10 * time.Millisecond)
	never = unit.Duration(time.Hour)
)

func (s *shop) cancel(orderID string) {
	s.t.Helper()
	testbed.Must(s.t, NewSeller(s.t.Context(), s.Stores, 0).Cancel(s.t.Context(), orderID))
}

func (s *shop) unfinished() int64 {
	s.t.Helper()
	return testbed.Got(s.Ledger.Unfinished(s.t.Context(), s.Sale.ID))(s.t)
}

func (s *shop) awaitReturned(units int64) {
	s.t.Helper()
	testbed.Await(s.t, "the units to return", func() bool { return s.state().Returned >= units && s.unfinished() == 0 })
	testbed.Equal(s.t, "units returned", s.state().Returned, units)
}

func TestACancelledOrderReturnsItsUnitsAndCouponAndTheBuyerBuysAgain(t *testing.T) {
	t.Parallel()
	onBoth(t, sale.Sale{Stock: 2, Price: 10}, func(t *testing.T, s *shop) {
		testbed.Got(s.Ledger.IssueCoupon(t.Context(), ledger.Coupon{Code: "SAVE", Buyer: "ann", Discount: 3}))(t)
		worker := s.newWorker()
		s.run(worker)
		for round, id := range []string{"first", "second"} {
			s.expect(sale.Order{ID: id, Buyer: "ann", Quantity: 2, Coupon: "SAVE"}, sale.Won)
			s.awaitDrained(worker)
			testbed.Equal(t, "amount", testbed.Got(s.Ledger.Order(t.Context(), s.Sale.ID, id))(t).Amount(), 17)
			s.cancel(id)
			s.cancel(id)
			testbed.Equal(t, "status", s.status("ann"), sale.Status{})
			s.awaitReturned(int64(2 * (round + 1)))
			testbed.Equal(t, "stock", s.stock(), 2)
		}
	})
}

func TestPaymentsThatRaceSeveralWorkersCauseNoRebuild(t *testing.T) {
	t.Parallel()
	const stock, buyers, rounds = 30, 10, 4
	s := newShop(t, sale.Sale{Stock: stock, PayWithin: 20 * time.Millisecond})
	s.Settings.Orders.SweepEvery = often
	s.run(s.newWorker(), s.newWorker(), s.newWorker())
	seller, ctx := s.sellerAt(s.redis.Address), t.Context()

	// Each buyer lets some orders expire, and then tries to pay at the deadline.
	paid := make([]bool, buyers)
	var crowd sync.WaitGroup
	for buyer := range buyers {
		crowd.Go(func() {
			for round := range rounds {
				o := order(fmt.Sprint(buyer, "-", round), fmt.Sprint(buyer), 3)
				testbed.Await(t, "a win", func() bool { return testbed.Got(seller.Buy(ctx, o))(t) == sale.Won })
				testbed.Await(t, "the deadline", func() bool {
					record, err := s.Ledger.Order(ctx, s.Sale.ID, o.ID)
					return err == nil && time.Now().After(record.Expires)
				})
				if round == rounds-1 {
					paid[buyer] = testbed.Got(s.Ledger.Pay(ctx, s.Sale.ID, o.ID, "p"))(t).State == sale.Paid
				}
			}
		})
	}
	crowd.Wait()
	var sold int64
	for buyer, hasPaid := range paid {
		if testbed.Equal(t, "holds an order", s.status(fmt.Sprint(buyer)).Stored, hasPaid); hasPaid {
			sold += 3
		}
	}
	s.awaitReturned(3*buyers*rounds - sold)
	testbed.Equal(t, "stock in Redis", s.stock(), stock-sold)
	testbed.Equal(t, "stock in the ledger", s.state().Stock, stock-sold)
	testbed.Equal(t, "epoch", s.state().Epoch, 1)
	testbed.Equal(t, "parked", len(s.parked()), 0)
}

// Redis has taken the units back, and the mark still stands: as after a lost reply, or a crash before it was cleared.
func TestARestockCutShortReturnsNothingTwice(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ rebuild, buyAgain bool }{
		"at once": {}, "after a new win": {buyAgain: true}, "after a rebuild": {rebuild: true},
		"after both": {true, true},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t, sale.Sale{Stock: 5})
			s.sell(order("a", "ann", 2))
			s.cancel("a")
			testbed.Must(t, releaseScript.Load(t.Context(), s.redis).Err())
			proxy := testbed.StartProxy(t, s.redis.Address)
			proxy.OnScriptReply(func() bool { return false })
			if err := (&Worker{Stores: s.storesAt(proxy.Address)}).restock(t.Context()); err == nil {
				t.Fatal("the restock reported no failure")
			}
			testbed.Equal(t, "stock", s.stock(), 5)
			testbed.Equal(t, "marks", s.unfinished(), 1)

			want := int64(5)
			if c.buyAgain {
				s.sell(order("a2", "ann", 1))
				want--
			}
			if c.rebuild {
				testbed.Must(t, s.redis.FlushAll(t.Context()).Err())
				testbed.Must(t, s.newWorker().reconcile(t.Context()))
			}
			testbed.Must(t, s.restock(t.Context()))
			testbed.Equal(t, "stock at the end", s.stock(), want)
			testbed.Equal(t, "claims at the end", int64(s.claims()), 5-want)
			testbed.Equal(t, "marks at the end", s.unfinished(), 0)
		})
	}
}

func TestARebuildBeforeTheRestockCountsTheUnitsOnce(t *testing.T) {
	t.Parallel()
	onBoth(t, sale.Sale{Stock: 5}, func(t *testing.T, s *shop) {
		s.sell(order("a", "ann", 2), order("b", "bob", 1))
		s.cancel("a")
		testbed.Must(t, s.redis.FlushAll(t.Context()).Err())
		wantError(t, s.restock(t.Context()), ledger.ErrRebuilding)
		testbed.Must(t, s.newWorker().reconcile(t.Context()))
		testbed.Must(t, s.restock(t.Context()))
		testbed.Equal(t, "stock", s.stock(), 4)

		s.cancel("b") // its claim was loaded from the ledger
		testbed.Must(t, s.restock(t.Context()))
		testbed.Equal(t, "stock after another", s.stock(), 5)
		testbed.Equal(t, "marks", s.unfinished(), 0)
	})
}

func TestEitherANotificationOrTheSweepExpiresAnOrder(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		events string
		listen bool
		sweep  unit.Duration
	}{"notified": {"Kx", true, never}, "Redis is silent": {"", true, often}, "not listening": {"Kx", false, often}} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t, sale.Sale{Stock: 5, PayWithin: 100 * time.Millisecond},
				"--notify-keyspace-events", c.events)
			s.Settings.Orders.Notifications, s.Settings.Orders.SweepEvery = c.listen, c.sweep
			s.run(s.newWorker())
			testbed.Await(t, "the subscription", func() bool {
				return (s.redis.PubSubNumPat(t.Context()).Val() == 1) == c.listen
			})
			s.expect(order("a", "ann", 2), sale.Won)
			s.awaitReturned(2)
			testbed.Equal(t, "state", testbed.Got(s.Ledger.Order(t.Context(), s.Sale.ID, "a"))(t).State, sale.Expired)
			testbed.Equal(t, "stock", s.stock(), 5)
		})
	}
}

func TestTheSweepBansAtTheSetCountIfGuardsAreOn(t *testing.T) {
	t.Parallel()
	s := newShop(t, sale.Sale{Stock: 5, PayWithin: time.Millisecond})
	for i, step := range []struct {
		enabled  bool
		banAfter int
		want     string
	}{{true, 2, "[]"}, {false, 2, "[]"}, {true, 0, "[]"}, {true, 4, "[ann]"}} {
		s.Settings.Guards.Enabled, s.Settings.Guards.BanAfter = step.enabled, step.banAfter
		s.sell(order(fmt.Sprint(i), "ann", 1))
		testbed.Await(t, "the deadline", func() bool { return s.unfinished() == 1 })
		testbed.Must(t, s.sweep(t.Context()))
		testbed.Must(t, s.restock(t.Context()))
		testbed.Equal(t, fmt.Sprint("banned at step ", i),
			fmt.Sprint(testbed.Got(s.Ledger.Banned(t.Context()))(t)), step.want)
	}
}
