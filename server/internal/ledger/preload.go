package ledger

import (
	"context"
	"fmt"
	"time"

	"seckillctl/internal/settings"
	"seckillctl/server/internal/sale"
)

const (
	oldSale          = -1     // as in preload_orders
	firstRevision    = 1      // as in the first migration
	rowsPerStatement = 10_000 // few enough for a busy server to answer within statementTimeout
)

// Initialize creates those of the sales that do not exist, each with a made-up item if the ledger lacks its item. In a
// new ledger, the same transaction adds the preloaded rows. Workers that start together must list the sales in the same
// order, so that they take turns.
func (l *Ledger) Initialize(ctx context.Context, preload settings.Preload, sales ...sale.Sale) error {
	return l.transact(ctx, func(tx session) error {
		var created []sale.Sale
		for _, s := range sales {
			if isNew, err := tx.createSale(ctx, s); err != nil {
				return err
			} else if isNew {
				created = append(created, s)
			}
		}
		if created == nil {
			return nil
		}
		if err := tx.preloadIfNew(ctx, preload, created[0]); err != nil {
			return err
		}
		for _, s := range created {
			if err := tx.do(ctx, "make_up_item", s.Item, fmt.Sprint("Item ", s.Item)); err != nil {
				return err
			}
		}
		return nil
	})
}

// preloadIfNew raises the revision of the items, and adds the preloaded rows if nothing had raised it before.
func (s session) preloadIfNew(ctx context.Context, preload settings.Preload, first sale.Sale) error {
	if err := s.do(ctx, "revise_items"); err != nil { // first, so that two workers cannot both find the ledger new
		return err
	}
	if now, err := s.revisions(ctx); err != nil || now.Items > firstRevision+1 {
		return err
	}
	if err := s.fill(ctx, "preload_items", preload.Items); err != nil || preload.OldOrders == 0 {
		return err
	}
	old := sale.Sale{ID: oldSale, Item: first.Item, Price: first.Price, Closes: time.UnixMilli(1)}
	if _, err := s.createSale(ctx, old); err != nil {
		return err
	}
	if err := s.fill(ctx, "preload_orders", preload.OldOrders); err != nil || !preload.WithoutIndex {
		return err
	}
	return s.do(ctx, "drop_past_index")
}

func (s session) fill(ctx context.Context, statement string, rows int) error {
	for from := 1; from <= rows; from += rowsPerStatement {
		if err := s.do(ctx, statement, from, rows); err != nil {
			return err
		}
	}
	return nil
}
