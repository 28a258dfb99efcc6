package strategy

import (
	"context"

	"seckillctl/server/internal/ledger"
	"seckillctl/server/internal/sale"
)

// A publish that timed out may still arrive, and a message that was stored may come again.
var luaMQAtLeastOnce = luaDesign{key: sale.Sale.Key, store: storeUnkeyed, unpublished: sale.Unavailable}.strategy(Strategy{
	Name:   "lua-mq-at-least-once",
	Design: "lua-mq with no unique keys, and a failed publish answered as a refusal",
	Flaws: []Flaw{
		{Scenario: "redelivery", Invariant: "one-order-per-user"},
		{Scenario: "queue-outage", Fault: "queue-pause@2s+5s", Invariant: "no-phantom-order"},
	},
	Unkeyed: true,
})

func storeUnkeyed(ctx context.Context, p Parts, entries []ledger.Entry) (int, error) {
	orders := make([]sale.Order, len(entries))
	for i, entry := range entries {
		orders[i] = entry.Order
	}
	return len(orders), p.Ledger.StoreUnkeyed(ctx, p.Sale.ID, orders)
}
