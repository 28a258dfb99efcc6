package strategy

import (
	"context"
	"sync/atomic"

	"seckillctl/server/internal/sale"
)

func taggedStock(s sale.Sale) string { return s.Key("stock") }

// classicSeller is what the textbook designs share: a sold-out flag that is never cleared, and status from the ledger.
type classicSeller struct {
	Parts
	soldOut atomic.Bool
}

func (s *classicSeller) SoldOut() bool { return s.soldOut.Load() }

func (s *classicSeller) Status(ctx context.Context, buyer string) (sale.Status, error) {
	return s.Ledger.Status(ctx, s.Sale.ID, buyer)
}

// preloader is the worker of a design that only needs its stock put into Redis, once.
type preloader struct {
	Parts
	stockKey string
}

func (w preloader) Prepare(ctx context.Context) error {
	standing, err := w.Ledger.Standing(ctx, w.Sale.ID)
	if err != nil || standing.Installed {
		return err
	}
	if err := w.Redis().SetNX(ctx, w.stockKey, standing.Stock, 0).Err(); err != nil {
		return err
	}
	return w.Ledger.MarkInstalled(ctx, w.Sale.ID, standing.Epoch)
}

func (preloader) Run(ctx context.Context) { <-ctx.Done() }

func (preloader) Backlog(context.Context) (int64, error) { return 0, nil }
