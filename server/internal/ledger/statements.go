package ledger

import (
	"context"
	"time"

	"seckillctl/server/internal/sale"
)

// Statements are the single SQL statements from which the textbook designs are built, for one sale. Their orders have
// no unique key.
type Statements struct {
	session session
	saleID  int64
}

// AutoCommit commits each statement by itself.
func (l *Ledger) AutoCommit(saleID int64) Statements { return Statements{l.writing(), saleID} }

// Transact commits the statements together if work returns nil.
func (l *Ledger) Transact(ctx context.Context, saleID int64, work func(Statements) error) error {
	return l.transact(ctx, func(tx session) error { return work(Statements{tx, saleID}) })
}

// Stock is a sale's row, as one plain SELECT saw it.
type Stock struct{ Left, Version int64 }

// Stock reads the stock without a lock.
func (s Statements) Stock(ctx context.Context) (Stock, error) {
	columns := func(s *Stock) []any { return []any{&s.Left, &s.Version} }
	return queryOne(ctx, s.session, "read_stock", columns, ErrNoSale, s.saleID)
}

// StockForUpdate locks the row until the transaction ends.
func (s Statements) StockForUpdate(ctx context.Context) (Stock, error) {
	state, err := s.session.lockSale(ctx, s.saleID)
	return Stock{Left: state.Stock}, err
}

// Take subtracts units without checking the stock.
func (s Statements) Take(ctx context.Context, units int64) error {
	return s.session.do(ctx, "take_stock_unchecked", units, s.saleID)
}

// TakeIfEnough subtracts units if so many are left, and reports whether it did.
func (s Statements) TakeIfEnough(ctx context.Context, units int64) (bool, error) {
	taken, err := s.session.exec(ctx, "take_stock", units, s.saleID, units)
	return taken > 0, err
}

// TakeAtVersion subtracts units and raises the version if that is unchanged, and reports whether it did.
func (s Statements) TakeAtVersion(ctx context.Context, units, version int64) (bool, error) {
	taken, err := s.session.exec(ctx, "take_stock_at_version", units, s.saleID, version)
	return taken > 0, err
}

// HasOrder reports whether the buyer has a live order. It takes no lock.
func (s Statements) HasOrder(ctx context.Context, buyer string) (bool, error) {
	id, err := s.session.orderOf(ctx, s.saleID, buyer)
	return id != "", err
}

// AddOrders inserts orders without changing the stock.
func (s Statements) AddOrders(ctx context.Context, orders ...sale.Order) error {
	return s.session.do(ctx, "insert_unkeyed_orders", s.saleID, time.Now().UnixMilli(), asJSON(orders))
}
