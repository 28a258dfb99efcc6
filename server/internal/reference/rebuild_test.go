package reference

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"seckillctl/server/internal/ledger"
	"seckillctl/server/internal/sale"
	"seckillctl/server/internal/testbed"
)

func (s *shop) awaitOpen(epoch string) {
	s.t.Helper()
	testbed.Await(s.t, "epoch "+epoch+" to open", func() bool {
		fields := s.redis.HGetAll(s.t.Context(), s.saleKey()).Val()
		return fields["epoch"] == epoch && fields["state"] == "open"
	})
}

func TestARestartLeavesARunningSaleAlone(t *testing.T) {
	t.Parallel()
	s := newShop(t, sale.Sale{Stock: 5})
	s.expect(order("a", "ann", 2), sale.Won) // not stored yet, so the ledger still shows 5

	restarted := s.newWorker()
	restarted.Sale.Stock = 99
	testbed.Got(s.Ledger.CreateSale(t.Context(), restarted.Sale))(t)
	testbed.Must(t, restarted.Prepare(t.Context()))
	testbed.Must(t, restarted.reconcile(t.Context()))
	testbed.Equal(t, "stock", s.stock(), 3)
	s.wantSaleState(5, 1)
	s.expect(order("a2", "ann", 1), sale.Duplicate)
}

func TestARedisThatIsWrongIsRebuiltFromTheLedger(t *testing.T) {
	t.Parallel()
	for name, damage := range map[string]func(*shop){
		"flushed":   func(s *shop) { testbed.Must(s.t, s.redis.FlushAll(s.t.Context()).Err()) },
		"no stock":  func(s *shop) { testbed.Must(s.t, s.redis.Del(s.t.Context(), s.stockKey()).Err()) },
		"bad stock": func(s *shop) { testbed.Must(s.t, s.redis.Set(s.t.Context(), s.stockKey(), "many", 0).Err()) },
		"trailing": func(s *shop) {
			testbed.Must(s.t, s.redis.Del(s.t.Context(), s.claimKey(1, "ann")).Err())
			testbed.Must(s.t, s.redis.IncrBy(s.t.Context(), s.stockKey(), 2).Err())
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t, sale.Sale{Stock: 5})
			first, second := s.newWorker(), s.newWorker()
			stop := s.run(first, second)
			s.expect(order("a", "ann", 2), sale.Won)
			s.awaitDrained(first)

			damage(s)
			s.awaitOpen("2")
			s.expect(order("a2", "ann", 1), sale.Duplicate)
			testbed.Equal(t, "stock", s.stock(), 3)
			s.expect(order("b", "bob", 3), sale.Won)
			s.awaitDrained(first)
			stop()
			s.wantSaleState(0, 2)
		})
	}
}

func TestWorkersThatRaceRaiseTheEpochOnce(t *testing.T) {
	t.Parallel()
	const sold = claimsPerCall + 1
	s := newShop(t, sale.Sale{Stock: sold + 4})
	orders := make([]sale.Order, sold)
	for i := range orders {
		orders[i] = order(fmt.Sprint("o", i), fmt.Sprint(i), 1)
	}
	s.store(1, orders...)
	testbed.Must(t, s.redis.FlushAll(t.Context()).Err())

	var racing sync.WaitGroup
	for _, worker := range []*Worker{s.newWorker(), s.newWorker()} {
		racing.Go(func() {
			if err := worker.reconcile(t.Context()); err != nil {
				t.Error(err)
			}
		})
	}
	racing.Wait()
	s.wantSaleState(4, 2)
	testbed.Equal(t, "stock", s.stock(), 4)
	testbed.Equal(t, "claims", s.claims(), sold)
}

