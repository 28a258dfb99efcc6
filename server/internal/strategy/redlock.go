package strategy

import (
	"context"

	"seckillctl/server/internal/lock"
	"seckillctl/server/internal/sale"
)

var redLock = Strategy{
	Name:      "redlock",
	Design:    "setnx-lock held on two of three independent masters",
	Race:      "None with one master dead: any two majorities share a master, which grants the lock once.",
	Trials:    []Trial{holds("chaos redis-failover --redis independent --stock 200 --qps 50 --duration 6s")},
	Needs:     IndependentMasters,
	Unkeyed:   true,
	NewWorker: ledgerOnly,
	NewSeller: simpleSeller(func(s *baseSeller) buyFunc {
		quorum := lock.NewQuorum(s.Masters())
		return func(ctx context.Context, order sale.Order) (sale.Outcome, error) {
			return s.underLock(ctx, quorum.Lock(s.Sale.Key("lock"), lease), order)
		}
	}),
}
