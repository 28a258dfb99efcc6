package strategy

import (
	"context"

	"seckillctl/server/internal/ledger"
	"seckillctl/server/internal/sale"
)

var luaMQAtLeastOnce = luaDesign{
	key: sale.Sale.Key, store: storeUnkeyed, unpublished: sale.Unavailable,
}.strategy(Strategy{
	Name:   "lua-mq-at-least-once",
	Design: "lua-mq with no unique keys; it refuses the buyer if the publish fails",
	Race: "A message that was stored is redelivered, and makes a second order. " +
		"A publish that timed out still arrives, and makes an order for a buyer who was refused.",
	Trials: []Trial{
		breaks("chaos redelivery", "one-order-per-user"),
		breaks("chaos queue-outage --fault queue-pause@2s+5s", "no-phantom-order"),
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
