package strategy

import (
	"context"
	"time"

	"seckillctl/server/internal/ledger"
	"seckillctl/server/internal/sale"
)

var dbConditional = Strategy{
	Name:   "db-conditional",
	Design: "UPDATE ... WHERE stock >= n",
	Race: "None: the check and the write are one statement. " +
		"The check for a duplicate buyer follows, under the row's lock.",
	Trials:    []Trial{holds("run last-ten --servers 2")},
	Unkeyed:   true,
	NewWorker: ledgerOnly,
	NewSeller: simpleSeller(func(s *baseSeller) buyFunc {
		return func(ctx context.Context, order sale.Order) (sale.Outcome, error) {
			time.Sleep(s.Work) // nothing is locked yet
			return s.inTransaction(ctx, func(tx ledger.Statements) (sale.Outcome, error) {
				if outcome, err := s.takeIfEnough(ctx, tx, order); err != nil || outcome != sale.Won {
					return outcome, err
				}
				if bought, err := tx.HasOrder(ctx, order.Buyer); err != nil || bought {
					return sale.Duplicate, err
				}
				return sale.Won, tx.AddOrders(ctx, order)
			})
		}
	}),
}
