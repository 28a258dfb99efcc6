package reference

import (
	"context"
	"log/slog"

	"seckillctl/server/internal/ledger"
	"seckillctl/server/internal/retry"
)

// Write stores orders in one transaction. It waits out an outage, and parks what can never be stored.
func (w *Worker) Write(ctx context.Context, entries []ledger.Entry) (int, error) {
	var stored ledger.Stored
	err := retry.UntilSuccess(ctx, "storing orders", func() (err error) {
		stored, err = w.Ledger.StoreOrPark(context.WithoutCancel(ctx), w.Sale.ID, entries) // a shutdown lets it finish
		return err
	})
	if err != nil {
		return 0, err
	}
	if parked := stored.Rejects; len(parked) > 0 {
		slog.Warn("parked orders; see GET /admin/parked",
			"count", len(parked), "first", parked[0].ID, "reason", parked[0].Reason)
	}
	w.storedSinceTimer.Store(true)
	return stored.New, nil
}
