package ledger

import (
	"context"
	"errors"
	"time"

	"seckillctl/server/internal/sale"
)

// ErrNoSale is the error for an id that the ledger does not know.
var ErrNoSale = errors.New("no such sale")

// servedFor is how long a sale is still served once its last order has had time to be paid.
const servedFor = 24 * time.Hour

// SaleState is a sale's current row in the ledger.
type SaleState struct {
	Sale      sale.Sale
	Stock     int64
	Returned  int64 // the total of the units that ended orders have returned
	Switches  int64 // how often the sale has been stopped or resumed
	Epoch     int64
	Installed bool // Redis has been loaded for this epoch
}

// Stopped reports whether an admin has stopped the sale.
func (s SaleState) Stopped() bool { return s.Switches%2 == 1 }

const saleStateColumns = "id, item_id, price, initial_stock, opens_at, closes_at, pay_within, stock, " +
	"returned, switches, epoch, installed"

func (s *SaleState) columns() []any {
	terms := &s.Sale
	return []any{
		&terms.ID, &terms.Item, &terms.Price, &terms.Stock, (*instant)(&terms.Opens),
		(*instant)(&terms.Closes), (*span)(&terms.PayWithin),
		&s.Stock, &s.Returned, &s.Switches, &s.Epoch, &s.Installed,
	}
}

// CreateSale adds the sale, unless its id is taken, and reports whether it did.
func (l *Ledger) CreateSale(ctx context.Context, s sale.Sale) (bool, error) {
	return l.writing().createSale(ctx, s)
}

func (s session) createSale(ctx context.Context, terms sale.Sale) (bool, error) {
	created, err := s.exec(ctx, "create_sale", terms.ID, terms.Item, terms.Price, terms.Stock, terms.Stock,
		sale.UnixMilli(terms.Opens), sale.UnixMilli(terms.Closes), terms.PayWithin.Milliseconds())
	return created > 0, err
}

// SaleState reads a sale.
func (l *Ledger) SaleState(ctx context.Context, saleID int64) (SaleState, error) {
	return queryOne(ctx, l.reading(), "read_sale", (*SaleState).columns, ErrNoSale, saleID)
}

// lockSale comes first in every transaction that changes a sale's stock, so that they take turns.
func (s session) lockSale(ctx context.Context, saleID int64) (SaleState, error) {
	return queryOne(ctx, s, "lock_sale", (*SaleState).columns, ErrNoSale, saleID)
}

// CurrentSales lists the first sale, and the others until servedFor after their last payment deadline.
func (l *Ledger) CurrentSales(ctx context.Context) ([]SaleState, error) {
	return query(ctx, l.reading(), "current_sales", (*SaleState).columns, time.Now().Add(-servedFor).UnixMilli())
}

// RaiseEpoch ends an installed epoch. From then on its messages are parked. Raising it a second time does nothing.
func (l *Ledger) RaiseEpoch(ctx context.Context, saleID, from int64) error {
	return l.writing().do(ctx, "raise_epoch", saleID, from)
}

// MarkInstalled records that Redis holds the epoch, so that it is never loaded a second time.
func (l *Ledger) MarkInstalled(ctx context.Context, saleID, epoch int64) error {
	return l.writing().do(ctx, "mark_installed", saleID, epoch)
}

// SetStopped stops or resumes selling.
func (l *Ledger) SetStopped(ctx context.Context, saleID int64, stopped bool) error {
	parity := 0
	if stopped {
		parity = 1
	}
	return l.writing().do(ctx, "switch_sale", saleID, parity)
}

// RecountStock sets the stock to the initial stock minus the units of the live orders.
func (l *Ledger) RecountStock(ctx context.Context, saleID int64) error {
	return l.transact(ctx, func(tx session) error {
		if _, err := tx.lockSale(ctx, saleID); err != nil {
			return err
		}
		return tx.do(ctx, "recount_stock", saleID)
	})
}
