// Package reference is the design that keeps its promise: a buyer told "won" gets exactly one order,
// through the failure of any one node. docs/server.md gives the argument.
package reference

import (
	"context"
	_ "embed"
	"fmt"

	"github.com/redis/go-redis/v9"

	"seckillctl/server/internal/ledger"
	"seckillctl/server/internal/master"
	"seckillctl/server/internal/sale"
)

var (
	//go:embed buy.lua
	buySource string
	buyScript = redis.NewScript(buySource)

	outcomeOf = map[byte]sale.Outcome{'w': sale.Won, 's': sale.SoldOut, 'd': sale.Duplicate, 'c': sale.Closed, 'u': sale.Unavailable}
)

// Stores is a sale and the two places that hold it: Redis decides who wins, and the ledger is the final record.
type Stores struct {
	Sale   sale.Sale
	Redis  *master.Master
	Ledger *ledger.Ledger
}

func (s Stores) saleKey() string     { return s.Sale.Key("sale") }
func (s Stores) stockKey() string    { return s.Sale.Key("stock") }
func (s Stores) outboxKey() string   { return s.Sale.Key("outbox") }
func (s Stores) claimPrefix() string { return s.Sale.Key("claim:") }

// timing tells the buy script whether the window applies.
type timing string

const (
	withinWindow timing = "window"
	anyTime      timing = "any"
)

// decide runs the buy script for a batch of orders, and returns only what a failover cannot undo.
func (s Stores) decide(ctx context.Context, orders []sale.Order, when timing) (outcomes []sale.Outcome, left int64, err error) {
	args := append(make([]any, 0, 3+3*len(orders)), s.Sale.ID, s.claimPrefix(), string(when))
	for _, order := range orders {
		args = append(args, order.ID, order.Buyer, order.Quantity)
	}
	result, err := s.Redis.Script(ctx, buyScript, []string{s.saleKey(), s.stockKey(), s.outboxKey()}, args...)
	if err != nil {
		return nil, 0, err
	}
	var letters string
	if parts, _ := result.Slice(); len(parts) == 2 {
		left, _ = parts[0].(int64)
		letters, _ = parts[1].(string)
	}
	if len(letters) != len(orders) {
		return nil, 0, fmt.Errorf("the buy script gave %d answers for %d orders", len(letters), len(orders))
	}
	outcomes = make([]sale.Outcome, len(orders))
	for i := range outcomes {
		outcomes[i] = outcomeOf[letters[i]]
	}
	return outcomes, left, nil
}
