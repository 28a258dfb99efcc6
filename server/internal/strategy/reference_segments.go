package strategy

import (
	"context"

	"seckillctl/server/internal/reference"
	"seckillctl/server/internal/sale"
)

var referenceSegments = Strategy{
	Name:   "reference-segments",
	Design: "reference, split over several slots; a buyer buys from a home segment, to which stock is moved",
	Race: "None: a stock transfer is confirmed before it is received, running totals make it safe to repeat, " +
		"and the worker finishes an interrupted one.",
	Trials: []Trial{holds("run hot-key")},
	StockKeys: func(s sale.Sale, count int) (keys [][]string) {
		for _, segment := range s.Split(count) {
			keys = append(keys, []string{segment.Key("stock"), segment.Key("moved")})
		}
		return keys
	},
	NewSeller: func(ctx context.Context, p Parts) sale.Seller {
		return reference.NewSegmentSeller(ctx, segments(p), p.Work, p.Selling)
	},
	NewWorker: func(p Parts) sale.Worker { return reference.NewSegmentWorker(segments(p), p.Queue) },
}

func segments(p Parts) (all []reference.Stores) {
	p.Settings.Overload.MaxBacklog = 0 // no segment knows what the others have sold
	for _, segment := range p.Sale.Split(p.Settings.Segments) {
		all = append(all, stores(p, segment))
	}
	return all
}
