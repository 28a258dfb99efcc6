package reference

import (
	"context"
	"log/slog"

	"seckillctl/server/internal/ledger"
	"seckillctl/server/internal/outage"
)

// Write stores orders in one transaction. It waits out an outage, and parks what can never be stored.
func (w *Worker) Write(ctx context.Context, entries []ledger.Entry) (int, error) {
	var stored ledger.Stored
	err := outage.WaitOut(ctx, "storing orders", func() (err error) {
		stored, err = w.Ledger.StoreOrPark(context.WithoutCancel(ctx), w.Sale.ID, entries) // a shutdown lets it finish
		return err
	})
	if err != nil {
		return 0, err
	}
	if parked := stored.Misfits; len(parked) > 0 {
		slog.Warn("parked orders; see GET /admin/parked", "count", len(parked), "first", parked[0].ID, "reason", parked[0].Reason)
	}
	w.storedSinceAlarm.Store(true)
	return stored.New, nil
}
