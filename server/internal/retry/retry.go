// Package retry repeats background work while a store or the queue is down.
package retry

import (
	"context"
	"log/slog"
	"time"

	"seckillctl/internal/platform/wait"
)

const retryEvery = 100 * time.Millisecond

// UntilSuccess repeats work until it succeeds or ctx ends, and then returns its last error.
// It logs when the outage begins and ends, not every try.
func UntilSuccess(ctx context.Context, what string, work func() error) error {
	var since time.Time
	for {
		err := work()
		if err == nil && !since.IsZero() {
			slog.Info(what+" works again", "after", time.Since(since).Round(time.Millisecond))
		}
		if err == nil || ctx.Err() != nil {
			return err
		}
		if since.IsZero() {
			since = time.Now()
			slog.Warn(what+" failed; will keep trying", "error", err)
		}
		if !wait.Sleep(ctx, retryEvery) {
			return err
		}
	}
}

// Repeat does work again and again until ctx ends. It waits for interval after each success, and retries each failure.
func Repeat(ctx context.Context, what string, interval time.Duration, work func(context.Context) error) {
	for ctx.Err() == nil {
		_ = UntilSuccess(ctx, what, func() error { return work(ctx) })
		wait.Sleep(ctx, interval)
	}
}
