package reference

import (
	"context"
	"errors"
	"sync"

	"seckillctl/server/internal/ledger"
	"seckillctl/server/internal/queue"
	"seckillctl/server/internal/retry"
	"seckillctl/server/internal/sale"
)

// SegmentWorker relays each segment's outbox, and finishes the transfers between them. It rebuilds nothing:
// a segment that Redis has lost stops selling.
type SegmentWorker struct{ segments []*Worker }

// NewSegmentWorker takes the segments in the order of their numbers.
func NewSegmentWorker(segments []Stores, orders queue.Queue) *SegmentWorker {
	w := &SegmentWorker{}
	for _, stores := range segments {
		w.segments = append(w.segments, &Worker{Stores: stores, Queue: orders})
	}
	return w
}

// Prepare divides the stock of a new sale among the segments, including the remainder.
func (w *SegmentWorker) Prepare(ctx context.Context) error {
	db, terms, count := w.segments[0].Ledger, w.segments[0].Sale, int64(len(w.segments))
	state, err := db.SaleState(ctx, terms.ID)
	if err != nil || state.Installed {
		return err
	}
	for i, s := range w.segments {
		_, err := s.Redis.Script(ctx, segmentLoadScript, []string{s.saleKey(), s.stockKey(), s.movedKey()},
			(state.Stock+int64(i))/count, sale.UnixMilli(terms.Opens), sale.UnixMilli(terms.Closes))
		if err != nil {
			return err
		}
	}
	return db.MarkInstalled(ctx, terms.ID, state.Epoch)
}

// Run works until ctx ends.
func (w *SegmentWorker) Run(ctx context.Context) {
	var relaying sync.WaitGroup
	defer relaying.Wait()
	for _, s := range w.segments {
		relaying.Go(func() { retry.Repeat(ctx, "relaying", 0, s.relay) })
	}
	retry.Repeat(ctx, "finishing transfers", reconcileEvery, func(ctx context.Context) error {
		_, err := w.inTransit(ctx, Stores.receive)
		return err
	})
}

// inTransit calls each for every transfer that has been sent and not received, and counts them. An unreachable segment
// delays only its own transfers.
func (w *SegmentWorker) inTransit(
	ctx context.Context, each func(to Stores, ctx context.Context, from Stores, total int64) error,
) (count int64, failure error) {
	sent := make([]map[int]int64, len(w.segments))
	for i, from := range w.segments {
		var err error
		sent[i], err = from.totals(ctx, "sent")
		failure = errors.Join(failure, err)
	}
	for _, to := range w.segments {
		received, err := to.totals(ctx, "received")
		for i, from := range w.segments {
			if total := sent[i][to.Sale.Segment]; err == nil && total > received[from.Sale.Segment] {
				count, err = count+1, each(to.Stores, ctx, from.Stores, total)
			}
		}
		failure = errors.Join(failure, err)
	}
	return count, failure
}

// Write implements consumer.Writer. The ledger knows nothing of segments.
func (w *SegmentWorker) Write(ctx context.Context, entries []ledger.Entry) (int, error) {
	return w.segments[0].Write(ctx, entries)
}

// Backlog counts the outboxes' messages and the unfinished transfers.
func (w *SegmentWorker) Backlog(ctx context.Context) (int64, error) {
	total, failure := w.inTransit(ctx, func(Stores, context.Context, Stores, int64) error { return nil })
	for _, s := range w.segments {
		waiting, err := s.Backlog(ctx)
		total, failure = total+waiting, errors.Join(failure, err)
	}
	return total, failure
}
