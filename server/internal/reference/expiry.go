package reference

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"seckillctl/server/internal/ledger"
	"seckillctl/server/internal/retry"
	"seckillctl/server/internal/sale"
)

const (
	restockEvery      = 100 * time.Millisecond
	timersPerDeadline = 100 // bounds the keys that wait to expire
	timerResolution   = 50 * time.Millisecond
)

// Cancel ends the order in the ledger. The worker returns its units to Redis.
func (s *Seller) Cancel(ctx context.Context, orderID string) error {
	_, err := s.Ledger.End(ctx, s.Sale.ID, []sale.Order{{ID: orderID}}, sale.Cancelled)
	return err
}

// expire sweeps at the start, at each interval, and whenever an expiry timer fires. Timers can be lost, so they only
// make expiry faster.
func (w *Worker) expire(ctx context.Context, timers <-chan struct{}) {
	for {
		_ = retry.UntilSuccess(ctx, "expiring orders", func() error { return w.sweep(ctx) })
		select {
		case <-timers:
		case <-time.After(w.Settings.Orders.SweepEvery.Std()):
		case <-ctx.Done():
			return
		}
	}
}

// sweep is safe on several workers: the ledger ends an order only if it is still unpaid.
func (w *Worker) sweep(ctx context.Context) error {
	for {
		overdue, err := w.Ledger.Overdue(ctx, w.Sale.ID)
		if err != nil || len(overdue) == 0 {
			return err
		}
		if _, err := w.Ledger.End(ctx, w.Sale.ID, overdue, sale.Expired); err != nil {
			return err
		}
		if guards := w.Settings.Guards; guards.Enabled && guards.BanAfter > 0 {
			if err := w.Ledger.BanNonPayers(ctx, overdue, guards.BanAfter); err != nil {
				return err
			}
		}
	}
}

// restock returns the units of ended orders to Redis, and clears their marks once the replicas have them.
// After a rebuild such an order has no claim, and rightly returns nothing: the rebuilt stock counts its units already.
func (w *Worker) restock(ctx context.Context) error {
	for {
		pending, err := w.Ledger.PendingRestocks(ctx, w.Sale.ID)
		if err != nil || len(pending) == 0 {
			return err
		}
		state, err := w.Ledger.SaleState(ctx, w.Sale.ID)
		if err != nil {
			return err
		}
		if released, err := w.release(ctx, state.Epoch, pending...); err != nil || !released {
			return cmp.Or(err, ledger.ErrRebuilding)
		}
		if err := w.Ledger.MarkRestocked(ctx, w.Sale.ID, pending); err != nil {
			return err
		}
	}
}

// release reports false if Redis is not at the epoch.
func (w *Worker) release(ctx context.Context, epoch int64, orders ...sale.Order) (bool, error) {
	args := []any{w.claimPrefix(), epoch}
	for _, order := range orders {
		args = append(args, order.ID, order.Buyer)
	}
	result, err := w.Redis.Script(ctx, releaseScript, []string{w.saleKey(), w.stockKey()}, args...)
	if err != nil {
		return false, err
	}
	return result.Bool()
}

// setExpiryTimer makes a key that expires just after the orders stored so far, if any are new.
func (w *Worker) setExpiryTimer(ctx context.Context) error {
	if !w.storedSinceTimer.Swap(false) {
		return nil
	}
	resolution := max(w.Sale.PayWithin/timersPerDeadline, timerResolution)
	due := time.Now().Add(w.Sale.PayWithin + timerResolution + resolution).Truncate(resolution)
	return w.Redis.Do(ctx, func(pipe redis.Pipeliner) {
		pipe.SetNX(ctx, w.Sale.Key(fmt.Sprint("due:", due.UnixMilli())), 1, time.Until(due))
	})
}

// listen signals each expiry timer that fires. Redis reports them only if notify-keyspace-events holds K and x.
func (w *Worker) listen(ctx context.Context, timers chan<- struct{}) error {
	return w.Redis.Listen(ctx, "__keyspace@*__:"+w.Sale.Key("due:*"), func(event string) {
		if event == "expired" {
			select {
			case timers <- struct{}{}:
			default:
			}
		}
	})
}
