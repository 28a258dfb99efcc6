package strategy

import (
	"context"
	_ "embed"
	"encoding/json"
	"time"

	"github.com/redis/go-redis/v9"

	"seckillctl/server/internal/ledger"
	"seckillctl/server/internal/retry"
	"seckillctl/server/internal/sale"
)

var luaFlush = Strategy{
	Name:        "lua-flush",
	Design:      "Lua takes stock and keeps the orders in Redis; they reach SQL at sell-out or close",
	Race:        "Until the flush, Redis holds the only copy of every order. When it loses its data, they are gone.",
	Trials:      []Trial{breaks("chaos redis-wipe --qps 500 --duration 4s", "no-lost-order")},
	StoresAtEnd: true,
	StockKeys:   taggedStock,
	NewSeller:   simpleSeller(func(s *baseSeller) buyFunc { return s.keepInRedis }),
	NewWorker:   func(p Parts) sale.Worker { return flusher{preloadInto(p, p.Sale.Key("stock"))} },
}

var (
	//go:embed keep_order.lua
	keepOrderSource string
	keepOrder       = redis.NewScript(keepOrderSource)
)

func (s *baseSeller) keepInRedis(ctx context.Context, order sale.Order) (sale.Outcome, error) {
	time.Sleep(s.Work)
	kept, _ := json.Marshal(order) // strings and a number always encode
	keys := []string{s.Sale.Key("stock"), s.Sale.Key("buyers"), s.Sale.Key("orders")}
	switch result, err := keepOrder.Run(ctx, s.Redis(), keys, order.Buyer, order.Quantity, kept).Int64Slice(); {
	case err != nil:
		return 0, err
	case result[0] < 0:
		return sale.Duplicate, nil
	case result[0] == 0:
		return s.refuseSoldOut(result[1]), nil
	}
	return sale.Won, nil
}

type flusher struct{ preloader }

func (w flusher) Run(ctx context.Context) {
	retry.Repeat(ctx, "flushing", 100*time.Millisecond, w.flush)
}

func (w flusher) flush(ctx context.Context) error {
	const perTransaction = 4096
	left, err := w.Redis().Get(ctx, w.Sale.Key("stock")).Int64()
	if err != nil || left > 0 && w.Selling() {
		return err
	}
	kept, err := w.Redis().LRange(ctx, w.Sale.Key("orders"), 0, perTransaction-1).Result()
	if err != nil || len(kept) == 0 {
		return err
	}
	entries := make([]ledger.Entry, len(kept))
	for i, order := range kept {
		entries[i].Epoch = 1
		if err := json.Unmarshal([]byte(order), &entries[i].Order); err != nil {
			return err
		}
	}
	if _, err := storeKeyed(ctx, w.Parts, entries); err != nil {
		return err
	}
	return w.Redis().LTrim(ctx, w.Sale.Key("orders"), int64(len(kept)), -1).Err()
}

func (w flusher) Backlog(ctx context.Context) (int64, error) {
	return w.Redis().LLen(ctx, w.Sale.Key("orders")).Result()
}
