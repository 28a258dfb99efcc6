// Package intake takes messages off the queue and into the ledger, at the pace that the ledger is allowed.
package intake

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
	"seckillctl/server/internal/outage"
	"seckillctl/server/internal/queue"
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
	// Write returns how many of the entries were new. After an error they all come again.
	Write(ctx context.Context, entries []ledger.Entry) (int, error)
}

// Intake is the consumer of one worker process, for all its sales.
type Intake struct {
	Orders, Visits queue.Queue // Visits may be nil, and so may Orders for a design that has no queue
	Ledger         *ledger.Ledger
	Overload       settings.Overload
	Tracer         *tracing.Tracer
	// WriterOf gives ledger.ErrNoSale for a sale that is not served.
	WriterOf func(ctx context.Context, saleID int64) (Writer, error)

	pace *rate.Limiter
}

// Run consumes until ctx ends.
func (in *Intake) Run(ctx context.Context) {
	in.pace = rate.NewLimiter(rate.Inf, rowsPerTransaction)
	if limit := in.Overload.WriterRate; limit > 0 {
		in.pace = rate.NewLimiter(rate.Limit(limit), min(max(limit/pacedPerSecond, 1), rowsPerTransaction))
	}
	var consuming sync.WaitGroup
	defer consuming.Wait()
	consume := func(lane queue.Queue, what string, take func(context.Context, [][]byte) error) {
		if lane != nil {
			consuming.Go(func() {
				_ = outage.WaitOut(ctx, what, func() error {
					return lane.Consume(ctx, func(messages [][]byte) error { return take(ctx, messages) })
				})
			})
		}
	}
	consume(in.Orders, "consuming", in.takeOrders)
	consume(in.Visits, "consuming visits", in.takeVisits)
}

func (in *Intake) takeOrders(ctx context.Context, messages [][]byte) error {
	bySale, unreadable := ledger.Unpack(messages)
	for saleID, entries := range bySale {
		writer, err := in.WriterOf(ctx, saleID)
		if errors.Is(err, ledger.ErrNoSale) {
			for _, entry := range entries {
				unreadable = append(unreadable, ledger.Misfit{Entry: entry, Reason: fmt.Sprintf("sale %d is not served", saleID)})
			}
			continue
		}
		if err == nil {
			err = in.write(ctx, saleID, writer, entries)
		}
		if err != nil {
			return err
		}
	}
	if len(unreadable) > 0 {
		slog.Warn("parking unreadable messages; see GET /admin/parked", "count", len(unreadable))
	}
	return outage.WaitOut(ctx, "parking", func() error { return in.Ledger.Park(ctx, ledger.NoSale, unreadable) })
}

func (in *Intake) write(ctx context.Context, saleID int64, writer Writer, entries []ledger.Entry) error {
	for chunk := range slices.Chunk(entries, in.pace.Burst()) {
		began := time.Now()
		stored, err := writer.Write(ctx, chunk)
		if err != nil {
			return err
		}
		for i := range chunk {
			in.Tracer.Written(saleID, &chunk[i].Order, began)
		}
		if err := in.rest(ctx, queue.Orders, stored); err != nil {
			return err
		}
	}
	return nil
}

// rest comes after a write, so that a message which comes again uses up none of the pace.
func (in *Intake) rest(ctx context.Context, lane queue.Lane, stored int) error {
	rowsStored.WithLabelValues(string(lane)).Add(float64(stored))
	if in.Overload.WriterRate == 0 {
		return nil
	}
	return in.pace.WaitN(ctx, stored)
}
