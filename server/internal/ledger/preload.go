package ledger

import (
	"context"
	"time"

	"seckillctl/internal/settings"
	"seckillctl/server/internal/sale"
)

const (
	oldSale          = -1     // as in preload_orders
	rowsPerStatement = 10_000 // few enough for a busy server to answer within statementTimeout
)

// Initialize creates the first sale. If that did not exist, the ledger is new, and the same transaction adds the
// preloaded rows.
func (l *Ledger) Initialize(ctx context.Context, first sale.Sale, preload settings.Preload) error {
	return l.transact(ctx, func(tx session) error {
		if isNew, err := tx.createSale(ctx, first); err != nil || !isNew {
			return err
		}
		if err := tx.fill(ctx, "preload_items", max(preload.Items, 1)); err != nil {
			return err
		}
		if err := tx.do(ctx, "revise_items"); err != nil || preload.OldOrders == 0 {
			return err
		}
		old := sale.Sale{ID: oldSale, Item: first.Item, Price: first.Price, Closes: time.UnixMilli(1)}
		if _, err := tx.createSale(ctx, old); err != nil {
			return err
		}
		if err := tx.fill(ctx, "preload_orders", preload.OldOrders); err != nil || !preload.WithoutIndex {
			return err
		}
		return tx.do(ctx, "drop_past_index")
	})
}

func (s session) fill(ctx context.Context, statement string, rows int) error {
	for from := 1; from <= rows; from += rowsPerStatement {
		if err := s.do(ctx, statement, from, rows); err != nil {
			return err
		}
	}
	return nil
}
