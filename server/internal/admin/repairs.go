package admin

import (
	"context"
	"net/http"

	"seckillctl/server/internal/ledger"
	"seckillctl/server/internal/sale"
)

func (d Desk) stewardOf(ctx context.Context, saleID int64) (sale.Steward, error) {
	worker, err := d.Office.Prepared(ctx, saleID)
	steward, ok := worker.(sale.Steward)
	if err == nil && !ok {
		err = refuse(http.StatusNotFound, "this strategy has no repairs")
	}
	return steward, err
}

func (d Desk) drift(r *http.Request) (sale.Drift, error) { return d.reconcile(r, false) }

func (d Desk) repair(r *http.Request) (sale.Drift, error) { return d.reconcile(r, true) }

func (d Desk) reconcile(r *http.Request, repair bool) (sale.Drift, error) {
	ctx := r.Context()
	id, err := idOf(r)
	if err != nil {
		return sale.Drift{}, err
	}
	steward, err := d.stewardOf(ctx, id)
	if err == nil && repair {
		err = steward.Repair(ctx)
	}
	if err != nil {
		return sale.Drift{}, err
	}
	return steward.Drift(ctx)
}

func (d Desk) listParked(r *http.Request) (map[string][]ledger.Parked, error) {
	parked, err := d.Ledger.ListParked(r.Context())
	return map[string][]ledger.Parked{"parked": parked}, err
}

func (d Desk) replay(r *http.Request) (done, error) {
	return d.mend(r, sale.Steward.Replay, func(p ledger.Parked) error {
		if p.State != ledger.Waiting {
			return ledger.ErrNotParked
		}
		return refuse(http.StatusConflict, "the message belongs to no sale, so it can only be released")
	})
}

func (d Desk) release(r *http.Request) (done, error) {
	return d.mend(r, sale.Steward.Release, func(p ledger.Parked) error {
		_, err := d.Ledger.MoveParked(r.Context(), p.ID, ledger.Waiting, ledger.Released)
		return err
	})
}

func (d Desk) mend(r *http.Request, order func(sale.Steward, context.Context, int64) error, stray func(ledger.Parked) error) (done, error) {
	id, err := idOf(r)
	if err != nil {
		return done{}, err
	}
	parked, err := d.Ledger.Parked(r.Context(), id)
	if err != nil {
		return done{}, err
	}
	if parked.Sale == ledger.NoSale {
		return done{true}, stray(parked)
	}
	steward, err := d.stewardOf(r.Context(), parked.Sale)
	if err != nil {
		return done{}, err
	}
	return done{true}, order(steward, r.Context(), id)
}
