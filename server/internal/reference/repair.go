package reference

import (
	"context"
	_ "embed"
	"errors"
	"fmt"

	"github.com/redis/go-redis/v9"

	"seckillctl/server/internal/ledger"
	"seckillctl/server/internal/sale"
)

var (
	//go:embed release.lua
	releaseSource string
	releaseScript = redis.NewScript(releaseSource)
)

// Replay stores a parked order after all. One from before a rebuild holds no stock any more, so it must win again,
// under its old id. It was placed in time, so the window no longer applies.
func (w *Worker) Replay(ctx context.Context, id int64) error {
	w.repairing.Lock()
	defer w.repairing.Unlock()
	parked, err := w.Ledger.BeginRepair(ctx, w.Sale.ID, id, ledger.Replaying, ledger.Replayed)
	if err != nil || parked.State == ledger.Replayed {
		return err
	}
	switch err := w.replay(ctx, parked); {
	case err == nil:
		return w.Ledger.MoveParked(ctx, id, ledger.Replaying, ledger.Replayed)
	case errors.Is(err, ledger.ErrDoesNotFit):
		return errors.Join(err, w.Ledger.MoveParked(ctx, id, ledger.Replaying, ledger.Waiting))
	default:
		return err
	}
}

func (w *Worker) replay(ctx context.Context, parked ledger.Parked) error {
	standing, err := w.Ledger.Standing(ctx, w.Sale.ID)
	if err != nil {
		return err
	}
	if parked.Epoch == standing.Epoch || !ledger.IsWhole(parked.Order) {
		return w.Ledger.StoreParked(ctx, w.Sale.ID, parked)
	}
	outcomes, _, err := w.decide(ctx, []sale.Order{parked.Order}, anyTime)
	switch {
	case err != nil:
		return err
	case outcomes[0] == sale.Unavailable:
		return errors.New("the sale is being rebuilt; try again")
	case outcomes[0] != sale.Won:
		return fmt.Errorf("%w: %s", ledger.ErrDoesNotFit, outcomes[0])
	}
	return nil
}

// Release gives a parked order up, and returns to Redis what it holds there.
func (w *Worker) Release(ctx context.Context, id int64) error {
	w.repairing.Lock()
	defer w.repairing.Unlock()
	parked, err := w.Ledger.BeginRepair(ctx, w.Sale.ID, id, ledger.Releasing, ledger.Released)
	if err != nil || parked.State == ledger.Released {
		return err
	}
	_, err = w.Redis.Script(ctx, releaseScript, []string{w.saleKey(), w.stockKey()},
		w.claimPrefix(), parked.Epoch, parked.Order.ID, parked.Order.Buyer, parked.Order.Quantity)
	if err != nil {
		return err
	}
	return w.Ledger.MoveParked(ctx, id, ledger.Releasing, ledger.Released)
}
