package strategy

import (
	"context"
	"errors"
	"time"

	"seckillctl/server/internal/ledger"
	"seckillctl/server/internal/lock"
	"seckillctl/server/internal/sale"
)

// The steps that the designs on the ledger share. A step gives sale.Won for "go on".

// check tests a stock that has just been read, and then the buyer.
func (s *baseSeller) check(
	ctx context.Context, db ledger.Statements, read func(context.Context) (ledger.Stock, error), order sale.Order,
) (ledger.Stock, sale.Outcome, error) {
	stock, err := read(ctx)
	if err != nil {
		return stock, 0, err
	}
	if stock.Left < order.Quantity {
		return stock, s.refuseSoldOut(stock.Left), nil
	}
	if bought, err := db.HasOrder(ctx, order.Buyer); err != nil || bought {
		return stock, sale.Duplicate, err
	}
	return stock, sale.Won, nil
}

// checkThenWrite is correct only if one buyer runs it at a time.
func (s *baseSeller) checkThenWrite(ctx context.Context, order sale.Order) (sale.Outcome, error) {
	db := s.Ledger.AutoCommit(s.Sale.ID)
	if _, outcome, err := s.check(ctx, db, db.Stock, order); err != nil || outcome != sale.Won {
		return outcome, err
	}
	time.Sleep(s.Work)
	return s.store(ctx, order)
}

func (s *baseSeller) store(ctx context.Context, order sale.Order) (sale.Outcome, error) {
	return sale.Won, s.Ledger.StoreUnkeyed(ctx, s.Sale.ID, []sale.Order{order})
}

// underLock waits for the lock, and sells while it holds it.
func (s *baseSeller) underLock(ctx context.Context, l lock.Lock, order sale.Order) (sale.Outcome, error) {
	switch {
	case lock.Await(ctx, l, s.SoldOut):
		defer l.Release(ctx)
		return s.checkThenWrite(ctx, order)
	case s.SoldOut():
		return sale.SoldOut, nil
	}
	return sale.TooBusy, nil
}

var errRefused = errors.New("roll back")

// inTransaction commits a win, and rolls anything else back.
func (s *baseSeller) inTransaction(
	ctx context.Context, work func(ledger.Statements) (sale.Outcome, error),
) (outcome sale.Outcome, _ error) {
	err := s.Ledger.Transact(ctx, s.Sale.ID, func(tx ledger.Statements) (err error) {
		if outcome, err = work(tx); err == nil && outcome != sale.Won {
			err = errRefused
		}
		return err
	})
	if errors.Is(err, errRefused) {
		err = nil
	}
	return outcome, err
}

// takeIfEnough is the conditional update. Once it has taken, the transaction holds the sale's row.
func (s *baseSeller) takeIfEnough(ctx context.Context, tx ledger.Statements, order sale.Order) (sale.Outcome, error) {
	if taken, err := tx.TakeIfEnough(ctx, order.Quantity); err != nil || taken {
		return sale.Won, err
	}
	stock, err := tx.Stock(ctx)
	if err != nil {
		return 0, err
	}
	return s.refuseSoldOut(stock.Left), nil
}
