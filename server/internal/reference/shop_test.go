package reference

import (
	"context"
	"log/slog"
	"os"
	"sync"
	"testing"

	"seckillctl/internal/redisurl"
	"seckillctl/server/internal/ledger"
	"seckillctl/server/internal/master"
	"seckillctl/server/internal/queue"
	"seckillctl/server/internal/sale"
	"seckillctl/server/internal/testbed"
)

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	os.Exit(m.Run())
}

// shop is a prepared sale on real stores. Nothing moves orders along until a test calls run.
type shop struct {
	*Worker
	t      *testing.T
	redis  *testbed.Redis
	broker string
}

func newShop(t *testing.T, item sale.Sale, redisArgs ...string) *shop {
	t.Helper()
	item.ID = 1
	books, err := ledger.Open(testbed.LedgerURL(t))
	testbed.Must(t, err)
	t.Cleanup(func() { _ = books.Close() })
	s := &shop{Worker: &Worker{Stores: Stores{Sale: item, Ledger: books}}, t: t, redis: testbed.StartRedis(t, redisArgs...)}
	s.Stores = s.storesAt(s.redis.Address)
	testbed.Must(t, books.Migrate(t.Context()))
	testbed.Must(t, books.CreateSale(t.Context(), item))
	testbed.Must(t, s.Prepare(t.Context()))
	return s
}

func (s *shop) storesAt(redisAddress string) Stores {
	s.t.Helper()
	address, err := redisurl.Parse("redis://" + redisAddress)
	testbed.Must(s.t, err)
	stores := Stores{Sale: s.Sale, Ledger: s.Ledger, Redis: master.Open(address, nil, s.Sale.Key("fence"))}
	s.t.Cleanup(stores.Redis.Close)
	return stores
}

func (s *shop) sellerAt(redisAddress string) *Seller {
	return NewSeller(s.t.Context(), s.storesAt(redisAddress), 0)
}

// newWorker has connections of its own, as another process would.
func (s *shop) newWorker() *Worker {
	s.t.Helper()
	if s.broker == "" {
		s.broker = testbed.StartNATS(s.t)
	}
	orders, err := queue.Open(s.broker)
	testbed.Must(s.t, err)
	s.t.Cleanup(orders.Close)
	testbed.Must(s.t, orders.Declare(s.t.Context()))
	return &Worker{Stores: s.storesAt(s.redis.Address), Queue: orders}
}

func (s *shop) run(workers ...*Worker) (stop func()) {
	ctx, cancel := context.WithCancel(s.t.Context())
	var running sync.WaitGroup
	for _, worker := range workers {
		running.Go(func() { worker.Run(ctx) })
	}
	stop = func() {
		cancel()
		running.Wait()
	}
	s.t.Cleanup(stop)
	return stop
}

func (s *shop) awaitDrained(worker *Worker) {
	s.t.Helper()
	testbed.Await(s.t, "the backlog to drain", func() bool {
		backlog, err := worker.Backlog(s.t.Context())
		return err == nil && backlog == 0
	})
}

func order(id, buyer string, quantity int64) sale.Order {
	return sale.Order{ID: id, Buyer: buyer, Quantity: quantity}
}

// expect decides one order through a seller.
func (s *shop) expect(o sale.Order, want sale.Outcome) {
	s.t.Helper()
	outcome, err := NewSeller(s.t.Context(), s.Stores, 0).Buy(s.t.Context(), o)
	testbed.Must(s.t, err)
	testbed.Equal(s.t, "outcome of "+o.ID, outcome, want)
}

// store writes to the ledger behind Redis's back.
func (s *shop) store(epoch int64, orders ...sale.Order) {
	s.t.Helper()
	var entries []ledger.Entry
	for _, o := range orders {
		entries = append(entries, ledger.Entry{Order: o, Epoch: epoch})
	}
	_, err := s.Ledger.StoreOrPark(s.t.Context(), s.Sale.ID, entries)
	testbed.Must(s.t, err)
}

func (s *shop) stock() int64 {
	s.t.Helper()
	stock, err := s.redis.Get(s.t.Context(), s.stockKey()).Int64()
	testbed.Must(s.t, err)
	return stock
}

func (s *shop) outboxLength() int64 {
	s.t.Helper()
	length, err := s.redis.XLen(s.t.Context(), s.outboxKey()).Result()
	testbed.Must(s.t, err)
	return length
}

func (s *shop) claims() int {
	s.t.Helper()
	keys, err := s.redis.Keys(s.t.Context(), s.claimPrefix()+"*").Result()
	testbed.Must(s.t, err)
	return len(keys)
}

func (s *shop) standing() ledger.Standing {
	s.t.Helper()
	standing, err := s.Ledger.Standing(s.t.Context(), s.Sale.ID)
	testbed.Must(s.t, err)
	return standing
}

func (s *shop) status(buyer string) sale.Status {
	s.t.Helper()
	status, err := NewSeller(s.t.Context(), s.Stores, 0).Status(s.t.Context(), buyer)
	testbed.Must(s.t, err)
	return status
}

func (s *shop) parked() []ledger.Parked {
	s.t.Helper()
	parked, err := s.Ledger.ListParked(s.t.Context(), s.Sale.ID)
	testbed.Must(s.t, err)
	return parked
}

// closeWindow moves the closing time into the past.
func (s *shop) closeWindow() {
	s.t.Helper()
	testbed.Must(s.t, s.redis.HSet(s.t.Context(), s.saleKey(), "closes", 1).Err())
}
