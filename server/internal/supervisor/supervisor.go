// Package supervisor runs the background work of every sale in one worker process.
package supervisor

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"seckillctl/server/internal/consumer"
	"seckillctl/server/internal/ledger"
	"seckillctl/server/internal/queue"
	"seckillctl/server/internal/registry"
	"seckillctl/server/internal/retry"
	"seckillctl/server/internal/sale"
)

// Supervisor is safe for concurrent use.
type Supervisor struct {
	Sales *registry.Registry[*SaleWorker]

	db      *ledger.Ledger
	orders  queue.Queue
	expires bool
	working sync.WaitGroup
}

// SaleWorker is the worker of one sale.
type SaleWorker struct {
	sale.Worker
	prepared chan struct{}
	failure  atomic.Pointer[error] // of the last try to prepare
}

// Start runs the consumer, and a worker for each sale that exists or is created later. All stop when ctx ends. expires
// says whether the design ever ends an overdue order.
func Start(
	ctx context.Context, newWorker func(*registry.Listing) sale.Worker, c *consumer.Consumer, expires bool,
) *Supervisor {
	s := &Supervisor{db: c.Ledger, orders: c.Orders, expires: expires}
	everySale := func(ledger.SaleState) bool { return true }
	s.Sales = registry.New(s.db, everySale, func(listing *registry.Listing) *SaleWorker {
		worker := &SaleWorker{Worker: newWorker(listing), prepared: make(chan struct{})}
		s.working.Go(func() { worker.work(ctx) })
		return worker
	})
	c.WriterOf = func(ctx context.Context, saleID int64) (consumer.Writer, error) {
		worker, err := s.Sales.Find(ctx, saleID)
		if err != nil {
			return nil, err
		}
		if writer, ok := worker.Worker.(consumer.Writer); ok {
			return writer, nil
		}
		return nil, ledger.ErrNoSale
	}
	s.working.Go(func() { s.Sales.Follow(ctx) })
	s.working.Go(func() { c.Run(ctx) })
	s.working.Go(func() { retry.Repeat(ctx, "measuring the sales", measureEvery, s.measure) })
	return s
}

func (w *SaleWorker) work(ctx context.Context) {
	err := retry.UntilSuccess(ctx, "preparing the sale", func() error {
		err := w.Prepare(ctx)
		w.failure.Store(&err)
		return err
	})
	if err == nil {
		close(w.prepared)
		w.Run(ctx)
	}
}

// Prepared waits until a sale's stock is loaded, and returns its worker.
func (s *Supervisor) Prepared(ctx context.Context, saleID int64) (sale.Worker, error) {
	worker, err := s.Sales.Find(ctx, saleID)
	if err != nil {
		return nil, err
	}
	select {
	case <-worker.prepared:
		return worker.Worker, nil
	case <-ctx.Done():
		return nil, fmt.Errorf("cannot prepare sale %d: %w",
			saleID, cmp.Or(*cmp.Or(worker.failure.Load(), new(error)), ctx.Err()))
	}
}

// Backlog is zero only if no order is on its way to the ledger, is overdue, or is waiting for a restock in Redis. It
// checks the stages in the order in which orders pass through them, so it misses none.
func (s *Supervisor) Backlog(ctx context.Context) (total int64, err error) {
	add := func(count int64, failure error) { total, err = total+count, cmp.Or(err, failure) }
	sales := s.Sales.All()
	for _, worker := range sales {
		add(worker.Backlog(ctx))
	}
	if s.orders != nil {
		add(s.orders.Depth(ctx))
	}
	for id := range sales {
		if s.expires {
			add(s.db.Unfinished(ctx, id))
		}
	}
	return total, err
}

// Wait returns once all work has stopped.
func (s *Supervisor) Wait() { s.working.Wait() }
