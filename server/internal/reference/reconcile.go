package reference

import (
	"context"
	"strconv"

	"github.com/redis/go-redis/v9"

	"seckillctl/server/internal/ledger"
)

// inRedis is what Redis holds of a sale. Stock is nil if it holds none.
type inRedis struct {
	State       string `redis:"state"`
	Epoch       int64  `redis:"epoch"`
	Switches    int64  `redis:"switches"`
	LedgerStock int64  `redis:"ledger_stock"`
	Stock       *int64
}

func (w *Worker) readRedis(ctx context.Context) (seen inRedis, err error) {
	var fields *redis.MapStringStringCmd
	var stock *redis.StringCmd
	err = w.Redis.Do(ctx, func(pipe redis.Pipeliner) {
		fields, stock = pipe.HGetAll(ctx, w.saleKey()), pipe.Get(ctx, w.stockKey())
	})
	if err != nil {
		return seen, err
	}
	if left, err := stock.Int64(); err == nil {
		seen.Stock = &left
	}
	return seen, fields.Scan(&seen)
}

// reconcile takes the next step, if any, to make Redis agree with the ledger: halt, drain, raise the epoch, stage,
// open. Any worker can repeat any step, so a crash in between loses nothing.
func (w *Worker) reconcile(ctx context.Context) error {
	before, err := w.Ledger.SaleState(ctx, w.Sale.ID)
	if err != nil {
		return err
	}
	if !before.Installed {
		return w.install(ctx, before)
	}
	seen, err := w.readRedis(ctx)
	if err != nil {
		return err
	}
	after, err := w.Ledger.SaleState(ctx, w.Sale.ID)
	if err != nil {
		return err
	}
	// Stock leaves Redis before it leaves the ledger, and returns to Redis later. So a correct Redis cannot show more
	// than the ledger showed before, plus what has been returned since.
	current := seen.Epoch == before.Epoch && seen.Stock != nil &&
		*seen.Stock <= before.Stock+after.Returned-before.Returned
	if !current || seen.State != "open" && seen.State != "staged" {
		return w.endEpoch(ctx, before)
	}
	unstoredUnits.WithLabelValues(strconv.FormatInt(w.Sale.ID, 10)).Set(float64(max(after.Stock-*seen.Stock, 0)))
	if seen.LedgerStock != after.Stock || seen.Switches != after.Switches {
		if err := w.sync(ctx, after); err != nil {
			return err
		}
	}
	if seen.State == "staged" {
		return w.open(ctx, before.Epoch)
	}
	return nil
}

// Sync copies the sale's state from the ledger to Redis now, without waiting for the next reconcile.
func (w *Worker) Sync(ctx context.Context) error {
	state, err := w.Ledger.SaleState(ctx, w.Sale.ID)
	if err != nil {
		return err
	}
	return w.sync(ctx, state)
}

func (w *Worker) sync(ctx context.Context, state ledger.SaleState) error {
	_, err := w.Redis.Script(ctx, syncScript, []string{w.saleKey()}, state.Epoch, state.Stock, state.Switches)
	return err
}
