package strategy

import (
	"context"
	"time"

	"seckillctl/server/internal/ledger"
	"seckillctl/server/internal/sale"
)

var dbForUpdate = Strategy{
	Name:      "db-for-update",
	Design:    "SELECT FOR UPDATE",
	Race:      "None: the row is locked from the read to the commit, over all instances.",
	Trials:    []Trial{holds("run last-ten --db mysql --servers 2"), holds("run last-ten --db postgres --servers 2")},
	Needs:     RowLocks,
	Unkeyed:   true,
	NewWorker: ledgerOnly,
	NewSeller: simpleSeller(func(s *baseSeller) buyFunc {
		return func(ctx context.Context, order sale.Order) (sale.Outcome, error) {
			return s.inTransaction(ctx, func(tx ledger.Statements) (sale.Outcome, error) {
				if _, outcome, err := s.check(ctx, tx, tx.StockForUpdate, order); err != nil || outcome != sale.Won {
					return outcome, err
				}
				time.Sleep(s.Work)
				if err := tx.Take(ctx, order.Quantity); err != nil {
					return 0, err
				}
				return sale.Won, tx.AddOrders(ctx, order)
			})
		}
	}),
}
