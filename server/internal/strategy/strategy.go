// Package strategy is the table of designs that the server can sell by. Each is an honest implementation,
// and fails only because its design does.
package strategy

import (
	"context"
	"time"

	"github.com/redis/go-redis/v9"

	"seckillctl/internal/settings"
	"seckillctl/server/internal/ledger"
	"seckillctl/server/internal/master"
	"seckillctl/server/internal/queue"
	"seckillctl/server/internal/sale"
)

// Parts is what a strategy is built from, for one sale. The Redis clients connect when they are first asked for.
type Parts struct {
	Sale     sale.Sale
	Selling  func() bool   // the window holds, and no admin has stopped the sale
	Work     time.Duration // stands for business logic
	Settings settings.Settings
	Ledger   *ledger.Ledger
	Queue    queue.Queue
	Redis    func() redis.UniversalClient
	Master   func() *master.Master
}

// Strategy is one design.
type Strategy struct {
	Name, Design string
	Flaws        []Flaw

	Unkeyed   bool // its orders go to the table without unique keys, and cannot be paid for
	Holds     bool // it can hold buyers back, by a bounded backlog or a waiting room
	StockKey  func(sale.Sale) string
	NewSeller func(context.Context, Parts) sale.Seller
	NewWorker func(Parts) sale.Worker
}

// Flaw is a built-in scenario that catches a design, and the invariant that it breaks there.
// With no invariant, the run is inconclusive.
type Flaw struct {
	Scenario  string
	Fault     string // in place of the scenario's, as for --fault
	Invariant string
}

// All lists the strategies.
var All = []Strategy{referenceStrategy, luaMQ, luaMQAtLeastOnce, luaUntagged, redisGetDecr}
