package reference

import (
	"context"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"seckillctl/server/internal/outage"
	"seckillctl/server/internal/queue"
)

const guardEvery = 200 * time.Millisecond

// Worker relays the outbox to the queue, writes the queue to the ledger, and guards Redis against having lost the sale.
type Worker struct {
	Stores
	Queue queue.Queue

	repairing sync.Mutex // two replays of one order could disagree
}

// Prepare loads a new sale. One that needs a rebuild is left to Run, since the queue must drain first.
func (w *Worker) Prepare(ctx context.Context) error {
	standing, err := w.Ledger.Standing(ctx, w.Sale.ID)
	if err != nil || standing.Installed {
		return err
	}
	return w.install(ctx, standing)
}

// Run works until ctx ends.
func (w *Worker) Run(ctx context.Context) {
	var writing sync.WaitGroup
	defer writing.Wait()
	writing.Go(func() {
		_ = outage.WaitOut(ctx, "consuming", func() error {
			return w.Queue.Consume(ctx, func(messages [][]byte) error { return w.write(ctx, messages) })
		})
	})
	// The guard and the relay take turns, so that a rebuild never finds the queue empty while entries are in hand.
	var guarded time.Time
	for ctx.Err() == nil {
		_ = outage.WaitOut(ctx, "relaying", func() error {
			if err := w.relay(ctx); err != nil || time.Since(guarded) < guardEvery {
				return err
			}
			guarded = time.Now()
			return w.guard(ctx)
		})
	}
}

// Backlog counts messages, each of one or more orders. It looks in the direction that they move, so it misses none.
func (w *Worker) Backlog(ctx context.Context) (int64, error) {
	var outbox *redis.IntCmd
	if err := w.Redis.Do(ctx, func(pipe redis.Pipeliner) { outbox = pipe.XLen(ctx, w.outboxKey()) }); err != nil {
		return 0, err
	}
	queued, err := w.Queue.Depth(ctx)
	return outbox.Val() + queued, err
}
