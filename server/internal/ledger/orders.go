package ledger

import (
	"context"
	"errors"
	"time"

	"seckillctl/server/internal/sale"
)

// ErrNoOrder is the error for an order that is not stored, or not yet.
var ErrNoOrder = errors.New("no such order")

// Record is a stored order.
type Record struct {
	sale.Order
	Sale            int64
	State           sale.State
	Expires         time.Time
	Payment         string
	Price, Discount int64
}

// Amount is what the order costs.
func (r Record) Amount() int64 { return max(r.Price*r.Quantity-r.Discount, 0) }

func (r *Record) columns() []any {
	return []any{
		&r.Sale, &r.ID, &r.Buyer, &r.Quantity, &r.State, (*instant)(&r.Expires), &r.Payment, &r.Price, &r.Coupon,
		&r.Discount,
	}
}

// Order reads one order.
func (l *Ledger) Order(ctx context.Context, saleID int64, id string) (Record, error) {
	return queryOne(ctx, l.reading(), "read_order", (*Record).columns, ErrNoOrder, saleID, id)
}

// PastOrders lists a buyer's latest orders that are paid, cancelled or expired, in all sales.
func (l *Ledger) PastOrders(ctx context.Context, buyer string) ([]Record, error) {
	return query(ctx, l.reading(), "past_orders", (*Record).columns, buyer)
}

// Status looks for the buyer's live order.
func (l *Ledger) Status(ctx context.Context, saleID int64, buyer string) (sale.Status, error) {
	id, err := l.reading().orderOf(ctx, saleID, buyer)
	return sale.Status{OrderID: id, Stored: id != ""}, err
}

// orderOf gives "" for a buyer with no live order.
func (s session) orderOf(ctx context.Context, saleID int64, buyer string) (string, error) {
	return queryOne(ctx, s, "order_of_buyer", oneColumn[string], nil, saleID, buyer, saleID, buyer)
}

// LiveOrders lists the orders that hold stock.
func (l *Ledger) LiveOrders(ctx context.Context, saleID int64) ([]sale.Order, error) {
	return query(ctx, l.reading(), "live_orders", orderColumns, saleID)
}

// Pay marks an order as paid if it is unpaid, and returns the order's current record.
func (l *Ledger) Pay(ctx context.Context, saleID int64, id, payment string) (Record, error) {
	if err := l.writing().do(ctx, "pay", payment, saleID, id); err != nil {
		return Record{}, err
	}
	return l.Order(ctx, saleID, id)
}
