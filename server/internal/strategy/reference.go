package strategy

import (
	"context"

	"seckillctl/server/internal/reference"
	"seckillctl/server/internal/sale"
)

var referenceStrategy = Strategy{
	Name:   "reference",
	Design: "batched Lua with a SETNX claim and an outbox, WAIT, relay, idempotent writer",
	Race: "None, even if any one node fails: " +
		"the win and its message are one write, and `won` waits for the replicas.",
	Trials:         []Trial{holds("run last-ten")},
	Payable:        true,
	HasWaitingRoom: true,
	StockKeys:      taggedStock,
	NewSeller: func(ctx context.Context, p Parts) sale.Seller {
		return reference.NewSeller(ctx, stores(p, p.Sale), p.Work)
	},
	NewWorker: func(p Parts) sale.Worker { return &reference.Worker{Stores: stores(p, p.Sale), Queue: p.Queue} },
}

func stores(p Parts, s sale.Sale) reference.Stores {
	return reference.Stores{Sale: s, Settings: p.Settings, Redis: p.Master(s), Ledger: p.Ledger}
}
