package strategy

import (
	"context"
	"time"

	"seckillctl/server/internal/lock"
	"seckillctl/server/internal/sale"
)

const shortLease = 5 * time.Millisecond

var setnxNoOwner = Strategy{
	Name:   "setnx-no-owner",
	Design: "setnx-lock with a lease of 5 ms, shorter than the work; any request may delete the lock",
	Race: "A's lease expires while it still works, and B takes the lock and reads the same stock. " +
		"A then deletes B's lock, which lets C in too.",
	Trials:    []Trial{breaks("run last-ten --work 100ms", "no-oversell")},
	Unkeyed:   true,
	NewWorker: ledgerOnly,
	NewSeller: simpleSeller(func(s *baseSeller) buyFunc {
		return func(ctx context.Context, order sale.Order) (sale.Outcome, error) {
			return s.underLock(ctx, lock.Ownerless{
				SetNX: lock.SetNX{Redis: s.Redis(), Key: s.Sale.Key("lock"), Lease: shortLease},
			}, order)
		}
	}),
}
