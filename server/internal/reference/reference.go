// Package reference is the correct design: a buyer who is told "won" gets exactly one order, even if any one node
// fails. docs/server/design.md explains why.
package reference

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/redis/go-redis/v9"

	"seckillctl/internal/settings"
	"seckillctl/server/internal/ledger"
	"seckillctl/server/internal/master"
	"seckillctl/server/internal/sale"
)

var outcomeOf = map[byte]sale.Outcome{
	'w': sale.Won, 'q': sale.Queued, 's': sale.SoldOut, 'd': sale.Duplicate, 'c': sale.Closed,
	'b': sale.TooBusy, 'u': sale.Unavailable,
}

// Stores is a sale and the two places that hold it: Redis decides who wins, and the ledger is the final record.
type Stores struct {
	Sale     sale.Sale
	Settings settings.Settings
	Redis    *master.Master
	Ledger   *ledger.Ledger
}

func (s Stores) saleKey() string     { return s.Sale.Key("sale") }
func (s Stores) stockKey() string    { return s.Sale.Key("stock") }
func (s Stores) outboxKey() string   { return s.Sale.Key("outbox") }
func (s Stores) roomKey() string     { return s.Sale.Key("room") }
func (s Stores) claimPrefix() string { return s.Sale.Key("claim:") }

func (s Stores) claimKey(epoch int64, buyer string) string {
	return fmt.Sprintf("%s%d:%s", s.claimPrefix(), epoch, buyer)
}

// decideInput is what decide.lua takes, followed by more arguments.
func (s Stores) decideInput(more ...any) (keys []string, args []any) {
	return []string{s.saleKey(), s.stockKey(), s.outboxKey(), s.roomKey()},
		append([]any{s.Sale.ID, s.Sale.Key(""), s.Settings.Overload.MaxBacklog}, more...)
}

// run runs a script that starts with decide.lua, and returns only what a failover cannot undo.
func (s Stores) run(ctx context.Context, script *redis.Script, more ...any) (*redis.Cmd, error) {
	keys, args := s.decideInput(more...)
	return s.Redis.Script(ctx, script, keys, args...)
}

// Whether the buy script checks the sale's opening hours.
const (
	withinWindow = "window"
	anyTime      = "any"
)

// decide runs the buy or the join script, with its one argument, for a batch of orders.
func (s Stores) decide(
	ctx context.Context, script *redis.Script, argument string, orders []sale.Order,
) (outcomes []sale.Outcome, left int64, err error) {
	args := append(make([]any, 0, 1+3*len(orders)), argument)
	for i := range orders {
		args = append(args, orders[i].Buyer, orders[i].Quantity, asClaim(&orders[i]))
	}
	result, err := s.run(ctx, script, args...)
	if err != nil {
		return nil, 0, err
	}
	var letters string
	if parts, _ := result.Slice(); len(parts) == 2 {
		left, _ = parts[0].(int64)
		letters, _ = parts[1].(string)
	}
	if len(letters) != len(orders) {
		return nil, 0, fmt.Errorf("the script gave %d answers for %d orders", len(letters), len(orders))
	}
	outcomes = make([]sale.Outcome, len(orders))
	for i := range outcomes {
		outcomes[i] = outcomeOf[letters[i]]
	}
	return outcomes, left, nil
}

// A claim is the whole order, so that Redis alone can send it to the ledger again.
func asClaim(order *sale.Order) []byte {
	claim, _ := json.Marshal(order) // strings and a number always encode
	return claim
}

// parseClaim gives an empty order for an empty claim.
func parseClaim(claim string) (order sale.Order, err error) {
	if claim != "" {
		err = json.Unmarshal([]byte(claim), &order)
	}
	return order, err
}
