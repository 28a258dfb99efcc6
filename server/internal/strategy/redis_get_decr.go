package strategy

import (
	"context"
	"time"

	"seckillctl/server/internal/sale"
)

var redisGetDecr = Strategy{
	Name:      "redis-get-decr",
	Design:    "GET, test and DECR as separate commands",
	Flaws:     []Flaw{{Scenario: "last-ten", Invariant: "no-negative-stock"}, {Scenario: "last-ten", Invariant: "no-oversell"}},
	Unkeyed:   true,
	StockKey:  taggedStock,
	NewSeller: func(_ context.Context, p Parts) sale.Seller { return &getDecrSeller{classicSeller{Parts: p}} },
	NewWorker: func(p Parts) sale.Worker { return preloader{p, taggedStock(p.Sale)} },
}

type getDecrSeller struct{ classicSeller }

func (s *getDecrSeller) Buy(ctx context.Context, order sale.Order) (sale.Outcome, error) {
	if !s.Selling() {
		return sale.Closed, nil
	}
	stock, err := s.Redis().Get(ctx, taggedStock(s.Sale)).Int64()
	if err != nil {
		return 0, err
	}
	if stock < order.Quantity {
		return sale.SoldOut, nil
	}
	if first, err := s.Redis().SetNX(ctx, s.Sale.Key("claim:"+order.Buyer), order.ID, 0).Result(); err != nil || !first {
		return sale.Duplicate, err
	}
	time.Sleep(s.Work) // every buyer who reads the stock in this gap sees the same units
	if err := s.Redis().DecrBy(ctx, taggedStock(s.Sale), order.Quantity).Err(); err != nil {
		return 0, err
	}
	return sale.Won, s.Ledger.StoreUnkeyed(ctx, s.Sale.ID, []sale.Order{order})
}
