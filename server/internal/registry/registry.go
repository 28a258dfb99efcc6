// Package registry keeps a process's list of sales in step with the ledger.
package registry

import (
	"context"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"seckillctl/server/internal/ledger"
	"seckillctl/server/internal/retry"
	"seckillctl/server/internal/sale"
)

// MaxSales bounds the sales at once. Each has connections and background work of its own in every process.
const MaxSales = 256

const refreshEvery = 200 * time.Millisecond

// Listing is a sale, with its last known state in the ledger.
type Listing struct {
	sale.Sale
	state atomic.Pointer[ledger.SaleState]
}

// SaleState is about refreshEvery old at most, unless the ledger is unreachable.
func (l *Listing) SaleState() *ledger.SaleState { return l.state.Load() }

// Selling reports whether the sale is open now and no admin has stopped it.
func (l *Listing) Selling() bool { return l.IsOpen(time.Now()) && !l.SaleState().Stopped() }

// Registry holds a T for each current sale. It is safe for concurrent use.
type Registry[T any] struct {
	db    *ledger.Ledger
	wants func(ledger.SaleState) bool
	open  func(*Listing) T

	refreshing sync.Mutex
	listings   map[int64]*Listing
	sales      atomic.Pointer[map[int64]T]
}

// New starts empty. open is called once for each sale, when wants first accepts it.
func New[T any](db *ledger.Ledger, wants func(ledger.SaleState) bool, open func(*Listing) T) *Registry[T] {
	r := &Registry[T]{db: db, wants: wants, open: open, listings: map[int64]*Listing{}}
	r.sales.Store(&map[int64]T{})
	return r
}

// All maps the sales by id. The map never changes, and must not be changed.
func (r *Registry[T]) All() map[int64]T { return *r.sales.Load() }

// Refresh reads the ledger once.
func (r *Registry[T]) Refresh(ctx context.Context) error {
	r.refreshing.Lock()
	defer r.refreshing.Unlock()
	states, err := r.db.CurrentSales(ctx)
	for _, state := range states {
		id := state.Sale.ID
		if listing := r.listings[id]; listing != nil {
			listing.state.Store(&state)
		} else if r.wants(state) {
			r.listings[id] = &Listing{Sale: state.Sale}
			r.listings[id].state.Store(&state)
			sales := maps.Clone(r.All())
			sales[id] = r.open(r.listings[id])
			r.sales.Store(&sales)
		}
	}
	return err
}

// Find returns a sale. If it is not listed, Find reads the ledger again, because another process may have just created
// it.
func (r *Registry[T]) Find(ctx context.Context, id int64) (T, error) {
	if found, ok := r.All()[id]; ok {
		return found, nil
	}
	err := r.Refresh(ctx)
	found, ok := r.All()[id]
	if err == nil && !ok {
		err = ledger.ErrNoSale
	}
	return found, err
}

// Follow refreshes until ctx ends. While the ledger is unreachable, the sales keep their last state.
func (r *Registry[T]) Follow(ctx context.Context) {
	retry.Repeat(ctx, "reading the sales", refreshEvery, r.Refresh)
}
