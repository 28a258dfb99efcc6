// Package consumer reads messages from the queue and writes them to the ledger, within the configured rate limit.
package consumer

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"golang.org/x/time/rate"

	"seckillctl/internal/settings"
	"seckillctl/server/internal/ledger"
	"seckillctl/server/internal/queue"
	"seckillctl/server/internal/retry"
	"seckillctl/server/internal/tracing"
)

const (
	rowsPerTransaction = 4096
	pacedPerSecond     = 20 // transactions, so that a paced writer's load is even
)

var rowsStored = promauto.NewCounterVec(prometheus.CounterOpts{
	Name: "seckill_rows_stored_total", Help: "Orders and visits that the writer has stored.",
}, []string{"lane"})

// Writer is a sale.Worker whose orders come by the queue.
type Writer interface {
	// Write returns how many of the entries were new. After an error, all of them are redelivered.
	Write(ctx context.Context, entries []ledger.Entry) (int, error)
}

// Consumer reads the queue for all the sales of one worker process.
type Consumer struct {
	Orders, Visits queue.Queue // Visits may be nil, and so may Orders for a design that has no queue
	Ledger         *ledger.Ledger
	Overload       settings.Overload
	Tracer         *tracing.Tracer
	// WriterOf gives ledger.ErrNoSale for a sale that is not served.
	WriterOf func(ctx context.Context, saleID int64) (Writer, error)

	limiter *rate.Limiter
}

// Run consumes until ctx ends.
func (c *Consumer) Run(ctx context.Context) {
	c.limiter = rate.NewLimiter(rate.Inf, rowsPerTransaction)
	if limit := c.Overload.WriterRate; limit > 0 {
		c.limiter = rate.NewLimiter(rate.Limit(limit), min(max(limit/pacedPerSecond, 1), rowsPerTransaction))
	}
	var consuming sync.WaitGroup
	defer consuming.Wait()
	consume := func(source queue.Queue, what string, take func(context.Context, [][]byte) error) {
		if source != nil {
			consuming.Go(func() {
				_ = retry.UntilSuccess(ctx, what, func() error {
					return source.Consume(ctx, func(messages [][]byte) error { return take(ctx, messages) })
				})
			})
		}
	}
	if c.Overload.SharedQueue {
		consume(c.Orders, "consuming", c.takeInTurn)
		return
	}
	consume(c.Orders, "consuming", c.takeOrders)
	consume(c.Visits, "consuming visits", c.takeVisits)
}

func (c *Consumer) takeOrders(ctx context.Context, messages [][]byte) error {
	bySale, unreadable := ledger.Unpack(messages)
	for saleID, entries := range bySale {
		writer, err := c.WriterOf(ctx, saleID)
		if errors.Is(err, ledger.ErrNoSale) {
			for _, entry := range entries {
				unreadable = append(unreadable, ledger.Reject{
					Entry: entry, Reason: fmt.Sprintf("sale %d is not served", saleID),
				})
			}
			continue
		}
		if err == nil {
			err = c.write(ctx, saleID, writer, entries)
		}
		if err != nil {
			return err
		}
	}
	if len(unreadable) > 0 {
		slog.Warn("parking unreadable messages; see GET /admin/parked", "count", len(unreadable))
	}
	return retry.UntilSuccess(ctx, "parking", func() error { return c.Ledger.Park(ctx, ledger.NoSale, unreadable) })
}

func (c *Consumer) write(ctx context.Context, saleID int64, writer Writer, entries []ledger.Entry) error {
	for chunk := range slices.Chunk(entries, c.limiter.Burst()) {
		began := time.Now()
		stored, err := writer.Write(ctx, chunk)
		if err != nil {
			return err
		}
		for i := range chunk {
			c.Tracer.Written(saleID, &chunk[i].Order, began)
		}
		if err := c.throttle(ctx, queue.Orders, stored); err != nil {
			return err
		}
	}
	return nil
}

// throttle applies the rate limit after a write, so that a redelivered message does not count against it.
func (c *Consumer) throttle(ctx context.Context, topic queue.Topic, stored int) error {
	rowsStored.WithLabelValues(string(topic)).Add(float64(stored))
	if c.Overload.WriterRate == 0 {
		return nil
	}
	return c.limiter.WaitN(ctx, stored)
}
