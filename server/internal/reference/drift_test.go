package reference

import (
	"fmt"
	"testing"

	"seckillctl/server/internal/ledger"
	"seckillctl/server/internal/sale"
	"seckillctl/server/internal/testbed"
)

// loseOrder wins an order that never reaches the ledger, as when the queue loses its disk.
func (s *shop) loseOrder(o sale.Order) {
	s.t.Helper()
	s.expect(o, sale.Won)
	testbed.Must(s.t, s.redis.Del(s.t.Context(), s.outboxKey()).Err())
}

func (s *shop) wantDrift(worker *Worker, want string) {
	s.t.Helper()
	d, redisStock := testbed.Got(worker.Drift(s.t.Context()))(s.t), "none"
	if d.RedisStock != nil {
		redisStock = fmt.Sprint(*d.RedisStock)
	}
	testbed.Equal(s.t, "drift",
		fmt.Sprintf("settled %t, agree %t, expected %d, ledger %d, redis %s, unstored %d, unclaimed %d",
			d.Settled, d.Agree, d.ExpectedStock, d.LedgerStock, redisStock, d.WinsWithoutOrder.Count,
			d.OrdersWithoutClaim.Count), want)
}

func TestReorderBringsBackALostOrderAndNeverMakesASecond(t *testing.T) {
	t.Parallel()
	onBoth(t, sale.Sale{Stock: 5}, func(t *testing.T, s *shop) {
		s.loseOrder(order("a", "ann", 2))
		seller, worker := s.sellerAt(s.redis.Address), s.newWorker()
		reorder := func(buyer string) string { return testbed.Got(seller.Reorder(t.Context(), buyer))(t) }
		testbed.Equal(t, "with no win", reorder("bob"), "")
		testbed.Equal(t, "the order", reorder("ann"), "a")
		resent := s.Sale.Key("resent:ann")
		testbed.Must(t, s.redis.Set(t.Context(), resent, 1, 0).Err()) // so that the second does not pass meanwhile
		testbed.Equal(t, "too soon", reorder("ann"), "a")
		testbed.Equal(t, "outbox", s.outboxLength(), 1)
		testbed.Must(t, s.redis.Del(t.Context(), resent).Err())
		reorder("ann")
		testbed.Equal(t, "outbox after the rest", s.outboxLength(), 2)

		s.run(worker)
		s.awaitDrained(worker)
		testbed.Equal(t, "status", s.status("ann"), sale.Status{OrderID: "a", Stored: true})
		testbed.Equal(t, "parked", len(s.parked()), 0)
		s.wantSaleState(3, 1)
	})
}

func TestDriftShowsWhatIsWrongAndRepairFixesIt(t *testing.T) {
	t.Parallel()
	onBoth(t, sale.Sale{Stock: 10}, func(t *testing.T, s *shop) {
		worker := s.newWorker()
		s.sell(order("a", "ann", 1), order("b", "bob", 2))
		s.wantDrift(worker, "settled true, agree true, expected 7, ledger 7, redis 7, unstored 0, unclaimed 0")
		s.expect(order("c", "cat", 4), sale.Won)
		s.wantDrift(worker, "settled false, agree false, expected 7, ledger 7, redis 3, unstored 1, unclaimed 0")
		testbed.Must(t, s.redis.Del(t.Context(), s.outboxKey(), s.claimKey(1, "bob")).Err())
		testbed.Must(t, s.redis.Decr(t.Context(), s.stockKey()).Err())
		s.wantDrift(worker, "settled true, agree false, expected 7, ledger 7, redis 2, unstored 1, unclaimed 1")

		stop := s.run(worker)
		testbed.Must(t, worker.Repair(t.Context()))
		s.wantDrift(worker, "settled true, agree true, expected 3, ledger 3, redis 3, unstored 0, unclaimed 0")
		s.expect(order("b2", "bob", 1), sale.Duplicate)

		stop()
		testbed.Must(t, s.redis.FlushAll(t.Context()).Err())
		s.wantDrift(worker, "settled true, agree false, expected 3, ledger 3, redis none, unstored 0, unclaimed 3")
	})
}

// A recount that lowers the ledger's stock makes reconcile halt the sale before the repair does.
func TestARepairKeepsAWinThoughTheSaleIsHaltedAlready(t *testing.T) {
	t.Parallel()
	s := newShop(t, sale.Sale{Stock: 5})
	s.loseOrder(order("a", "ann", 2))
	testbed.Must(t, s.Ledger.EndUnchecked(t.Context(), s.Sale.ID, []sale.Order{order("none", "nobody", 9)}))
	testbed.Got(s.halt(t.Context(), 1))(t)

	worker, repaired := s.newWorker(), make(chan error, 1)
	go func() { repaired <- worker.Repair(t.Context()) }()
	testbed.Await(t, "the win to be stored", func() bool { return s.state().Stock == 3 })
	s.run(worker)
	testbed.Must(t, <-repaired)
	s.wantDrift(worker, "settled true, agree true, expected 3, ledger 3, redis 3, unstored 0, unclaimed 0")
}

func TestARepairLeavesAStagedEpochToOpen(t *testing.T) {
	t.Parallel()
	s := newShop(t, sale.Sale{Stock: 5})
	testbed.Must(t, s.Ledger.RaiseEpoch(t.Context(), s.Sale.ID, 1))
	testbed.Must(t, s.redis.HSet(t.Context(), s.saleKey(), "epoch", 2, "state", "staged").Err())
	wantError(t, s.Repair(t.Context()), ledger.ErrRebuilding)
	testbed.Must(t, s.reconcile(t.Context()))
	s.expect(order("a", "ann", 1), sale.Won)
}
