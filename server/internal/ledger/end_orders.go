package ledger

import (
	"context"
	"errors"
	"time"

	"seckillctl/server/internal/sale"
)

// ErrRebuilding refuses a change to a sale's stock while the ledger is being copied into Redis.
var ErrRebuilding = errors.New("the sale is being rebuilt")

// Overdue lists the first thousand unpaid orders whose time is up.
func (l *Ledger) Overdue(ctx context.Context, saleID int64) ([]sale.Order, error) {
	return query(ctx, l.reading(), "overdue_orders", orderColumns, saleID, time.Now().UnixMilli())
}

// End cancels or expires those of the orders that are still unpaid, and returns them. The same transaction returns
// their units and coupons, and marks them as waiting for a restock in Redis.
func (l *Ledger) End(
	ctx context.Context, saleID int64, orders []sale.Order, as sale.State,
) (ended []sale.Order, err error) {
	err = l.transact(ctx, func(tx session) error {
		state, err := tx.lockSale(ctx, saleID)
		if err != nil {
			return err
		}
		if !state.Installed {
			return ErrRebuilding
		}
		// While the sale is locked, only a payment can take one of the unpaid orders from this transaction.
		unpaid, err := tx.inState(ctx, saleID, orders, sale.Unpaid)
		if err != nil || len(unpaid) == 0 {
			return err
		}
		ids, _ := idsOf(unpaid)
		if err := tx.do(ctx, "end_orders", string(as), saleID, ids); err != nil {
			return err
		}
		if ended, err = tx.inState(ctx, saleID, unpaid, as); err != nil {
			return err
		}
		return tx.returnStock(ctx, saleID, ended)
	})
	if err != nil {
		return nil, err
	}
	ordersEnded.WithLabelValues(string(as)).Add(float64(len(ended)))
	return ended, nil
}

// EndUnchecked expires orders and returns their units without checking their state. The flawed designs use it.
func (l *Ledger) EndUnchecked(ctx context.Context, saleID int64, orders []sale.Order) error {
	return l.transact(ctx, func(tx session) error {
		if err := tx.returnStock(ctx, saleID, orders); err != nil {
			return err
		}
		ids, _ := idsOf(orders)
		return tx.do(ctx, "end_orders_unchecked", string(sale.Expired), saleID, ids)
	})
}

func (s session) inState(
	ctx context.Context, saleID int64, orders []sale.Order, state sale.State,
) ([]sale.Order, error) {
	ids, _ := idsOf(orders)
	return query(ctx, s, "orders_in_state", orderColumns, saleID, ids, string(state))
}

func (s session) returnStock(ctx context.Context, saleID int64, orders []sale.Order) error {
	if len(orders) == 0 {
		return nil
	}
	ids, units := idsOf(orders)
	if err := s.do(ctx, "return_stock", units, units, saleID); err != nil {
		return err
	}
	return s.do(ctx, "release_coupons", ids)
}

// PendingRestocks lists the first thousand ended orders whose units have yet to return to Redis.
func (l *Ledger) PendingRestocks(ctx context.Context, saleID int64) ([]sale.Order, error) {
	return query(ctx, l.reading(), "pending_restocks", orderColumns, saleID)
}

// MarkRestocked clears the marks that End made.
func (l *Ledger) MarkRestocked(ctx context.Context, saleID int64, orders []sale.Order) error {
	ids, _ := idsOf(orders)
	return l.writing().do(ctx, "mark_restocked", saleID, ids)
}

// Unfinished is zero only if no order is overdue or waiting for a restock. It checks the states in the order in which
// orders pass through them, so it misses none.
func (l *Ledger) Unfinished(ctx context.Context, saleID int64) (int64, error) {
	overdue, err := l.Overdue(ctx, saleID)
	if err != nil {
		return 0, err
	}
	pending, err := l.PendingRestocks(ctx, saleID)
	return int64(len(overdue) + len(pending)), err
}
