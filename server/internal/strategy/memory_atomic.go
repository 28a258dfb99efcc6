package strategy

import (
	"context"
	"time"

	"seckillctl/server/internal/sale"
)

var memoryAtomic = Strategy{
	Name:   "memory-atomic",
	Design: "an atomic counter beside a separate set of buyers",
	Race: "Two clicks of one buyer both find that the buyer is not in the set. " +
		"Each takes a unit, and only then adds the buyer.",
	Trials: []Trial{
		breaks("run double-click --servers 1 --stock 200 --duration 1s --work 20ms", "one-order-per-user"),
	},
	Unkeyed:   true,
	NewWorker: ledgerOnly,
	NewSeller: simpleSeller(func(s *baseSeller) buyFunc {
		m := s.newMemory()
		return func(ctx context.Context, order sale.Order) (sale.Outcome, error) {
			if m.hasBought(order.Buyer) {
				return sale.Duplicate, nil
			}
			for taken := false; !taken; {
				left := m.left.Load()
				if left < order.Quantity {
					return s.refuseSoldOut(left), nil
				}
				taken = m.left.CompareAndSwap(left, left-order.Quantity)
			}
			time.Sleep(s.Work)
			m.buyers.Store(order.Buyer, true)
			return s.store(ctx, order)
		}
	}),
}
