// Package office runs the background work of every sale in one worker process.
package office

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"seckillctl/server/internal/intake"
	"seckillctl/server/internal/ledger"
	"seckillctl/server/internal/outage"
	"seckillctl/server/internal/queue"
	"seckillctl/server/internal/registry"
	"seckillctl/server/internal/sale"
)

// Office is safe for concurrent use.
type Office struct {
	Sales *registry.Registry[*Post]

	books   *ledger.Ledger
	orders  queue.Queue
	expires bool
	working sync.WaitGroup
}

// Post is the worker of one sale.
type Post struct {
	sale.Worker
	prepared chan struct{}
	failure  atomic.Pointer[error] // of the last try to prepare
}

// Open starts a worker for each sale, now and as they are created, and the intake. All stop when ctx ends.
// expires says whether the design ever ends an overdue order.
func Open(ctx context.Context, newWorker func(*registry.Listing) sale.Worker, in *intake.Intake, expires bool) *Office {
	o := &Office{books: in.Ledger, orders: in.Orders, expires: expires}
	o.Sales = registry.New(o.books, func(ledger.Standing) bool { return true }, func(listing *registry.Listing) *Post {
		post := &Post{Worker: newWorker(listing), prepared: make(chan struct{})}
		o.working.Go(func() { post.work(ctx) })
		return post
	})
	in.WriterOf = func(ctx context.Context, saleID int64) (intake.Writer, error) {
		post, err := o.Sales.Find(ctx, saleID)
		if err != nil {
			return nil, err
		}
		if writer, ok := post.Worker.(intake.Writer); ok {
			return writer, nil
		}
		return nil, ledger.ErrNoSale
	}
	o.working.Go(func() { o.Sales.Follow(ctx) })
	o.working.Go(func() { in.Run(ctx) })
	o.working.Go(func() { outage.Repeat(ctx, "measuring the sales", measureEvery, o.measure) })
	return o
}

func (p *Post) work(ctx context.Context) {
	err := outage.WaitOut(ctx, "preparing the sale", func() error {
		err := p.Prepare(ctx)
		p.failure.Store(&err)
		return err
	})
	if err == nil {
		close(p.prepared)
		p.Run(ctx)
	}
}

// Prepared waits until a sale's stock is loaded, and returns its worker.
func (o *Office) Prepared(ctx context.Context, saleID int64) (sale.Worker, error) {
	post, err := o.Sales.Find(ctx, saleID)
	if err != nil {
		return nil, err
	}
	select {
	case <-post.prepared:
		return post.Worker, nil
	case <-ctx.Done():
		return nil, fmt.Errorf("cannot prepare sale %d: %w", saleID, cmp.Or(*cmp.Or(post.failure.Load(), new(error)), ctx.Err()))
	}
}

// Backlog is zero only if no order is on its way to the ledger, is overdue, or owes its units to Redis.
// It looks in the direction that orders move, so it misses none.
func (o *Office) Backlog(ctx context.Context) (total int64, err error) {
	add := func(count int64, failure error) { total, err = total+count, cmp.Or(err, failure) }
	sales := o.Sales.All()
	for _, post := range sales {
		add(post.Backlog(ctx))
	}
	if o.orders != nil {
		add(o.orders.Depth(ctx))
	}
	for id := range sales {
		if o.expires {
			add(o.books.Unfinished(ctx, id))
		}
	}
	return total, err
}

// Wait returns once all work has stopped.
func (o *Office) Wait() { o.working.Wait() }
