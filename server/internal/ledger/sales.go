package ledger

import (
	"context"
	"fmt"

	"seckillctl/server/internal/sale"
)

// Standing is the ledger's view of a sale.
type Standing struct {
	Stock     int64
	Epoch     int64
	Installed bool // Redis has been loaded for this epoch
}

// CreateSale adds the sale, unless it is there.
func (l *Ledger) CreateSale(ctx context.Context, s sale.Sale) error {
	_, err := l.writing().exec(ctx, "create_sale", s.ID, s.Stock)
	return err
}

// Standing reads a sale.
func (l *Ledger) Standing(ctx context.Context, saleID int64) (Standing, error) {
	return l.reading().standing(ctx, saleID)
}

func (s session) standing(ctx context.Context, saleID int64) (Standing, error) {
	var standing Standing
	found := false
	err := s.each(ctx, "read_sale", []any{saleID}, []any{&standing.Stock, &standing.Epoch, &standing.Installed}, func() { found = true })
	if err == nil && !found {
		err = fmt.Errorf("sale %d is not in the ledger", saleID)
	}
	return standing, err
}

// RaiseEpoch ends an installed epoch. From then on its messages are parked. Raising it a second time does nothing.
func (l *Ledger) RaiseEpoch(ctx context.Context, saleID, from int64) error {
	_, err := l.writing().exec(ctx, "raise_epoch", saleID, from)
	return err
}

// MarkInstalled records that Redis holds the epoch, so that it is never loaded a second time.
func (l *Ledger) MarkInstalled(ctx context.Context, saleID, epoch int64) error {
	_, err := l.writing().exec(ctx, "mark_installed", saleID, epoch)
	return err
}

// Status looks for the buyer's live order.
func (l *Ledger) Status(ctx context.Context, saleID int64, buyer string) (sale.Status, error) {
	var status sale.Status
	err := l.reading().each(ctx, "order_of_buyer", []any{saleID, buyer}, []any{&status.OrderID}, func() { status.Stored = true })
	return status, err
}

// LiveOrders lists the orders that hold stock.
func (l *Ledger) LiveOrders(ctx context.Context, saleID int64) ([]sale.Order, error) {
	var orders []sale.Order
	var order sale.Order
	err := l.reading().each(ctx, "live_orders", []any{saleID}, []any{&order.ID, &order.Buyer, &order.Quantity},
		func() { orders = append(orders, order) })
	return orders, err
}