func TestASlowWorkerCannotUndoAFinishedRebuild(t *testing.T) {
	t.Parallel()
	s := newShop(t, sale.Sale{Stock: 5})
	quick, slow := s.newWorker(), s.newWorker()
	testbed.Must(t, s.redis.FlushAll(t.Context()).Err())
	testbed.Must(t, quick.reconcile(t.Context()))
	s.expect(order("a", "ann", 1), sale.Won)

	testbed.Must(t, slow.endEpoch(t.Context(), ledger.SaleState{Epoch: 1, Installed: true}))
	testbed.Must(t, slow.install(t.Context(), ledger.SaleState{Sale: s.Sale, Stock: 5, Epoch: 2}))
	s.expect(order("b", "bob", 1), sale.Won)
	testbed.Equal(t, "stock", s.stock(), 3)
	testbed.Equal(t, "epoch", s.state().Epoch, 2)
}

func TestARebuildHaltsSellingAndWaitsForOrdersOnTheirWay(t *testing.T) {
	t.Parallel()
	s := newShop(t, sale.Sale{Stock: 5})
	worker := s.newWorker()
	s.expect(order("a", "ann", 1), sale.Won)
	testbed.Must(t, s.redis.Set(t.Context(), s.stockKey(), 9, 0).Err())

	testbed.Must(t, worker.reconcile(t.Context()))
	s.expect(order("b", "bob", 1), sale.Unavailable)
	testbed.Equal(t, "epoch with an order in the outbox", s.state().Epoch, 1)
	testbed.Must(t, worker.relay(t.Context()))
	testbed.Must(t, worker.reconcile(t.Context()))
	testbed.Equal(t, "epoch with an order in the queue", s.state().Epoch, 1)

	s.run(worker)
	s.awaitOpen("2")
	testbed.Equal(t, "stock", s.stock(), 4)
	testbed.Equal(t, "status", s.status("ann"), sale.Status{OrderID: "a", Stored: true})
}

func TestARebuildCutShortIsFinished(t *testing.T) {
	t.Parallel()
	for name, marked := range map[string]bool{"after staging": false, "after marking it installed": true} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t, sale.Sale{Stock: 5})
			testbed.Must(t, s.Ledger.RaiseEpoch(t.Context(), s.Sale.ID, 1))
			testbed.Must(t, s.redis.HSet(t.Context(), s.saleKey(), "epoch", 2, "state", "staged").Err())
			if marked {
				testbed.Must(t, s.Ledger.MarkInstalled(t.Context(), s.Sale.ID, 2))
			}
			s.expect(order("a", "ann", 1), sale.Unavailable)
			testbed.Must(t, s.reconcile(t.Context()))
			s.expect(order("a", "ann", 1), sale.Won)
			s.wantSaleState(5, 2)
		})
	}
}

func TestALedgerOlderThanRedisIsReported(t *testing.T) {
	t.Parallel()
	s := newShop(t, sale.Sale{Stock: 5})
	testbed.Must(t, s.redis.HSet(t.Context(), s.saleKey(), "epoch", 7).Err())
	if err := s.reconcile(t.Context()); err == nil || !strings.Contains(err.Error(), "right ledger") {
		t.Errorf("got %v", err)
	}
	testbed.Equal(t, "epoch", s.state().Epoch, 1)
}

func TestAMessageFromBeforeARebuildIsParked(t *testing.T) {
	t.Parallel()
	s := newShop(t, sale.Sale{Stock: 5})
	worker := s.newWorker()
	s.run(worker)
	testbed.Must(t, s.redis.FlushAll(t.Context()).Err())
	s.awaitOpen("2")

	testbed.Must(t, worker.Queue.Publish(t.Context(),
		[]byte(`{"sale":1,"epoch":1,"orders":[{"id":"a","buyer":"ann","quantity":1}]}`)))
	s.awaitDrained(worker)
	testbed.Equal(t, "parked", fmt.Sprint(s.parked()), fmt.Sprint([]ledger.Parked{
		{ID: 1, Sale: 1, Epoch: 1, Order: order("a", "ann", 1), Reason: "won before a rebuild", State: ledger.Waiting},
	}))
	testbed.Equal(t, "stock in the ledger", s.state().Stock, 5)
}
