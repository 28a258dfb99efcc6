package strategy

import (
	"context"
	"time"

	"seckillctl/server/internal/sale"
)

var memoryNaive = Strategy{
	Name:      "memory-naive",
	Design:    "check, then act, in the process",
	Race:      "A and B both see a counter of 1, and both subtract.",
	Trials:    []Trial{breaks("run last-ten", "no-oversell")},
	Unkeyed:   true,
	NewWorker: ledgerOnly,
	NewSeller: simpleSeller(func(s *baseSeller) buyFunc {
		m := s.newMemory()
		return func(ctx context.Context, order sale.Order) (sale.Outcome, error) {
			if left := m.left.Load(); left < order.Quantity {
				return s.refuseSoldOut(left), nil
			}
			if m.hasBought(order.Buyer) {
				return sale.Duplicate, nil
			}
			time.Sleep(s.Work)
			m.left.Add(-order.Quantity)
			m.buyers.Store(order.Buyer, true)
			return s.store(ctx, order)
		}
	}),
}
