package strategy

import (
	"context"

	"seckillctl/server/internal/reference"
	"seckillctl/server/internal/sale"
)

var referenceStrategy = Strategy{
	Name:     "reference",
	Design:   "batched Lua with a SETNX claim and an outbox, WAIT, relay, idempotent writer",
	Holds:    true,
	StockKey: taggedStock,
	NewSeller: func(ctx context.Context, p Parts) sale.Seller {
		return reference.NewSeller(ctx, stores(p), p.Work)
	},
	NewWorker: func(p Parts) sale.Worker { return &reference.Worker{Stores: stores(p), Queue: p.Queue} },
}

func stores(p Parts) reference.Stores {
	return reference.Stores{Sale: p.Sale, Settings: p.Settings, Redis: p.Master(), Ledger: p.Ledger}
}
