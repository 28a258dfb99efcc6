package items

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"seckillctl/internal/platform/unit"
	"seckillctl/internal/settings"
	"seckillctl/server/internal/pool"
	"seckillctl/server/internal/testbed"
)

func refreshing(refresh string) settings.Items {
	config := undefended()
	config.Refresh = refresh
	return config
}

// expire moves an entry to the moment after its expiry.
func expire(t *testing.T, cache *Cache, id int64) {
	testbed.Must(t, cache.shared.client.PExpire(t.Context(), keys(id)[0], cache.shared.staleFor/2).Err())
}

// lookups counts the reads of an entry that Redis has answered, apart from those that ask for a lease.
type lookups struct {
	redis.UniversalClient
	count atomic.Int64
}

func (l *lookups) EvalSha(ctx context.Context, sha string, keys []string, args ...any) *redis.Cmd {
	cmd := l.UniversalClient.EvalSha(ctx, sha, keys, args...)
	if sha == readScript.Hash() && args[1] == string(noLease) {
		l.count.Add(1)
	}
	return cmd
}

func TestDefencesAgainstABreakdown(t *testing.T) {
	const crowd = 40
	for _, refresh := range []string{settings.OneLoader, settings.Stale} {
		t.Run(refresh, func(t *testing.T) {
			onAndOff(t, func(c *settings.Items) {
				c.Refresh = refresh
			}, func(config settings.Items, store *testbed.Redis) int64 {
				db, client := newDatabase(1), &lookups{UniversalClient: store}
				instances := []*Cache{New(config, client, db), New(config, client, db)}
				testbed.Equal(t, "body", get(t, instances[0], 1), "1 v0")
				expire(t, instances[0], 1)
				db.reads.Store(0)
				client.count.Store(0)
				db.held.Lock()
				var readers sync.WaitGroup
				for i := range crowd {
					readers.Go(func() {
						if got := get(t, instances[i%2], 1); got != "1 v0" {
							t.Errorf("a reader got %q", got)
						}
					})
				}
				testbed.Await(t, "all to have looked", func() bool {
					return client.count.Load() == crowd && db.reads.Load() > 0
				})
				db.held.Unlock()
				readers.Wait()
				testbed.Await(t, "the lease to end", func() bool {
					return store.Exists(t.Context(), keys(1)[1]).Val() == 0
				})
				if config.Refresh != settings.EveryReader {
					testbed.Equal(t, "reads over both instances", db.reads.Load(), 1)
				}
				return db.reads.Load()
			})
		})
	}
}

func TestAStaleEntryIsServedWhileItIsRenewed(t *testing.T) {
	db := newDatabase(1)
	cache := New(refreshing(settings.Stale), testbed.StartRedis(t), db)
	testbed.Equal(t, "at first", get(t, cache, 1), "1 v0")
	db.version.Add(1)
	expire(t, cache, 1)
	db.held.Lock()
	testbed.Equal(t, "during the load", get(t, cache, 1), "1 v0")
	db.held.Unlock()
	testbed.Await(t, "the renewed item", func() bool { return get(t, cache, 1) == "1 v1" })
	db.count.Store(0)
	expire(t, cache, 1)
	testbed.Await(t, "a deleted item to go", func() bool { return get(t, cache, 1) == ErrNoItem.Error() })
}

func TestAReaderTakesOverFromADeadLoader(t *testing.T) {
	store := testbed.StartRedis(t)
	testbed.Must(t, store.Set(t.Context(), keys(1)[1], "dead", 50*time.Millisecond).Err())
	testbed.Equal(t, "body", get(t, New(refreshing(settings.OneLoader), store, newDatabase(1)), 1), "1 v0")
}

func TestAReaderDoesNotWaitForOthersForEver(t *testing.T) {
	store, db := testbed.StartRedis(t), newDatabase(1)
	testbed.Must(t, store.Set(t.Context(), keys(1)[1], "another", time.Hour).Err())
	_, err := New(refreshing(settings.OneLoader), store, db).Get(t.Context(), 1)
	testbed.Equal(t, "too busy", errors.Is(err, pool.ErrExhausted), true)
	testbed.Equal(t, "reads", db.reads.Load(), 0)
}

