package strategy

import (
	"context"
	"sync"
	"time"

	"seckillctl/server/internal/ledger"
	"seckillctl/server/internal/sale"
)

var dbLockInsideTx = Strategy{
	Name:   "db-lock-inside-tx",
	Design: "a mutex inside the transaction, which is released before the commit",
	Race: "A takes the last unit and unlocks. " +
		"B locks and reads the stock before A has committed, and takes it too.",
	Trials: []Trial{
		breaks("run last-ten --db mysql --work 100ms", "no-oversell"),
		breaks("run last-ten --db postgres --work 100ms", "no-oversell"),
	},
	Needs:     RowLocks,
	Unkeyed:   true,
	NewWorker: ledgerOnly,
	NewSeller: simpleSeller(func(s *baseSeller) buyFunc {
		var mu sync.Mutex
		locked := func(ctx context.Context, tx ledger.Statements, order sale.Order) (sale.Outcome, error) {
			mu.Lock()
			defer mu.Unlock()
			if _, outcome, err := s.check(ctx, tx, tx.Stock, order); err != nil || outcome != sale.Won {
				return outcome, err
			}
			if err := tx.Take(ctx, order.Quantity); err != nil {
				return 0, err
			}
			return sale.Won, tx.AddOrders(ctx, order)
		}
		return func(ctx context.Context, order sale.Order) (sale.Outcome, error) {
			return s.inTransaction(ctx, func(tx ledger.Statements) (sale.Outcome, error) {
				outcome, err := locked(ctx, tx, order)
				if outcome == sale.Won {
					time.Sleep(s.Work) // unlocked, and not yet committed
				}
				return outcome, err
			})
		}
	}),
}
