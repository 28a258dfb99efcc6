package reference

import (
	"context"
	"log/slog"
	"os"
	"sync"
	"testing"

	"seckillctl/internal/platform/redisurl"
	"seckillctl/internal/settings"
	"seckillctl/server/internal/consumer"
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
	return newShopOn(t, item, testbed.StartRedis(t, redisArgs...))
}

func newShopOn(t *testing.T, item sale.Sale, redis *testbed.Redis) *shop {
	t.Helper()
	item.ID = 1
	db := testbed.Got(ledger.Open(testbed.LedgerURL(t), 4))(t)
	t.Cleanup(func() { _ = db.Close() })
	s := &shop{
		Worker: &Worker{Stores: Stores{Sale: item, Settings: settings.Default(), Ledger: db}}, t: t, redis: redis,
	}
	s.Stores = s.storesAt(s.redis.Address)
	testbed.Must(t, db.Migrate(t.Context()))
	testbed.Got(db.CreateSale(t.Context(), item))(t)
	testbed.Must(t, s.Prepare(t.Context()))
	return s
}

// onBoth runs a test on a real Redis, and on the emulation that is used where none is installed.
func onBoth(t *testing.T, item sale.Sale, test func(*testing.T, *shop)) {
	t.Run("redis", func(t *testing.T) { test(t, newShop(t, item)) })
	t.Run("miniredis", func(t *testing.T) { test(t, newShopOn(t, item, testbed.StartMiniredis(t))) })
}

func (s *shop) storesAt(redisAddress string) Stores {
	s.t.Helper()
	address, err := redisurl.Parse("redis://" + redisAddress)
	testbed.Must(s.t, err)
	stores := Stores{
		Sale: s.Sale, Settings: s.Settings, Ledger: s.Ledger, Redis: master.Open(address, nil, s.Sale.Key("fence")),
	}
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
	orders, err := queue.Open(s.broker, queue.Orders)
	testbed.Must(s.t, err)
	s.t.Cleanup(orders.Close)
	testbed.Must(s.t, orders.Declare(s.t.Context()))
	return &Worker{Stores: s.storesAt(s.redis.Address), Queue: orders}
}

func (s *shop) run(workers ...*Worker) (stop func()) {
	ctx, cancel := context.WithCancel(s.t.Context())
	var running sync.WaitGroup
	for _, worker := range workers {
		in := &consumer.Consumer{
			Orders: worker.Queue, Ledger: s.Ledger,
			WriterOf: func(context.Context, int64) (consumer.Writer, error) { return worker, nil },
		}
		running.Go(func() { worker.Run(ctx) })
		running.Go(func() { in.Run(ctx) })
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
		return err == nil && backlog == 0 && testbed.Got(worker.Queue.Depth(s.t.Context()))(s.t) == 0
	})
}

// sell wins orders and stores them, as a running worker would.
func (s *shop) sell(orders ...sale.Order) {
	s.t.Helper()
	for _, o := range orders {
		s.expect(o, sale.Won)
	}
	s.store(s.state().Epoch, orders...)
	testbed.Must(s.t, s.redis.Del(s.t.Context(), s.outboxKey()).Err())
}

func (s *shop) wantSaleState(stock, epoch int64) {
	s.t.Helper()
	testbed.Equal(s.t, "the sale's state",
		s.state(), ledger.SaleState{Sale: s.Sale, Stock: stock, Epoch: epoch, Installed: true})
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

// store writes to the ledger without changing Redis.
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

func (s *shop) state() ledger.SaleState {
	s.t.Helper()
	state, err := s.Ledger.SaleState(s.t.Context(), s.Sale.ID)
	testbed.Must(s.t, err)
	return state
}

func (s *shop) status(buyer string) sale.Status {
	s.t.Helper()
	status, err := NewSeller(s.t.Context(), s.Stores, 0).Status(s.t.Context(), buyer)
	testbed.Must(s.t, err)
	return status
}

func (s *shop) parked() []ledger.Parked {
	s.t.Helper()
	parked, err := s.Ledger.ListParked(s.t.Context())
	testbed.Must(s.t, err)
	return parked
}

// closeWindow moves the closing time into the past.
func (s *shop) closeWindow() {
	s.t.Helper()
	testbed.Must(s.t, s.redis.HSet(s.t.Context(), s.saleKey(), "closes", 1).Err())
}
