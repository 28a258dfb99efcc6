package admin

import (
	"context"
	"net/http"

	"seckillctl/server/internal/ledger"
	"seckillctl/server/internal/sale"
)

func (a API) reconcilerOf(ctx context.Context, saleID int64) (sale.Reconciler, error) {
	worker, err := a.Supervisor.Prepared(ctx, saleID)
	reconciler, ok := worker.(sale.Reconciler)
	if err == nil && !ok {
		err = refuse(http.StatusNotFound, "this strategy does not support drift reports or repairs")
	}
	return reconciler, err
}

func (a API) drift(r *http.Request) (sale.Drift, error) { return a.reconcile(r, false) }

func (a API) repair(r *http.Request) (sale.Drift, error) { return a.reconcile(r, true) }

func (a API) reconcile(r *http.Request, repair bool) (sale.Drift, error) {
	ctx := r.Context()
	id, err := idOf(r)
	if err != nil {
		return sale.Drift{}, err
	}
	reconciler, err := a.reconcilerOf(ctx, id)
	if err == nil && repair {
		err = reconciler.Repair(ctx)
	}
	if err != nil {
		return sale.Drift{}, err
	}
	return reconciler.Drift(ctx)
}

func (a API) listParked(r *http.Request) (map[string][]ledger.Parked, error) {
	parked, err := a.Ledger.ListParked(r.Context())
	return map[string][]ledger.Parked{"parked": parked}, err
}

func (a API) replay(r *http.Request) (done, error) {
	return a.resolveParked(r, sale.Reconciler.Replay, func(p ledger.Parked) error {
		if p.State != ledger.Waiting {
			return ledger.ErrNotParked
		}
		return refuse(http.StatusConflict, "the message belongs to no sale, so it can only be released")
	})
}

func (a API) release(r *http.Request) (done, error) {
	return a.resolveParked(r, sale.Reconciler.Release, func(p ledger.Parked) error {
		_, err := a.Ledger.MoveParked(r.Context(), p.ID, ledger.Waiting, ledger.Released)
		return err
	})
}

func (a API) resolveParked(
	r *http.Request, resolve func(sale.Reconciler, context.Context, int64) error, withoutSale func(ledger.Parked) error,
) (done, error) {
	id, err := idOf(r)
	if err != nil {
		return done{}, err
	}
	parked, err := a.Ledger.Parked(r.Context(), id)
	if err != nil {
		return done{}, err
	}
	if parked.Sale == ledger.NoSale {
		return done{true}, withoutSale(parked)
	}
	reconciler, err := a.reconcilerOf(r.Context(), parked.Sale)
	if err != nil {
		return done{}, err
	}
	return done{true}, resolve(reconciler, r.Context(), id)
}
