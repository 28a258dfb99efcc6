package sale

import "context"

// Seller is the part of a strategy that runs in an API instance, for one sale. Its methods are called concurrently.
type Seller interface {
	// SoldOut is asked first, and answers from memory.
	SoldOut() bool
	// Buy decides an order. An error means that the outcome is not known.
	Buy(ctx context.Context, order Order) (Outcome, error)
	// Status answers even when the sale is closed or sold out.
	Status(ctx context.Context, buyer string) (Status, error)
}

// Canceller is a Seller whose orders can be paid, cancelled and left to expire.
type Canceller interface {
	// Cancel ends a stored order and returns its stock, if it is unpaid.
	Cancel(ctx context.Context, orderID string) error
}

// WaitingRoom is a Seller that may answer Queued.
type WaitingRoom interface {
	// Ticket says what has become of a queued order, or 0 if it knows of none.
	Ticket(ctx context.Context, buyer, orderID string) (Outcome, error)
}

// Reorderer is a Seller that keeps enough of a win to send its order to the ledger again.
type Reorderer interface {
	// Reorder returns the order's id, or nothing if the buyer holds no win. It never makes a second order.
	Reorder(ctx context.Context, buyer string) (string, error)
}

// Worker is the part of a strategy that runs in the worker process, for one sale.
type Worker interface {
	// Prepare loads the stock of a new sale, and leaves a running one alone. It is called before Run.
	Prepare(ctx context.Context) error
	// Run does the sale's background work, through any outage, until ctx ends.
	Run(ctx context.Context)
	// Backlog is zero only if no order is on its way to the queue.
	Backlog(ctx context.Context) (int64, error)
}

// Reconciler is a Worker that can report and repair differences between Redis and the ledger.
type Reconciler interface {
	// Sync tells Redis at once what the ledger says of the sale, such as that it is stopped.
	Sync(ctx context.Context) error
	// Replay tries again to store a parked order.
	Replay(ctx context.Context, parked int64) error
	// Release discards a parked order, and frees its stock and its buyer.
	Release(ctx context.Context, parked int64) error
	// Drift compares the stores and changes nothing.
	Drift(ctx context.Context) (Drift, error)
	// Repair stores the wins that the ledger lacks, and then loads Redis from it.
	Repair(ctx context.Context) error
}

// Drift is how far Redis and the ledger disagree about a sale.
type Drift struct {
	// Settled means that nothing moved while the stores were read. Otherwise orders under way show as drift.
	Settled bool `json:"settled"`
	Agree   bool `json:"agree"`

	ExpectedStock int64  `json:"expected_stock"` // the initial stock less the live orders
	LedgerStock   int64  `json:"ledger_stock"`
	RedisStock    *int64 `json:"redis_stock"` // null if Redis has none

	WinsWithoutOrder   Cases `json:"wins_without_order"`
	OrdersWithoutClaim Cases `json:"orders_without_claim"`
}

// Cases is a count of orders, and the first few.
type Cases struct {
	Count    int     `json:"count"`
	Examples []Order `json:"examples"`
}
