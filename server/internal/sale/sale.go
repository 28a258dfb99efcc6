// Package sale holds the words that all parts of the server share, and the seam between them and a strategy.
package sale

import (
	"context"
	"fmt"
	"time"
)

// Sale is one item on offer. A zero time means no opening or closing.
type Sale struct {
	ID            int64
	Stock         int64
	Opens, Closes time.Time
}

// IsOpen reports whether the window holds now.
func (s Sale) IsOpen(now time.Time) bool {
	return !now.Before(s.Opens) && (s.Closes.IsZero() || now.Before(s.Closes))
}

// Key names a Redis key of the sale. The hash tag keeps them all on one Cluster node, so one script can use them.
func (s Sale) Key(name string) string { return fmt.Sprintf("seckill:{%d}:%s", s.ID, name) }

// Order is one buyer's purchase.
type Order struct {
	ID       string `json:"id"`
	Buyer    string `json:"buyer"`
	Quantity int64  `json:"quantity"`
}

// Message is what travels on the queue: orders won in one epoch of a sale. A rebuild starts a new epoch.
type Message struct {
	Sale   int64   `json:"sale"`
	Epoch  int64   `json:"epoch"`
	Orders []Order `json:"orders"`
}

// Outcome is a definite answer to a buyer.
type Outcome uint8

// The outcomes. All but Won promise that the request made no order.
const (
	Won Outcome = iota + 1
	SoldOut
	Duplicate
	Closed
	Unavailable
)

func (o Outcome) String() string {
	return [...]string{"unknown", "won", "sold_out", "duplicate", "closed", "throttled"}[o]
}

// Status is what has become of a buyer. OrderID is empty if they have won nothing so far.
type Status struct {
	OrderID string
	Stored  bool
}

// Seller is a strategy's half in an API instance. Its methods are called concurrently.
type Seller interface {
	// SoldOut is asked first, and answers from memory.
	SoldOut() bool
	// Buy decides an order. An error means that the outcome is not known.
	Buy(ctx context.Context, order Order) (Outcome, error)
	// Status ignores the window and the sold-out flag.
	Status(ctx context.Context, buyer string) (Status, error)
}

// Worker is a strategy's half behind the API.
type Worker interface {
	// Prepare loads the stock of a new sale, and leaves a running one alone. It is called once, before Run.
	Prepare(ctx context.Context) error
	// Run moves won orders to the ledger, through any outage, until ctx ends.
	Run(ctx context.Context)
	// Backlog is zero only if no won order is on its way to the ledger.
	Backlog(ctx context.Context) (int64, error)
}

// Repairer is a Worker that parks the orders which it cannot store.
type Repairer interface {
	// Replay gives a parked order another chance.
	Replay(ctx context.Context, parked int64) error
	// Release gives up a parked order, and frees its stock and its buyer.
	Release(ctx context.Context, parked int64) error
}
