package strategy

import (
	"context"
	"sync/atomic"

	"seckillctl/server/internal/sale"
)

func taggedStock(s sale.Sale, _ int) [][]string { return [][]string{{s.Key("stock")}} }

// baseSeller is what the textbook designs share: a sold-out flag that is never cleared, and status from the ledger.
type baseSeller struct {
	Parts
	soldOut atomic.Bool
}

func (s *baseSeller) SoldOut() bool { return s.soldOut.Load() }

func (s *baseSeller) Status(ctx context.Context, buyer string) (sale.Status, error) {
	return s.Ledger.Status(ctx, s.Sale.ID, buyer)
}

// refuseSoldOut refuses an order for which too little is left, and sets the sold-out flag if nothing is left.
func (s *baseSeller) refuseSoldOut(left int64) sale.Outcome {
	s.soldOut.CompareAndSwap(false, left <= 0)
	return sale.SoldOut
}

// buyFunc decides an order while the sale is open.
type buyFunc func(context.Context, sale.Order) (sale.Outcome, error)

type funcSeller struct {
	*baseSeller
	buy buyFunc
}

func (s funcSeller) Buy(ctx context.Context, order sale.Order) (sale.Outcome, error) {
	if !s.Selling() {
		return sale.Closed, nil
	}
	return s.buy(ctx, order)
}

// simpleSeller makes the sellers of a design that needs only a buy function. design is called once for each instance.
func simpleSeller(design func(*baseSeller) buyFunc) func(context.Context, Parts) sale.Seller {
	return func(_ context.Context, p Parts) sale.Seller {
		s := &baseSeller{Parts: p}
		return funcSeller{s, design(s)}
	}
}

// preloader is the worker of a design that at most needs its stock put into Redis, once.
type preloader struct {
	Parts
	stock map[string]int64 // by key
}

func preloadInto(p Parts, key string) preloader { return preloader{p, map[string]int64{key: p.Left}} }

func ledgerOnly(p Parts) sale.Worker { return preloader{Parts: p} }

func (w preloader) Prepare(ctx context.Context) error {
	state, err := w.Ledger.SaleState(ctx, w.Sale.ID)
	if err != nil || state.Installed {
		return err
	}
	for key, units := range w.stock {
		if err := w.Redis().SetNX(ctx, key, units, 0).Err(); err != nil {
			return err
		}
	}
	return w.Ledger.MarkInstalled(ctx, w.Sale.ID, state.Epoch)
}

func (preloader) Run(ctx context.Context) { <-ctx.Done() }

func (preloader) Backlog(context.Context) (int64, error) { return 0, nil }
