// Package strategy is the table of the server's designs. Each is implemented faithfully, and fails only because of a
// flaw in the design.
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
	Left     int64         // the ledger's stock when this process loaded the sale
	Selling  func() bool   // the sale is open, and no admin has stopped it
	Work     time.Duration // a delay that simulates business logic
	Settings settings.Settings
	Ledger   *ledger.Ledger
	Queue    queue.Queue
	Redis    func() redis.UniversalClient
	Masters  func() []redis.UniversalClient // of an independent Redis
	Master   func(sale.Sale) *master.Master // a new follower of the master that owns the sale, or a segment
}

// Strategy is one design.
type Strategy struct {
	Name, Design string
	Race         string // the interleaving that breaks it, or why there is none
	Trials       []Trial

	Needs          Need
	Unkeyed        bool // its orders go to the table without unique keys
	Payable        bool // its orders can be paid, cancelled and left to expire
	HasWaitingRoom bool // it can make buyers wait, with a bounded backlog or a waiting room
	StoresAtEnd    bool // its orders reach the ledger only once the sale has sold out or closed
	// StockKeys lists, by slot, the Redis keys whose sum is the stock. It is nil if only the ledger has the stock.
	StockKeys func(s sale.Sale, segments int) [][]string
	NewSeller func(context.Context, Parts) sale.Seller
	NewWorker func(Parts) sale.Worker
}

// Need is what a design asks of the stack.
type Need int

// The needs.
const (
	AnyStack Need = iota
	RowLocks      // SQLite's one writer would hide the race, or the lock
	IndependentMasters
)

// Trial is a rehearsal of a design, with its expected verdict. It must fail with at least the invariants in Breaks
// violated, or fail by the threshold in Misses alone, or be inconclusive if Inconclusive is set, or else pass.
type Trial struct {
	Command      string // the arguments of seckillctl, without --strategy
	Breaks       []string
	Inconclusive bool

	Meets, Misses string // a threshold of the scenario, in a trial of speed
}

func holds(command string) Trial { return Trial{Command: command} }

func breaks(command string, invariants ...string) Trial {
	return Trial{Command: command, Breaks: invariants}
}

// All lists the strategies.
var All = []Strategy{
	referenceStrategy, referenceSegments,
	luaMQ, luaMQAtLeastOnce, luaFlush, luaUntagged, luaSegments, redisGetDecr,
	setnxLock, setnxNoExpiry, setnxNoOwner, watchdogLock, redLock, twoLocks, twoLocksDeadlock,
	memoryNaive, memoryAtomic, memoryLock,
	dbNaive, dbLockInsideTx, dbMutex, dbForUpdate, dbConditional, dbVersion,
}
