package reference

import (
	"context"
	"net"
	"sync/atomic"
	"testing"

	"seckillctl/internal/platform/redisurl"
	"seckillctl/server/internal/master"
	"seckillctl/server/internal/sale"
	"seckillctl/server/internal/testbed"
)

func (s *shop) setStopped(stopped bool) {
	s.t.Helper()
	testbed.Must(s.t, s.Ledger.SetStopped(s.t.Context(), s.Sale.ID, stopped))
}

// interruptedWorker lets something happen just before it first turns to Redis.
func (s *shop) interruptedWorker(meanwhile func()) *Worker {
	worker := s.newWorker()
	var done atomic.Bool
	worker.Redis = master.Open(testbed.Got(redisurl.Parse("redis://"+s.redis.Address))(s.t),
		func(ctx context.Context, network, address string) (net.Conn, error) {
			if !done.Swap(true) {
				meanwhile()
			}
			return new(net.Dialer).DialContext(ctx, network, address)
		}, s.Sale.Key("fence"))
	s.t.Cleanup(worker.Redis.Close)
	return worker
}

func TestARestockDuringReconciliationCausesNoRebuild(t *testing.T) {
	s := newShop(t, sale.Sale{Stock: 5})
	s.sell(order("a", "ann", 2))
	worker := s.interruptedWorker(func() {
		s.cancel("a")
		testbed.Must(t, s.restock(t.Context()))
	})
	testbed.Must(t, worker.reconcile(t.Context()))
	testbed.Equal(t, "stock", s.stock(), 5)
	testbed.Equal(t, "epoch", s.state().Epoch, 1)
	s.expect(order("b", "bob", 1), sale.Won)
}

func TestAStoppedSaleSellsNothingUntilItIsResumed(t *testing.T) {
	t.Parallel()
	onBoth(t, sale.Sale{Stock: 5}, func(t *testing.T, s *shop) {
		s.sell(order("a", "ann", 1))
		selling := s.state()
		s.setStopped(true)
		testbed.Must(t, s.Sync(t.Context()))
		s.expect(order("b", "bob", 1), sale.Closed)
		testbed.Must(t, s.sync(t.Context(), selling)) // a slow worker
		s.expect(order("b", "bob", 1), sale.Closed)

		testbed.Must(t, s.redis.FlushAll(t.Context()).Err())
		testbed.Must(t, s.newWorker().reconcile(t.Context()))
		s.expect(order("b", "bob", 1), sale.Closed)

		s.setStopped(false)
		testbed.Must(t, s.reconcile(t.Context())) // with no Sync, as when the admin's worker died
		s.expect(order("b", "bob", 1), sale.Won)
		testbed.Equal(t, "stock", s.stock(), 3)
	})
}

func TestAStopDuringARebuildAppliesOnceTheSaleReopens(t *testing.T) {
	s := newShop(t, sale.Sale{Stock: 5})
	testbed.Must(t, s.Ledger.RaiseEpoch(t.Context(), s.Sale.ID, 1))
	worker := s.interruptedWorker(func() {
		s.setStopped(true)
		testbed.Must(t, s.Sync(t.Context()))
	})
	testbed.Must(t, worker.reconcile(t.Context()))
	s.expect(order("a", "ann", 1), sale.Closed)
}

func TestTheBacklogIsBoundedUntilTheLedgerCatchesUp(t *testing.T) {
	t.Parallel()
	onBoth(t, sale.Sale{Stock: 10}, func(t *testing.T, s *shop) {
		s.Settings.Overload.MaxBacklog = 3
		s.expect(order("a", "ann", 2), sale.Won)
		s.expect(order("b", "bob", 1), sale.Won)
		s.expect(order("c", "cat", 1), sale.TooBusy)
		s.expect(order("b", "bob", 1), sale.Won)
		s.expect(order("b2", "bob", 1), sale.Duplicate)
		testbed.Equal(t, "stock", s.stock(), 7)
		testbed.Equal(t, "claims", s.claims(), 2)

		s.store(1, order("b", "bob", 1))
		testbed.Must(t, s.reconcile(t.Context()))
		s.expect(order("c", "cat", 1), sale.Won)
		s.expect(order("d", "dan", 1), sale.TooBusy)
		s.Settings.Overload.MaxBacklog = 0
		s.expect(order("d", "dan", 1), sale.Won)
	})
}
