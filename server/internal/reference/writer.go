package reference

import (
	"context"
	"log/slog"
	"slices"

	"seckillctl/server/internal/ledger"
	"seckillctl/server/internal/outage"
)

const ordersPerTransaction = 4096

// write stores a batch of messages. It waits out an outage, and parks what can never be stored.
func (w *Worker) write(ctx context.Context, messages [][]byte) error {
	entries, unreadable := ledger.Unpack(w.Sale.ID, messages)
	for chunk := range slices.Chunk(entries, ordersPerTransaction) {
		err := outage.WaitOut(ctx, "storing orders", func() error {
			// A shutdown lets the transaction finish.
			parked, err := w.Ledger.StoreOrPark(context.WithoutCancel(ctx), w.Sale.ID, chunk)
			if err == nil && len(parked) > 0 {
				slog.Warn("parked orders; see GET /admin/parked", "count", len(parked), "first", parked[0].ID, "reason", parked[0].Reason)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	if len(unreadable) > 0 {
		slog.Warn("parking unreadable messages; see GET /admin/parked", "count", len(unreadable))
	}
	return outage.WaitOut(ctx, "parking", func() error { return w.Ledger.Park(ctx, w.Sale.ID, unreadable) })
}
