// Package registry keeps a process's list of sales in step with the ledger.
package registry

import (
	"context"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"seckillctl/server/internal/ledger"
	"seckillctl/server/internal/outage"
	"seckillctl/server/internal/sale"
)

// MaxSales bounds the sales at once. Each has connections and background work of its own in every process.
const MaxSales = 256

const refreshEvery = 200 * time.Millisecond

// Listing is a sale, and how it last stood in the ledger.
type Listing struct {
	sale.Sale
	standing atomic.Pointer[ledger.Standing]
}

// Standing is at most a moment old, unless the ledger is away.
func (l *Listing) Standing() *ledger.Standing { return l.standing.Load() }

// Selling reports that the window holds and that no admin has stopped the sale.
func (l *Listing) Selling() bool { return l.IsOpen(time.Now()) && !l.Standing().Stopped() }

// Registry holds a T for each current sale. It is safe for concurrent use.
type Registry[T any] struct {
	books *ledger.Ledger
	wants func(ledger.Standing) bool
	open  func(*Listing) T

	refreshing sync.Mutex
	listings   map[int64]*Listing
	sales      atomic.Pointer[map[int64]T]
}

// New starts empty. open is called once for each sale, when wants first accepts it.
func New[T any](books *ledger.Ledger, wants func(ledger.Standing) bool, open func(*Listing) T) *Registry[T] {
	r := &Registry[T]{books: books, wants: wants, open: open, listings: map[int64]*Listing{}}
	r.sales.Store(&map[int64]T{})
	return r
}

// All maps the sales by id. The map never changes, and must not be changed.
func (r *Registry[T]) All() map[int64]T { return *r.sales.Load() }

// Refresh reads the ledger once.
func (r *Registry[T]) Refresh(ctx context.Context) error {
	r.refreshing.Lock()
	defer r.refreshing.Unlock()
	standings, err := r.books.CurrentSales(ctx)
	for _, standing := range standings {
		id := standing.Sale.ID
		if listing := r.listings[id]; listing != nil {
			listing.standing.Store(&standing)
		} else if r.wants(standing) {
			r.listings[id] = &Listing{Sale: standing.Sale}
			r.listings[id].standing.Store(&standing)
			sales := maps.Clone(r.All())
			sales[id] = r.open(r.listings[id])
			r.sales.Store(&sales)
		}
	}
	return err
}

// Find is for a sale that another process may have created a moment ago.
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

// Follow refreshes until ctx ends. While the ledger is away, the sales stand as they were.
func (r *Registry[T]) Follow(ctx context.Context) {
	outage.Repeat(ctx, "reading the sales", refreshEvery, r.Refresh)
}
