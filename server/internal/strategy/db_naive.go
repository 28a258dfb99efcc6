package strategy

import (
	"context"
	"time"

	"seckillctl/server/internal/sale"
)

var dbNaive = Strategy{
	Name:      "db-naive",
	Design:    "SELECT, check and UPDATE, with no transaction around them",
	Race:      "A and B both SELECT a stock of 1, and both UPDATE.",
	Trials:    []Trial{breaks("run last-ten --work 100ms", "no-oversell")},
	Unkeyed:   true,
	NewWorker: ledgerOnly,
	NewSeller: simpleSeller(func(s *baseSeller) buyFunc {
		db := s.Ledger.AutoCommit(s.Sale.ID)
		return func(ctx context.Context, order sale.Order) (sale.Outcome, error) {
			if _, outcome, err := s.check(ctx, db, db.Stock, order); err != nil || outcome != sale.Won {
				return outcome, err
			}
			time.Sleep(s.Work)
			if err := db.Take(ctx, order.Quantity); err != nil {
				return 0, err
			}
			return sale.Won, db.AddOrders(ctx, order)
		}
	}),
}
