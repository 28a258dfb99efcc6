package strategy

import (
	"context"
	"slices"

	"seckillctl/server/internal/sale"
)

var luaSegments = Strategy{
	Name:      "lua-segments",
	Design:    "lua-mq on stock divided by N, with the remainder dropped; a buyer tries one segment",
	Race:      "103 units over 4 segments are 25 each. The other 3 are in no segment, so nobody can buy them.",
	Trials:    []Trial{breaks("run hot-key", "no-undersell")},
	StockKeys: segmentStocks,
	NewSeller: func(_ context.Context, p Parts) sale.Seller {
		var sellers segmentSellers
		for _, segment := range p.Sale.Split(p.Settings.Segments) {
			p.Sale = segment
			sellers = append(sellers, &luaSeller{baseSeller{Parts: p}, usualLua})
		}
		return sellers
	},
	NewWorker: func(p Parts) sale.Worker {
		count := int64(p.Settings.Segments)
		stock := map[string]int64{p.Sale.Key("stock"): p.Left % count} // no buyer reads this key
		for _, segment := range p.Sale.Split(p.Settings.Segments) {
			stock[segment.Key("stock")] = p.Left / count
		}
		return luaWorker{preloader{p, stock}, usualLua}
	},
}

func segmentStocks(s sale.Sale, count int) (keys [][]string) {
	for _, part := range append(s.Split(count), s) {
		keys = append(keys, []string{part.Key("stock")})
	}
	return keys
}

type segmentSellers []*luaSeller

func (all segmentSellers) SoldOut() bool {
	return !slices.ContainsFunc(all, func(s *luaSeller) bool { return !s.SoldOut() })
}

func (all segmentSellers) Buy(ctx context.Context, order sale.Order) (sale.Outcome, error) {
	return all[sale.Home(order.Buyer, len(all))].Buy(ctx, order)
}

func (all segmentSellers) Status(ctx context.Context, buyer string) (sale.Status, error) {
	return all[sale.Home(buyer, len(all))].Status(ctx, buyer)
}
