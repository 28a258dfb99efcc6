package reference

import (
	"context"
	"errors"
	"fmt"

	"seckillctl/server/internal/ledger"
	"seckillctl/server/internal/sale"
)

// Replay tries again to store a parked order. An order from before a rebuild no longer holds stock, so it must win
// again, under its old id. It was placed while the sale was open, so the opening hours are not checked again.
func (w *Worker) Replay(ctx context.Context, id int64) error {
	w.repairing.Lock()
	defer w.repairing.Unlock()
	parked, err := w.Ledger.MoveParked(ctx, id, ledger.Waiting, ledger.Replaying, ledger.Replayed)
	if err != nil || parked.State == ledger.Replayed {
		return err
	}
	failure, next := w.replay(ctx, parked), ledger.Replayed
	if errors.Is(failure, ledger.ErrCannotStore) {
		next = ledger.Waiting
	} else if failure != nil {
		return failure
	}
	_, err = w.Ledger.MoveParked(ctx, id, ledger.Replaying, next)
	return errors.Join(failure, err)
}

func (w *Worker) replay(ctx context.Context, parked ledger.Parked) error {
	state, err := w.Ledger.SaleState(ctx, w.Sale.ID)
	if err != nil {
		return err
	}
	if parked.Epoch == state.Epoch || !ledger.IsComplete(parked.Order) {
		return w.Ledger.StoreParked(ctx, parked)
	}
	outcomes, _, err := w.decide(ctx, buyScript, anyTime, []sale.Order{parked.Order})
	switch {
	case err != nil:
		return err
	case outcomes[0] == sale.Unavailable || outcomes[0] == sale.TooBusy:
		return errors.New("the sale is being rebuilt, or too busy; try again")
	case outcomes[0] != sale.Won:
		return fmt.Errorf("%w: %s", ledger.ErrCannotStore, outcomes[0])
	}
	return nil
}

// Release discards a parked order, and frees its stock and its buyer's claim in Redis.
func (w *Worker) Release(ctx context.Context, id int64) error {
	w.repairing.Lock()
	defer w.repairing.Unlock()
	parked, err := w.Ledger.MoveParked(ctx, id, ledger.Waiting, ledger.Releasing, ledger.Released)
	if err != nil || parked.State == ledger.Released {
		return err
	}
	// An order of an earlier epoch holds nothing any more.
	if _, err := w.release(ctx, parked.Epoch, parked.Order); err != nil {
		return err
	}
	_, err = w.Ledger.MoveParked(ctx, id, ledger.Releasing, ledger.Released)
	return err
}
