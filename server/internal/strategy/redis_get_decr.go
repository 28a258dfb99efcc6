package strategy

import (
	"context"
	"time"

	"seckillctl/server/internal/sale"
)

var redisGetDecr = Strategy{
	Name:      "redis-get-decr",
	Design:    "GET, check and DECR as separate commands",
	Race:      "A and B both GET a stock of 1, both pass the check, and both DECR.",
	Trials:    []Trial{breaks("run last-ten", "no-negative-stock", "no-oversell")},
	Unkeyed:   true,
	StockKeys: taggedStock,
	NewSeller: simpleSeller(func(s *baseSeller) buyFunc { return s.getThenDecr }),
	NewWorker: func(p Parts) sale.Worker { return preloadInto(p, p.Sale.Key("stock")) },
}

func (s *baseSeller) getThenDecr(ctx context.Context, order sale.Order) (sale.Outcome, error) {
	left, err := s.Redis().Get(ctx, s.Sale.Key("stock")).Int64()
	if err != nil {
		return 0, err
	}
	if left < order.Quantity {
		return s.refuseSoldOut(left), nil
	}
	claim := s.Sale.Key("claim:" + order.Buyer)
	if first, err := s.Redis().SetNX(ctx, claim, order.ID, 0).Result(); err != nil || !first {
		return sale.Duplicate, err
	}
	time.Sleep(s.Work) // every buyer who reads the stock in this gap sees the same units
	if err := s.Redis().DecrBy(ctx, s.Sale.Key("stock"), order.Quantity).Err(); err != nil {
		return 0, err
	}
	return s.store(ctx, order)
}
