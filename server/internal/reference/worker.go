package reference

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"seckillctl/server/internal/queue"
	"seckillctl/server/internal/retry"
)

const reconcileEvery = 200 * time.Millisecond

// Worker relays the outbox to the queue, writes orders to the ledger, expires unpaid orders, and rebuilds the sale if
// Redis loses it.
type Worker struct {
	Stores
	Queue queue.Queue

	repairing        sync.Mutex // two replays of one order could disagree
	storedSinceTimer atomic.Bool
}

// Prepare loads a new sale. One that needs a rebuild is left to Run, since the queue must drain first.
func (w *Worker) Prepare(ctx context.Context) error {
	state, err := w.Ledger.SaleState(ctx, w.Sale.ID)
	if err != nil || state.Installed {
		return err
	}
	return w.install(ctx, state)
}

// Run works until ctx ends.
func (w *Worker) Run(ctx context.Context) {
	var working sync.WaitGroup
	defer working.Wait()
	repeat := func(what string, interval time.Duration, work func(context.Context) error) {
		working.Go(func() { retry.Repeat(ctx, what, interval, work) })
	}
	repeat("restocking", restockEvery, w.restock)
	if w.Settings.Overload.WaitingRoom.Size > 0 {
		repeat("admitting", admitEvery, w.admit)
	}
	if w.Sale.PayWithin > 0 {
		timers := make(chan struct{}, 1)
		working.Go(func() { w.expire(ctx, timers) })
		if w.Settings.Orders.Notifications {
			repeat("setting expiry timers", timerResolution, w.setExpiryTimer)
			repeat("listening for expiry timers", time.Second, func(ctx context.Context) error {
				return w.listen(ctx, timers)
			})
		}
	}
	// reconcile and relay run in one loop, so that a rebuild never finds the queue empty while relay holds entries.
	var reconciled time.Time
	repeat("relaying", 0, func(ctx context.Context) error {
		if err := w.relay(ctx); err != nil || time.Since(reconciled) < reconcileEvery {
			return err
		}
		reconciled = time.Now()
		return w.reconcile(ctx)
	})
}

// Backlog counts the waiting orders and the outbox's messages, each of one or more orders.
func (w *Worker) Backlog(ctx context.Context) (int64, error) {
	var room, outbox *redis.IntCmd
	err := w.Redis.Do(ctx, func(pipe redis.Pipeliner) {
		room, outbox = pipe.LLen(ctx, w.roomKey()), pipe.XLen(ctx, w.outboxKey())
	})
	if err != nil {
		return 0, err
	}
	return room.Val() + outbox.Val(), nil
}

// drained reports whether no win is on its way to the ledger. It checks the outbox before the queue, as wins move in
// that order, so it misses none.
func (w *Worker) drained(ctx context.Context) (bool, error) {
	var outbox *redis.IntCmd
	if err := w.Redis.Do(ctx, func(pipe redis.Pipeliner) { outbox = pipe.XLen(ctx, w.outboxKey()) }); err != nil {
		return false, err
	}
	queued, err := w.Queue.Depth(ctx)
	return err == nil && outbox.Val()+queued == 0, err
}
