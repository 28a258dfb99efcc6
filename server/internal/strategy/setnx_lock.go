package strategy

import (
	"context"
	"time"

	"seckillctl/server/internal/lock"
	"seckillctl/server/internal/sale"
)

const lease = 10 * time.Second

var setnxLock = Strategy{
	Name:      "setnx-lock",
	Design:    "one lock per item: SET NX with a lease and an owner token, released by compare-and-delete",
	Race:      "None while the work is shorter than the lease and Redis keeps the key. Buyers go one at a time.",
	Trials:    []Trial{holds("run last-ten --servers 2")},
	Unkeyed:   true,
	NewWorker: ledgerOnly,
	NewSeller: simpleSeller(func(s *baseSeller) buyFunc {
		return func(ctx context.Context, order sale.Order) (sale.Outcome, error) {
			return s.underLock(ctx, lock.SetNX{
				Redis: s.Redis(), Key: s.Sale.Key("lock"), Owner: order.ID, Lease: lease,
			}, order)
		}
	}),
}
