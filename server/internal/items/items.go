// Package items caches item details, so that readers do not reach the database: a Bloom filter, then memory, then
// Redis.
package items

import (
	"context"
	"errors"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/redis/go-redis/v9"
	"golang.org/x/sync/singleflight"

	"seckillctl/internal/settings"
	"seckillctl/server/internal/pool"
)

// ErrNoItem means that the item does not exist.
var ErrNoItem = errors.New("no such item")

var (
	loads = promauto.NewCounter(prometheus.CounterOpts{
		Name: "seckill_item_loads_total", Help: "Reads of an item from the database, apart from warming.",
	})
	reads = promauto.NewCounterVec(prometheus.CounterOpts{
		Name: "seckill_item_reads_total", Help: "Item reads, by where the answer came from.",
	}, []string{"from"})

	fromBloom, fromLocal = reads.WithLabelValues("bloom"), reads.WithLabelValues("local")
	fromRedis, fromStale = reads.WithLabelValues("redis"), reads.WithLabelValues("stale")
	fromLoad             = reads.WithLabelValues("load")
)

// Source is the database.
type Source interface {
	// Item is one database read. body is the JSON to serve.
	Item(ctx context.Context, id int64) (body []byte, found bool, err error)
	// ItemIDs lists all items, in ascending order.
	ItemIDs(ctx context.Context) ([]int64, error)
}

// Cache is safe for concurrent use.
type Cache struct {
	config settings.Items
	source Source
	index  index
	local  local
	shared shared

	loading, renewing singleflight.Group
	fallback          *pool.Pool
}

// entry is what the source said about an id.
type entry struct {
	body  []byte
	found bool
}

// answer is an entry, and the counter of the tier that gave it.
type answer struct {
	entry
	from prometheus.Counter
}

// New makes the cache of a validated config.
func New(config settings.Items, client redis.UniversalClient, source Source) *Cache {
	return &Cache{
		config: config, source: source, local: newLocal(config.LocalEntries), shared: newShared(config, client),
		fallback: pool.New("item-fallback", fallbackPool),
	}
}

// Get returns an item's JSON, which other readers share and the caller must not change.
// An error that wraps pool.ErrExhausted means "too busy".
func (c *Cache) Get(ctx context.Context, id int64) ([]byte, error) {
	got, err := c.find(ctx, id)
	if err != nil {
		return nil, err
	}
	got.from.Inc()
	if !got.found {
		return nil, ErrNoItem
	}
	return got.body, nil
}

func (c *Cache) find(ctx context.Context, id int64) (answer, error) {
	if !c.index.mayHold(id) {
		return answer{from: fromBloom}, nil
	}
	if e, ok := c.local.get(id); ok {
		return answer{e, fromLocal}, nil
	}
	switch cached, err := c.shared.read(ctx, id, noLease); {
	case errors.Is(err, pool.ErrExhausted):
		return answer{}, err
	case ctx.Err() != nil:
		return answer{}, ctx.Err()
	case err != nil:
		return c.loadOnce(ctx, id, c.loadWithoutRedis)
	case cached.state != absent:
		return c.serve(id, cached), nil
	case c.config.Refresh == settings.EveryReader:
		return c.loadAndStore(ctx, id, noLease)
	}
	return c.loadOnce(ctx, id, c.loadWithLease)
}

func (c *Cache) serve(id int64, cached reading) answer {
	if cached.state == stale {
		c.renew(id)
		return answer{cached.entry, fromStale}
	}
	c.local.put(id, cached.entry, c.localTTL(cached.entry))
	return answer{cached.entry, fromRedis}
}

func (c *Cache) localTTL(e entry) time.Duration {
	if e.found {
		return c.config.LocalLasts.Std()
	}
	return min(c.config.LocalLasts, c.config.MissesLast).Std()
}
