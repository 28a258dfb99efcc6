package strategy

import (
	"context"
	"sync"
	"time"

	"seckillctl/server/internal/ledger"
	"seckillctl/server/internal/sale"
)

var dbMutex = Strategy{
	Name:   "db-mutex",
	Design: "a mutex around the whole transaction",
	Race: "None on one instance. " +
		"A second instance has its own mutex, and reads the stock before the first has committed.",
	Trials: []Trial{
		holds("run last-ten --db mysql"), breaks("run last-ten --db postgres --servers 2 --work 100ms", "no-oversell"),
	},
	Needs:     RowLocks,
	Unkeyed:   true,
	NewWorker: ledgerOnly,
	NewSeller: simpleSeller(func(s *baseSeller) buyFunc {
		var mu sync.Mutex
		return func(ctx context.Context, order sale.Order) (sale.Outcome, error) {
			mu.Lock()
			defer mu.Unlock()
			return s.inTransaction(ctx, func(tx ledger.Statements) (sale.Outcome, error) {
				if _, outcome, err := s.check(ctx, tx, tx.Stock, order); err != nil || outcome != sale.Won {
					return outcome, err
				}
				if err := tx.Take(ctx, order.Quantity); err != nil {
					return 0, err
				}
				time.Sleep(s.Work)
				return sale.Won, tx.AddOrders(ctx, order)
			})
		}
	}),
}
