package lock

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"seckillctl/server/internal/testbed"
)

func try(t *testing.T, who string, l Lock, want bool) {
	t.Helper()
	held, _ := l.Try(t.Context())
	testbed.Equal(t, who+" holds it", held, want)
}

func TestOnlyAnOwnerlessLockIsReleasedByWhoeverLostIt(t *testing.T) {
	store := testbed.StartRedis(t)
	by := func(owner string) SetNX { return SetNX{store.Client, "lock", owner, time.Minute} }
	try(t, "ann", by("ann"), true)
	by("bob").Release(t.Context())
	try(t, "bob", by("bob"), false)
	Ownerless{by("bob")}.Release(t.Context())
	try(t, "bob", by("bob"), true)
	by("bob").Release(t.Context())
	try(t, "ann", by("ann"), true)
	testbed.Equal(t, "a pointless wait", Await(t.Context(), by("bob"), func() bool { return true }), false)
}

// Ann takes the buyer's lock, and goes on to the item's only once Bob has taken or is waiting for his first.
func TestOnlyOppositeOrdersWaitForALease(t *testing.T) {
	for order, deadlocks := range map[[2]string]bool{{"buyer", "item"}: false, {"item", "buyer"}: true} {
		store, ctx := testbed.StartRedis(t), t.Context()
		pair := func(owner string, keys [2]string) Pair {
			return Pair{Redis: store.Client, First: keys[0], Second: keys[1], Owner: owner, Lease: time.Minute}
		}
		tries := func() (calls int) {
			_, _ = fmt.Sscanf(store.InfoMap(ctx, "commandstats").Item("Commandstats", "cmdstat_set"), "calls=%d", &calls)
			return calls
		}
		var both sync.WaitGroup
		var done atomic.Int64
		finish := func() error { done.Add(1); return ctx.Err() }
		both.Go(func() {
			_ = pair("ann", [2]string{"buyer", "item"}).Do(ctx, func() {
				both.Go(func() { _ = pair("bob", order).Do(ctx, func() {}, finish) })
				for tries() < 2 && ctx.Err() == nil {
					time.Sleep(time.Millisecond)
				}
			}, finish)
		})
		if deadlocks {
			testbed.Await(t, "many tries", func() bool { return tries() > 30 })
			testbed.Equal(t, "owners", fmt.Sprint(store.MGet(ctx, "buyer", "item").Val()), "[ann bob]")
			testbed.Equal(t, "done within the lease", done.Load(), 0)
			testbed.Must(t, store.PExpire(ctx, "buyer", time.Millisecond).Err())
		}
		testbed.Await(t, "both to be done", func() bool { return done.Load() == 2 })
		both.Wait()
		testbed.Equal(t, "locks left", store.DBSize(ctx).Val(), 0)
	}
}

func TestAPairThatGivesUpReleasesItsFirstLock(t *testing.T) {
	store, ctx := testbed.StartRedis(t), t.Context()
	try(t, "bob", SetNX{store.Client, "item", "bob", 0}, true)
	waiting, giveUp := context.WithCancel(ctx)
	defer giveUp()
	err := Pair{store.Client, "buyer", "item", "ann", time.Minute}.Do(waiting, giveUp, func() error { return nil })
	testbed.Equal(t, "error", err, ErrBusy)
	testbed.Equal(t, "owners", fmt.Sprint(store.MGet(ctx, "buyer", "item").Val()), "[<nil> bob]")
}

func TestAWatchdogIsReentrantAndRenewsItsLease(t *testing.T) {
	store, ctx := testbed.StartRedis(t), t.Context()
	ann, bob := &Watchdog{
		Redis: store.Client, Key: "lock", Owner: "ann", Lease: 3 * time.Second,
	}, &Watchdog{Redis: store.Client, Key: "lock", Owner: "bob", Lease: time.Minute}
	try(t, "ann", ann, true)
	try(t, "ann again", ann, true)
	ann.Release(ctx)
	try(t, "bob", bob, false)

	testbed.Must(t, store.Persist(ctx, "lock").Err())
	testbed.Await(t, "a renewal", func() bool { return store.PTTL(ctx, "lock").Val() > 0 })
	ann.Release(ctx)
	try(t, "bob", bob, true)
}

func TestARedLockNeedsMostOfItsMasters(t *testing.T) {
	masters := []*testbed.Redis{testbed.StartRedis(t), testbed.StartRedis(t), testbed.StartRedis(t)}
	quorum := NewQuorum([]redis.UniversalClient{masters[0].Client, masters[1].Client, masters[2].Client})
	ann, bob := quorum.Lock("lock", time.Minute), quorum.Lock("lock", time.Minute)
	try(t, "ann", ann, true)
	masters[0].Kill()
	masters[0].Start() // with no data
	try(t, "bob", bob, false)
	ann.Release(t.Context())
	masters[0].Kill()
	try(t, "bob, with two of three", bob, true)
	bob.Release(t.Context())
	masters[1].Kill()
	try(t, "ann, with one of three", ann, false)
}
