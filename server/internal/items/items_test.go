package items

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/redis/go-redis/v9"

	"seckillctl/internal/platform/unit"
	"seckillctl/internal/settings"
	"seckillctl/server/internal/testbed"
)

const hour = unit.Duration(time.Hour)

var errDatabase = errors.New("the database is down")

// database holds the items 1 to count, and counts its reads.
type database struct {
	count, version, reads atomic.Int64
	down                  atomic.Bool
	held                  sync.RWMutex // a test locks it to keep reads from returning
}

func newDatabase(count int64) *database {
	db := &database{}
	db.count.Store(count)
	return db
}

func (db *database) Item(_ context.Context, id int64) ([]byte, bool, error) {
	body := fmt.Appendf(nil, "%d v%d", id, db.version.Load())
	db.reads.Add(1)
	db.held.RLock()
	defer db.held.RUnlock()
	if db.down.Load() {
		return nil, false, errDatabase
	}
	return body, id >= 1 && id <= db.count.Load(), nil
}

func (db *database) ItemIDs(context.Context) (ids []int64, err error) {
	if db.down.Load() {
		return nil, errDatabase
	}
	for id := range db.count.Load() {
		ids = append(ids, id+1)
	}
	return ids, nil
}

// undefended has every defence off.
func undefended() settings.Items {
	return settings.Items{Lasts: hour, Refresh: settings.EveryReader, LocalEntries: 1000}
}

// get returns the body, or else the error's text.
func get(t *testing.T, cache *Cache, id int64) string {
	body, err := cache.Get(t.Context(), id)
	if err != nil {
		return err.Error()
	}
	return string(body)
}

// onAndOff compares the database reads of one case with a defence and without.
func onAndOff(t *testing.T, turnOn func(*settings.Items), reads func(settings.Items, *testbed.Redis) int64) {
	config := undefended()
	off := reads(config, testbed.StartRedis(t))
	turnOn(&config)
	if on := reads(config, testbed.StartRedis(t)); off == 0 || on*10 > off {
		t.Fatalf("%d reads with the defence and %d without; want a tenth at most", on, off)
	}
}

func TestDefencesAgainstPenetration(t *testing.T) {
	for name, turnOn := range map[string]func(*settings.Items){
		"bloom":  func(c *settings.Items) { c.Bloom = true },
		"misses": func(c *settings.Items) { c.MissesLast = hour },
	} {
		t.Run(name, func(t *testing.T) {
			onAndOff(t, turnOn, func(config settings.Items, store *testbed.Redis) int64 {
				db := newDatabase(100)
				cache := New(config, store, db)
				testbed.Must(t, cache.Reindex(t.Context()))
				for i := range int64(200) {
					testbed.Equal(t, "answer", get(t, cache, 1000+i%10), ErrNoItem.Error())
				}
				return db.reads.Load()
			})
		})
	}
}

func TestDefencesAgainstAnAvalanche(t *testing.T) {
	const count = 300
	for name, turnOn := range map[string]func(*settings.Items){
		"jitter": func(c *settings.Items) { c.Jitter = hour },
		"local":  func(c *settings.Items) { c.LocalLasts = hour },
	} {
		t.Run(name, func(t *testing.T) {
			onAndOff(t, turnOn, func(config settings.Items, store *testbed.Redis) int64 {
				db := newDatabase(count)
				config.Lasts, config.Warm = unit.Duration(10*time.Millisecond), count
				cache := New(config, store, db)
				testbed.Must(t, cache.Warm(t.Context()))
				testbed.Must(t, store.Set(t.Context(), "marker", "", config.Lasts.Std()).Err())
				testbed.Await(t, "the plain life to pass", func() bool {
					return store.Exists(t.Context(), "marker").Val() == 0
				})
				db.reads.Store(0)
				for id := int64(1); id <= count; id++ {
					testbed.Equal(t, "body", get(t, cache, id), fmt.Sprintf("%d v0", id))
				}
				return db.reads.Load()
			})
		})
	}
}

func TestTheFilterHoldsEveryItemAndFewOthers(t *testing.T) {
	const count = 100_000
	cache := New(settings.Default().Items, nil, newDatabase(count))
	testbed.Must(t, cache.Reindex(t.Context()))
	wrong := 0
	for id := int64(1); id <= count; id++ {
		testbed.Equal(t, "an item is held", cache.index.mayHold(id), true)
		if cache.index.mayHold(count + id) {
			wrong++
		}
	}
	if wrong > 1.5*falsePositives*count {
		t.Fatalf("%d of %d unknown ids passed", wrong, count)
	}
}

