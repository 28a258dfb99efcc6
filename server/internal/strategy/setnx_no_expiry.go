package strategy

import (
	"context"

	"seckillctl/server/internal/lock"
	"seckillctl/server/internal/sale"
)

var setnxNoExpiry = Strategy{
	Name:      "setnx-no-expiry",
	Design:    "setnx-lock with no lease; a buyer who cannot get the lock is rejected",
	Race:      "The lock's holder dies. Nobody ever deletes the key, so every later buyer is rejected.",
	Trials:    []Trial{breaks("chaos server-crash --servers 1 --work 1400ms --qps 200 --duration 3s", "no-undersell")},
	Unkeyed:   true,
	NewWorker: ledgerOnly,
	NewSeller: simpleSeller(func(s *baseSeller) buyFunc {
		return func(ctx context.Context, order sale.Order) (sale.Outcome, error) {
			forever := lock.SetNX{Redis: s.Redis(), Key: s.Sale.Key("lock"), Owner: order.ID}
			if held, err := forever.Try(ctx); err != nil || !held {
				return sale.Rejected, err
			}
			defer forever.Release(ctx)
			return s.checkThenWrite(ctx, order)
		}
	}),
}
