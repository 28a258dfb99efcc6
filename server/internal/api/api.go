// Package api serves the buyers' routes, on each API instance.
package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"seckillctl/internal/settings"
	"seckillctl/server/internal/consumer"
	"seckillctl/server/internal/guard"
	"seckillctl/server/internal/items"
	"seckillctl/server/internal/ledger"
	"seckillctl/server/internal/payment"
	"seckillctl/server/internal/pool"
	"seckillctl/server/internal/registry"
	"seckillctl/server/internal/retry"
	"seckillctl/server/internal/sale"
	"seckillctl/server/internal/token"
	"seckillctl/server/internal/tracing"
)

const revisionsEvery = 500 * time.Millisecond

// Parts is what an instance is built from.
type Parts struct {
	Settings settings.Settings
	Work     time.Duration // a delay that simulates building an item's details
	Ledger   *ledger.Ledger
	// Redis is for the guards and the item cache. A seller has connections of its own, so readers cannot starve it.
	Redis     redis.UniversalClient
	NewSeller func(*registry.Listing) sale.Seller
	Awaited   []int64           // the sales without which the instance is not ready; any sale will do if there are none
	Visits    consumer.VisitLog // may be nil
	Tracer    *tracing.Tracer   // may be nil

	TokenSecret, AdminToken string
	PaymentSecret           payment.Secret // empty if the sales take no payments
}

// Instance answers buyers.
type Instance struct {
	Parts
	sales                 *registry.Registry[*servedSale]
	tokens                *token.Signer
	gate                  *guard.Gate
	items                 *items.Cache
	redisPool, ledgerPool *pool.Pool

	inFlight atomic.Int64 // buys and item reads
	ready    atomic.Bool
	seen     ledger.Revisions
}

// servedSale is one sale at this instance.
type servedSale struct {
	*registry.Listing
	sale.Seller
	registered atomic.Pointer[map[string]bool] // nil until registration has closed
}

// New starts an instance that keeps reading the ledger until ctx ends, which must be after the last request. If the
// ledger is reachable and its sales are prepared, the instance is ready when New returns.
func New(ctx context.Context, parts Parts) *Instance {
	overload := parts.Settings.Overload
	in := &Instance{
		Parts: parts, tokens: token.NewSigner(parts.TokenSecret),
		gate:      guard.New(parts.Settings.Guards, parts.Redis, parts.TokenSecret),
		redisPool: pool.New("redis", overload.RedisPool), ledgerPool: pool.New("ledger", overload.LedgerPool),
	}
	parts.Redis.AddHook(in.redisPool.Hook())
	in.items = items.New(parts.Settings.Items, parts.Redis, itemSource{in})
	in.sales = registry.New(parts.Ledger, prepared, func(listing *registry.Listing) *servedSale {
		s := &servedSale{Listing: listing, Seller: parts.NewSeller(listing)}
		if in.needsRegistration(s) {
			go in.readRegistrations(ctx, s)
		}
		return s
	})
	started := in.start(ctx) == nil
	go func() {
		if started || retry.UntilSuccess(ctx, "starting", func() error { return in.start(ctx) }) == nil {
			go in.sales.Follow(ctx)
			retry.Repeat(ctx, "reading the bans and items", revisionsEvery, in.refreshBansAndItems)
		}
	}()
	return in
}

func prepared(state ledger.SaleState) bool { return state.Installed || state.Epoch > 1 }

func (in *Instance) start(ctx context.Context) error {
	for _, id := range in.Awaited { // before the list is read, so that it has them all
		if state, err := in.Ledger.SaleState(ctx, id); err != nil && !errors.Is(err, ledger.ErrNoSale) {
			return err
		} else if !prepared(state) {
			return fmt.Errorf("no worker has prepared sale %d yet", id)
		}
	}
	if err := in.sales.Refresh(ctx); err != nil || len(in.sales.All()) == 0 {
		return cmp.Or(err, errors.New("no worker has prepared a sale yet"))
	}
	if err := in.refreshBansAndItems(ctx); err != nil {
		return err
	}
	if err := in.items.Warm(ctx); err != nil {
		slog.Warn("starting with a cold item cache", "error", err)
	}
	in.ready.Store(true)
	return nil
}

// refreshBansAndItems reads the bans and the item ids again, if they have changed.
func (in *Instance) refreshBansAndItems(ctx context.Context) error {
	now, err := in.Ledger.Revisions(ctx)
	if err != nil {
		return err
	}
	if now.Bans != in.seen.Bans {
		banned, err := in.Ledger.Banned(ctx)
		if err != nil {
			return err
		}
		in.gate.SetBans(banned)
	}
	if now.Items != in.seen.Items {
		if err := in.items.Reindex(ctx); err != nil {
			return err
		}
	}
	in.seen = now
	return nil
}
