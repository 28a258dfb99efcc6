package strategy

import (
	"context"
	"time"

	"seckillctl/server/internal/ledger"
	"seckillctl/server/internal/lock"
	"seckillctl/server/internal/sale"
)

const watchedLease = 3 * time.Second

var watchdogLock = Strategy{
	Name:   "watchdog-lock",
	Design: "a re-entrant lock per buyer that renews its lease, around a conditional update",
	Race: "None: the lock serializes a buyer's clicks however long the work takes, " +
		"and the conditional update protects the stock.",
	Trials:    []Trial{holds("run double-click --stock 200 --duration 1s --work 20ms")},
	Unkeyed:   true,
	NewWorker: ledgerOnly,
	NewSeller: simpleSeller(func(s *baseSeller) buyFunc { return s.lockTheBuyer }),
}

func (s *baseSeller) lockTheBuyer(ctx context.Context, order sale.Order) (sale.Outcome, error) {
	buyer := &lock.Watchdog{
		Redis: s.Redis(), Key: s.Sale.Key("lock:" + order.Buyer), Owner: order.ID, Lease: watchedLease,
	}
	if held, err := buyer.Try(ctx); err != nil || !held {
		return sale.Duplicate, err
	}
	defer buyer.Release(ctx)
	if bought, err := s.Ledger.AutoCommit(s.Sale.ID).HasOrder(ctx, order.Buyer); err != nil || bought {
		return sale.Duplicate, err
	}
	time.Sleep(s.Work)

	// The step that writes takes the lock itself, as a function with other callers would. That works because the lock
	// is re-entrant.
	if held, err := buyer.Try(ctx); err != nil || !held {
		return sale.Unavailable, err
	}
	defer buyer.Release(ctx)
	return s.inTransaction(ctx, func(tx ledger.Statements) (sale.Outcome, error) {
		if outcome, err := s.takeIfEnough(ctx, tx, order); err != nil || outcome != sale.Won {
			return outcome, err
		}
		return sale.Won, tx.AddOrders(ctx, order)
	})
}