func TestAFailedLoadLeavesNothingBehind(t *testing.T) {
	store, db := testbed.StartRedis(t), newDatabase(1)
	cache := New(settings.Default().Items, store, db)
	db.down.Store(true)
	_, err := cache.Get(t.Context(), 1)
	testbed.Equal(t, "the cause is passed on", errors.Is(err, errDatabase), true)
	testbed.Equal(t, "keys", store.DBSize(t.Context()).Val(), 0)
	db.down.Store(false)
	testbed.Equal(t, "body", get(t, cache, 1), "1 v0")
}

func TestALoadOutlivesItsReader(t *testing.T) {
	db := newDatabase(1)
	cache := New(refreshing(settings.OneLoader), testbed.StartRedis(t), db)
	ctx, leave := context.WithCancel(t.Context())
	left := make(chan error)
	db.held.Lock()
	go func() {
		_, err := cache.Get(ctx, 1)
		left <- err
	}()
	testbed.Await(t, "the load", func() bool { return db.reads.Load() == 1 })
	leave()
	testbed.Equal(t, "the reader left", errors.Is(<-left, context.Canceled), true)
	db.held.Unlock()
	testbed.Equal(t, "body", get(t, cache, 1), "1 v0")
	testbed.Equal(t, "reads", db.reads.Load(), 1)
}

func TestALoadFromBeforeAnInvalidationIsNotCached(t *testing.T) {
	store, db := testbed.StartRedis(t), newDatabase(1)
	cache := New(settings.Default().Items, store, db)
	var reader sync.WaitGroup
	db.held.Lock()
	reader.Go(func() { get(t, cache, 1) })
	testbed.Await(t, "the load", func() bool { return db.reads.Load() == 1 })
	db.version.Add(1)
	testbed.Must(t, Invalidate(t.Context(), store, 1))
	db.held.Unlock()
	reader.Wait()
	testbed.Equal(t, "body", get(t, cache, 1), "1 v1")
}

func TestADeadRedisCausesNoStampede(t *testing.T) {
	store, db := testbed.StartRedis(t), newDatabase(100)
	cache := New(undefended(), store, db)
	store.Kill()
	var readers sync.WaitGroup
	for range 100 {
		readers.Go(func() {
			if got := get(t, cache, 1); got != "1 v0" {
				t.Errorf("a reader got %q", got)
			}
		})
	}
	readers.Wait()
	testbed.Equal(t, "reads of one item are few", db.reads.Load() <= 10, true)

	db.reads.Store(0)
	db.held.Lock()
	var busy atomic.Int64
	for id := range int64(20) {
		readers.Go(func() {
			if _, err := cache.Get(t.Context(), 2+id); errors.Is(err, pool.ErrExhausted) {
				busy.Add(1)
			}
		})
	}
	testbed.Await(t, "the others to be refused", func() bool { return busy.Load() == int64(20-fallbackPool.Size) })
	db.held.Unlock()
	readers.Wait()
	testbed.Equal(t, "reads of many items", db.reads.Load(), int64(fallbackPool.Size))
}

func TestAnExhaustedPoolDoesNotReachTheDatabase(t *testing.T) {
	store, db := testbed.StartRedis(t), newDatabase(1)
	places := pool.New("redis", settings.Pool{Size: 1, Wait: unit.Duration(time.Millisecond)})
	store.AddHook(places.Hook())
	cache := New(settings.Default().Items, store, db)
	testbed.Must(t, places.Do(func() error {
		for range 10 {
			_, err := cache.Get(t.Context(), 1)
			testbed.Equal(t, "too busy", errors.Is(err, pool.ErrExhausted), true)
		}
		return nil
	}))
	testbed.Equal(t, "reads", db.reads.Load(), 0)
	testbed.Equal(t, "body with a free place", get(t, cache, 1), "1 v0")
}
