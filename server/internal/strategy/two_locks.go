package strategy

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"

	"seckillctl/server/internal/ledger"
	"seckillctl/server/internal/lock"
	"seckillctl/server/internal/retry"
	"seckillctl/server/internal/sale"
)

const pairLease = 5 * time.Second

var twoLocks = buyerFirst.strategy(Strategy{
	Name:   "two-locks",
	Design: "a lock per buyer and a lock per item; a buy and a cancellation both take the buyer's first",
	Race:   "None: a request that holds the item's lock waits for no other lock.",
	Trials: []Trial{{Command: "run lock-order", Meets: "p99"}},
})

var twoLocksDeadlock = itemFirst.strategy(Strategy{
	Name:   "two-locks-deadlock",
	Design: "two-locks, but a cancellation takes the item's lock first",
	Race: "A's second click holds A's lock and waits for the item's. A's cancellation holds the item's lock and " +
		"waits for A's. Nobody can buy until a lease ends.",
	Trials: []Trial{{Command: "run lock-order", Misses: "p99"}},
})

// lockOrder says which of the two locks is taken first.
type lockOrder int

const (
	buyerFirst lockOrder = iota
	itemFirst
)

// strategy completes a design that cancels and expires orders with its locks in this order.
func (o lockOrder) strategy(s Strategy) Strategy {
	s.Payable = true
	s.NewSeller = func(_ context.Context, p Parts) sale.Seller { return &pairSeller{baseSeller{Parts: p}, o} }
	s.NewWorker = func(p Parts) sale.Worker {
		return pairWorker{preloader{Parts: p}, &pairSeller{baseSeller{Parts: p}, o}}
	}
	return s
}

// pairSeller never sets the sold-out flag, since units come back.
type pairSeller struct {
	baseSeller
	ending lockOrder
}

func (s *pairSeller) locks(buyer string, order lockOrder) lock.Pair {
	first, second := s.Sale.Key("lock:"+buyer), s.Sale.Key("lock")
	if order == itemFirst {
		first, second = second, first
	}
	return lock.Pair{Redis: s.Redis(), First: first, Second: second, Owner: uuid.NewString(), Lease: pairLease}
}

func (s *pairSeller) Buy(ctx context.Context, order sale.Order) (outcome sale.Outcome, _ error) {
	if !s.Selling() {
		return sale.Closed, nil
	}
	if enough, err := s.hasStockFor(ctx, order); err != nil || !enough { // spares a sold-out sale the locks
		return sale.SoldOut, err
	}
	err := s.locks(order.Buyer, buyerFirst).Do(ctx, func() { time.Sleep(s.Work) }, func() (err error) {
		outcome, err = s.sell(ctx, order)
		return err
	})
	if errors.Is(err, lock.ErrBusy) {
		return sale.TooBusy, nil
	}
	return outcome, err
}

func (s *pairSeller) hasStockFor(ctx context.Context, order sale.Order) (bool, error) {
	state, err := s.Ledger.SaleState(ctx, s.Sale.ID)
	return state.Stock >= order.Quantity, err
}

func (s *pairSeller) sell(ctx context.Context, order sale.Order) (sale.Outcome, error) {
	if enough, err := s.hasStockFor(ctx, order); err != nil || !enough {
		return sale.SoldOut, err
	}
	if status, err := s.Status(ctx, order.Buyer); err != nil || status.Stored {
		return sale.Duplicate, err
	}
	// The ledger checks both again, because a lease may have ended.
	stored, err := s.Ledger.StoreOrDrop(ctx, s.Sale.ID, []ledger.Entry{{Order: order, Epoch: 1}})
	if stored.New == 0 {
		return sale.Unavailable, err
	}
	return sale.Won, err
}

func (s *pairSeller) Cancel(ctx context.Context, orderID string) error {
	record, err := s.Ledger.Order(ctx, s.Sale.ID, orderID)
	if err != nil {
		return err
	}
	return s.end(ctx, record.Order, sale.Cancelled, s.Work)
}

func (s *pairSeller) end(ctx context.Context, order sale.Order, as sale.State, work time.Duration) error {
	return s.locks(order.Buyer, s.ending).Do(ctx, func() { time.Sleep(work) }, func() error {
		ended, err := s.Ledger.End(ctx, s.Sale.ID, []sale.Order{order}, as)
		if err != nil || len(ended) == 0 {
			return err
		}
		return s.Ledger.MarkRestocked(ctx, s.Sale.ID, ended) // Redis has no stock to return them to
	})
}

type pairWorker struct {
	preloader
	seller *pairSeller
}

func (w pairWorker) Run(ctx context.Context) {
	retry.Repeat(ctx, "expiring orders", w.Settings.Orders.SweepEvery.Std(), w.sweep)
}

// sweep expires the overdue orders, and clears the marks of any instance that died while it ended an order.
func (w pairWorker) sweep(ctx context.Context) error {
	overdue, err := w.Ledger.Overdue(ctx, w.Sale.ID)
	if err != nil {
		return err
	}
	for _, order := range overdue {
		if err := w.seller.end(ctx, order, sale.Expired, 0); err != nil {
			return err
		}
	}
	marked, err := w.Ledger.PendingRestocks(ctx, w.Sale.ID)
	if err != nil || len(marked) == 0 {
		return err
	}
	return w.Ledger.MarkRestocked(ctx, w.Sale.ID, marked)
}