func TestTheFilterFollowsReindex(t *testing.T) {
	db := newDatabase(1)
	cache := New(settings.Default().Items, testbed.StartRedis(t), db)
	db.down.Store(true)
	testbed.Equal(t, "failure is reported", errors.Is(cache.Reindex(t.Context()), errDatabase), true)
	db.down.Store(false)
	testbed.Equal(t, "with no filter", get(t, cache, 1), "1 v0")
	testbed.Must(t, cache.Reindex(t.Context()))
	db.count.Store(2)
	testbed.Equal(t, "before", get(t, cache, 2), ErrNoItem.Error())
	testbed.Must(t, cache.Reindex(t.Context()))
	testbed.Equal(t, "after", get(t, cache, 2), "2 v0")
}

func TestWarmingIsNotLoading(t *testing.T) {
	store, config := testbed.StartRedis(t), undefended()
	config.Warm, config.Jitter = 600, hour
	cache, before := New(config, store, newDatabase(1000)), testutil.ToFloat64(loads)
	testbed.Must(t, cache.Warm(t.Context()))
	cached := store.Keys(t.Context(), "seckill:*").Val()
	testbed.Equal(t, "entries", len(cached), 600)
	for _, key := range cached {
		ttl := store.TTL(t.Context(), key).Val()
		testbed.Equal(t, "lasts an hour or two", ttl > 50*time.Minute && ttl <= 2*time.Hour, true)
	}
	testbed.Equal(t, "the last warm item", get(t, cache, 600), "600 v0")
	testbed.Equal(t, "the first cold item", get(t, cache, 601), "601 v0")
	testbed.Equal(t, "loads", testutil.ToFloat64(loads)-before, 1)
}

func TestTheLocalTierIsBoundedAndExpires(t *testing.T) {
	store, db, config := testbed.StartRedis(t), newDatabase(100), undefended()
	config.LocalLasts, config.LocalEntries = unit.Duration(20*time.Millisecond), 10
	cache := New(config, store, db)
	for id := int64(1); id <= 100; id++ {
		get(t, cache, id)
	}
	testbed.Equal(t, "entries", cache.local.entries.Len(), 10)
	db.version.Add(1)
	testbed.Must(t, Invalidate(t.Context(), store, 100))
	testbed.Await(t, "the change to show", func() bool { return get(t, cache, 100) == "100 v1" })
}

func TestEveryRefreshWorksOnMiniredis(t *testing.T) {
	for _, refresh := range []string{settings.EveryReader, settings.OneLoader, settings.Stale} {
		emulator, db, config := miniredis.RunT(t), newDatabase(1), undefended()
		client := redis.NewClient(&redis.Options{Addr: emulator.Addr()})
		t.Cleanup(func() { _ = client.Close() })
		config.Refresh, config.MissesLast = refresh, hour
		cache := New(config, client, db)
		for range 2 {
			testbed.Equal(t, refresh+": item", get(t, cache, 1), "1 v0")
			testbed.Equal(t, refresh+": miss", get(t, cache, 2), ErrNoItem.Error())
		}
		testbed.Equal(t, refresh+": reads", db.reads.Load(), 2)
		testbed.Equal(t, refresh+": keys", len(emulator.Keys()), 2)
		db.count.Store(2)
		db.version.Add(1)
		emulator.FastForward(time.Hour + time.Second)
		testbed.Equal(t, refresh+": an expired miss", get(t, cache, 2), "2 v1")
		testbed.Await(t, "the renewed item", func() bool { return get(t, cache, 1) == "1 v1" })
	}
}

func TestAnEntryAndItsLeaseShareASlot(t *testing.T) {
	bus := testbed.Listen(t)
	testbed.Must(t, bus.Close())
	_, port, _ := net.SplitHostPort(bus.Addr().String())
	store := testbed.StartRedis(t, "--cluster-enabled", "yes", "--cluster-port", port)
	slot, err := store.ClusterKeySlot(t.Context(), keys(7)[0]).Result()
	testbed.Must(t, err)
	testbed.Equal(t, "slot", store.ClusterKeySlot(t.Context(), keys(7)[1]).Val(), slot)
}
