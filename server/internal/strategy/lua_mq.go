package strategy

import (
	"context"
	_ "embed"
	"encoding/json"
	"log/slog"
	"time"

	"github.com/redis/go-redis/v9"

	"seckillctl/server/internal/ledger"
	"seckillctl/server/internal/sale"
)

var usualLua = luaDesign{key: sale.Sale.Key, store: storeKeyed, unpublished: sale.Won}

var luaMQ = usualLua.strategy(Strategy{
	Name:   "lua-mq",
	Design: "the usual tutorial: SETNX, one Lua call, publish, then \"won\"; no WAIT, no outbox",
	Race: "A replica is promoted without the last wins, and sells their units again. " +
		"An order is lost if its publish or write fails three times, " +
		"or if the instance dies before the publish. " +
		"Expiry runs on every instance without a lock or a state check, and the sold-out flag is never cleared.",
	Trials: []Trial{
		holds("run last-ten"),
		breaks("chaos redis-failover", "no-lost-order"),
		breaks("chaos cluster-failover", "no-lost-order"),
		breaks("chaos queue-outage", "no-lost-order"),
		breaks("chaos db-outage", "no-lost-order"),
		// The kill must find a buy between the script and the queue, even just after the generator has stalled.
		breaks("chaos server-crash --work 500ms --qps 200 --duration 5s", "counts-reconcile"),
		breaks("run unpaid-orders", "no-undersell", "counts-reconcile", "payment-final"),
	},
	Payable: true,
})

var (
	//go:embed take_stock.lua
	takeStockSource string
	takeStock       = redis.NewScript(takeStockSource)
)

// luaDesign is lua-mq, with the fields in which its variants differ.
type luaDesign struct {
	key         func(s sale.Sale, name string) string
	store       func(context.Context, Parts, []ledger.Entry) (int, error)
	unpublished sale.Outcome // what a buyer is told when the message could not be published
}

func (d luaDesign) strategy(s Strategy) Strategy {
	s.StockKeys = func(item sale.Sale, _ int) [][]string { return [][]string{{d.key(item, "stock")}} }
	s.NewSeller = func(ctx context.Context, p Parts) sale.Seller {
		seller := &luaSeller{baseSeller{Parts: p}, d}
		if p.Sale.PayWithin > 0 && s.Payable {
			go seller.expire(ctx)
		}
		return seller
	}
	s.NewWorker = func(p Parts) sale.Worker { return luaWorker{preloadInto(p, d.key(p.Sale, "stock")), d} }
	return s
}

type luaSeller struct {
	baseSeller
	luaDesign
}

func (s *luaSeller) Buy(ctx context.Context, order sale.Order) (sale.Outcome, error) {
	if !s.Selling() {
		return sale.Closed, nil
	}
	claim := s.key(s.Sale, "claim:"+order.Buyer)
	if first, err := s.Redis().SetNX(ctx, claim, order.ID, 0).Result(); err != nil || !first {
		return sale.Duplicate, err
	}
	keys := []string{s.key(s.Sale, "stock"), s.key(s.Sale, "sold"), claim}
	result, err := takeStock.Run(ctx, s.Redis(), keys, order.Quantity).Int64Slice()
	if err != nil {
		return 0, err
	}
	if taken, left := result[0] == 1, result[1]; !taken {
		return s.refuseSoldOut(left), nil
	}

	time.Sleep(s.Work) // the stock is gone, and only this process knows to whom
	message, err := json.Marshal(sale.Message{Sale: s.Sale.ID, Epoch: 1, Orders: []sale.Order{order}})
	if err != nil {
		return 0, err
	}
	if !tryThreeTimes("publish", func() error { return s.Queue.Publish(ctx, message) }) {
		return s.unpublished, nil
	}
	return sale.Won, nil
}

type luaWorker struct {
	preloader
	luaDesign
}

func (w luaWorker) Write(ctx context.Context, entries []ledger.Entry) (stored int, _ error) {
	tryThreeTimes("store", func() (err error) {
		stored, err = w.store(context.WithoutCancel(ctx), w.Parts, entries)
		return err
	})
	return stored, nil
}

func storeKeyed(ctx context.Context, p Parts, entries []ledger.Entry) (int, error) {
	stored, err := p.Ledger.StoreOrDrop(ctx, p.Sale.ID, entries)
	if dropped := stored.Rejects; len(dropped) > 0 {
		slog.Warn("dropped orders", "count", len(dropped), "reason", dropped[0].Reason)
	}
	return stored.New, err
}

func tryThreeTimes(what string, try func() error) bool {
	const tries, pause = 3, 50 * time.Millisecond
	err := try()
	for i := 1; i < tries && err != nil; i++ {
		time.Sleep(pause)
		err = try()
	}
	if err != nil {
		slog.Warn("gave up after three tries", "on", what, "error", err)
	}
	return err == nil
}
