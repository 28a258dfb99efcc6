package admin

import (
	"net/http"
	"time"

	"seckillctl/internal/platform/unit"
	"seckillctl/server/internal/ledger"
	"seckillctl/server/internal/registry"
	"seckillctl/server/internal/sale"
)

const (
	maxPrice = 1_000_000_000_000 // times the largest quantity, it still fits 64 bits
	lastYear = 9999              // the last that encoding/json can write
)

type terms struct {
	Item      int64         `json:"item"`
	Price     int64         `json:"price"`
	Stock     int64         `json:"stock"`
	Opens     time.Time     `json:"opens,omitzero"`
	Closes    time.Time     `json:"closes,omitzero"`
	PayWithin unit.Duration `json:"pay_within"`
}

type saleReply struct {
	Sale int64 `json:"sale"`
	terms
	Left    int64 `json:"left"`
	Stopped bool  `json:"stopped"`
}

func toSaleReply(state ledger.SaleState) saleReply {
	s := state.Sale
	return saleReply{
		s.ID, terms{s.Item, s.Price, s.Stock, s.Opens, s.Closes, unit.Duration(s.PayWithin)}, state.Stock,
		state.Stopped(),
	}
}

func (a API) listSales(r *http.Request) (map[string][]saleReply, error) {
	states, err := a.Ledger.CurrentSales(r.Context())
	sales := make([]saleReply, len(states))
	for i, state := range states {
		sales[i] = toSaleReply(state)
	}
	return map[string][]saleReply{"sales": sales}, err
}

func readSale(r *http.Request) (sale.Sale, error) {
	id, err := idOf(r)
	// A forgotten price must not make the item free.
	t := terms{Item: id, Price: -1, PayWithin: unit.Duration(15 * time.Minute)}
	if err == nil {
		err = readJSON(r, &t)
	}
	// Round the times as the ledger does, so that a repeated request is recognised.
	stored := func(at time.Time) time.Time { return at.Truncate(time.Millisecond).UTC() }
	s := sale.Sale{
		ID: id, Item: t.Item, Price: t.Price, Stock: t.Stock, Opens: stored(t.Opens), Closes: stored(t.Closes),
		PayWithin: t.PayWithin.Std().Truncate(time.Millisecond),
	}
	switch {
	case err != nil:
		return s, err
	case s.Stock < 1 || s.Stock > sale.MaxStock || s.Price < 0 || s.Price > maxPrice ||
		s.Item < 1 || s.Item > sale.MaxID:
		return s, refuse(http.StatusBadRequest,
			"give a stock from 1 to %d, a price from 0 to %d, and an item from 1 to %d",
			sale.MaxStock, maxPrice, sale.MaxID)
	case t.PayWithin > 0 && s.PayWithin == 0:
		return s, refuse(http.StatusBadRequest, "give a pay_within of 1ms or more, or 0s for orders that never expire")
	case max(s.Opens.Year(), s.Closes.Year()) > lastYear:
		return s, refuse(http.StatusBadRequest, "the sale must open and close by the year %d", lastYear)
	case !s.Opens.IsZero() && s.Opens.UnixMilli() <= 0:
		return s, refuse(http.StatusBadRequest, "leave opens out for a sale that is open from the start")
	case !s.Closes.IsZero() && (!s.Closes.After(s.Opens) || s.Closes.Before(time.Now())):
		return s, refuse(http.StatusBadRequest, "the sale must close after it opens, and not in the past")
	}
	return s, nil
}

// createSale returns once the stock is in Redis. It may be repeated, and never reloads a running sale.
func (a API) createSale(r *http.Request) (created saleReply, err error) {
	ctx := r.Context()
	s, err := readSale(r)
	if err != nil {
		return created, err
	}
	current, err := a.Ledger.CurrentSales(ctx)
	if err != nil {
		return created, err
	}
	if _, served := a.Supervisor.Sales.All()[s.ID]; !served && len(current) >= registry.MaxSales {
		return created, refuse(http.StatusConflict, "%d sales are being served already, which is the limit",
			registry.MaxSales)
	}
	if _, err := a.Ledger.CreateSale(ctx, s); err != nil {
		return created, err
	}
	state, err := a.Ledger.SaleState(ctx, s.ID)
	if err != nil {
		return created, err
	}
	if state.Sale != s {
		return created, refuse(http.StatusConflict,
			"sale %d already exists with other values, and a sale cannot be changed; use another id", s.ID)
	}
	_, err = a.Supervisor.Prepared(ctx, s.ID)
	return toSaleReply(state), err
}

func (a API) workerOf(r *http.Request) (int64, sale.Worker, error) {
	id, err := idOf(r)
	if err != nil {
		return 0, nil, err
	}
	worker, err := a.Supervisor.Prepared(r.Context(), id)
	return id, worker, err
}

func (a API) switchSale(stop bool) func(*http.Request) (done, error) {
	return func(r *http.Request) (done, error) {
		id, worker, err := a.workerOf(r)
		if err == nil {
			err = a.Ledger.SetStopped(r.Context(), id, stop)
		}
		if reconciler, ok := worker.(sale.Reconciler); ok && err == nil {
			err = reconciler.Sync(r.Context())
		}
		return done{true}, err
	}
}
