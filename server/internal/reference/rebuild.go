package reference

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"seckillctl/server/internal/ledger"
	"seckillctl/server/internal/sale"
)

const claimsPerCall = 1000

// halt reports false if Redis has moved on to a later epoch.
func (w *Worker) halt(ctx context.Context, epoch int64) (bool, error) {
	result, err := w.Redis.Script(ctx, haltScript, []string{w.saleKey()}, epoch)
	if err != nil {
		return false, err
	}
	return result.Bool()
}

// endEpoch halts the sale and starts a rebuild. That is safe even if Redis was correct, because the halt is confirmed
// and no order is left in flight.
func (w *Worker) endEpoch(ctx context.Context, state ledger.SaleState) error {
	epoch := state.Epoch
	halted, err := w.halt(ctx, epoch)
	if err != nil {
		return err
	}
	if !halted {
		return w.checkRedisNotAhead(ctx, state)
	}
	if drained, err := w.drained(ctx); !drained {
		return err
	}
	slog.Warn("Redis lost the sale, is behind the ledger or is being repaired; rebuilding",
		"sale", w.Sale.ID, "epoch", epoch+1)
	rebuilds.Inc()
	if err := w.Ledger.RaiseEpoch(ctx, w.Sale.ID, epoch); err != nil {
		return err
	}
	return w.reconcile(ctx)
}

// checkRedisNotAhead is called when Redis is ahead of the ledger's state in seen. It returns an error unless another
// worker has advanced the ledger since.
func (w *Worker) checkRedisNotAhead(ctx context.Context, seen ledger.SaleState) error {
	now, err := w.Ledger.SaleState(ctx, w.Sale.ID)
	if err == nil && now.Epoch == seen.Epoch && now.Installed == seen.Installed {
		err = fmt.Errorf("the sale in Redis is ahead of epoch %d in the ledger; check that this is the right ledger",
			seen.Epoch)
	}
	return err
}

// install loads an epoch that has not sold yet into Redis. The ledger ends no order until then, so it cannot change
// while it is copied.
func (w *Worker) install(ctx context.Context, state ledger.SaleState) error {
	orders, err := w.Ledger.LiveOrders(ctx, w.Sale.ID)
	if err != nil {
		return err
	}
	// Had another worker finished first, the list could hold orders of the running epoch.
	if again, err := w.Ledger.SaleState(ctx, w.Sale.ID); err != nil || again != state {
		return err
	}
	loading := w.Sale.Key("loading:" + rand.Text())
	if err := w.Redis.Confirmed(ctx, func(pipe redis.Pipeliner) { pipe.Set(ctx, loading, 1, time.Hour) }); err != nil {
		return err
	}
	for chunk := range slices.Chunk(orders, claimsPerCall) {
		keys, args := []string{w.saleKey()}, []any{state.Epoch}
		for _, order := range chunk {
			keys, args = append(keys, w.claimKey(state.Epoch, order.Buyer)), append(args, asClaim(&order))
		}
		if _, err := w.Redis.Script(ctx, loadScript, keys, args...); err != nil {
			return err
		}
	}
	result, err := w.Redis.Script(ctx, stageScript, []string{w.saleKey(), w.stockKey(), loading},
		state.Epoch, state.Stock, sale.UnixMilli(w.Sale.Opens), sale.UnixMilli(w.Sale.Closes), state.Switches)
	if err != nil {
		return err
	}
	if staged, _ := result.Bool(); !staged {
		return w.checkRedisNotAhead(ctx, state)
	}
	if err := w.Ledger.MarkInstalled(ctx, w.Sale.ID, state.Epoch); err != nil {
		return err
	}
	if err := w.Sync(ctx); err != nil { // a stop during the load could not be written to Redis
		return err
	}
	slog.Info("sale loaded into Redis", "sale", w.Sale.ID, "epoch", state.Epoch,
		"stock", state.Stock, "claims", len(orders))
	return w.open(ctx, state.Epoch)
}

func (w *Worker) open(ctx context.Context, epoch int64) error {
	_, err := w.Redis.Script(ctx, openScript, []string{w.saleKey()}, epoch)
	return err
}
