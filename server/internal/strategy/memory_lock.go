package strategy

import (
	"context"
	"sync"
	"time"

	"seckillctl/server/internal/sale"
)

var memoryLock = Strategy{
	Name:      "memory-lock",
	Design:    "a double-checked lock in the process",
	Race:      "None on one instance. A second instance has its own lock and counter, and sells the whole stock again.",
	Trials:    []Trial{holds("run last-ten"), breaks("run last-ten --servers 2", "no-oversell")},
	Unkeyed:   true,
	NewWorker: ledgerOnly,
	NewSeller: simpleSeller(func(s *baseSeller) buyFunc {
		var mu sync.Mutex
		m := s.newMemory()
		return func(ctx context.Context, order sale.Order) (sale.Outcome, error) {
			if left := m.left.Load(); left < order.Quantity {
				return s.refuseSoldOut(left), nil
			}
			mu.Lock()
			defer mu.Unlock()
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
