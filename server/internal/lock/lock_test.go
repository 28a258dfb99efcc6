package lock

import (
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
