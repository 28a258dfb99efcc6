package strategy

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"seckillctl/server/internal/ledger"
	"seckillctl/server/internal/sale"
)

const versionTries = 10

var dbVersion = Strategy{
	Name:   "db-version",
	Design: "a version column, with up to 10 tries",
	Race: "None: of all the buyers who read one version, only one can write. " +
		"The others retry, so most of the work is wasted.",
	Trials:    []Trial{holds("run last-ten --servers 2")},
	Unkeyed:   true,
	NewWorker: ledgerOnly,
	NewSeller: simpleSeller(func(s *baseSeller) buyFunc {
		return func(ctx context.Context, order sale.Order) (outcome sale.Outcome, err error) {
			for range versionTries {
				if outcome, err = s.tryVersion(ctx, order); err != nil || outcome != sale.TooBusy {
					break
				}
				versionConflicts.Inc()
			}
			return outcome, err
		}
	}),
}

var versionConflicts = promauto.NewCounter(prometheus.CounterOpts{
	Name: "seckill_version_conflicts_total", Help: "Tries of db-version that found the version changed.",
})

func (s *baseSeller) tryVersion(ctx context.Context, order sale.Order) (sale.Outcome, error) {
	db := s.Ledger.AutoCommit(s.Sale.ID)
	stock, outcome, err := s.check(ctx, db, db.Stock, order)
	if err != nil || outcome != sale.Won {
		return outcome, err
	}
	time.Sleep(s.Work)
	return s.inTransaction(ctx, func(tx ledger.Statements) (sale.Outcome, error) {
		if taken, err := tx.TakeAtVersion(ctx, order.Quantity, stock.Version); err != nil || !taken {
			return sale.TooBusy, err
		}
		return sale.Won, tx.AddOrders(ctx, order)
	})
}
