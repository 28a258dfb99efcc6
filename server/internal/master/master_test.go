package master

import (
	"context"
	"errors"
	"net"
	"testing"

	"github.com/redis/go-redis/v9"

	"seckillctl/server/internal/testbed"
)

// following uses the shard that the test gives, instead of asking Sentinel.
func following(t *testing.T, told *shard) *Master {
	m := &Master{fence: "fence", stop: func() {}}
	m.discovery = newDiscovery([]string{told.master}, redis.Options{},
		func(context.Context, *redis.Client) (shard, error) { return *told, nil })
	t.Cleanup(m.Close)
	m.refresh(t.Context())
	return m
}

func TestConfirmedFailsOnceAReplicaIsCutOff(t *testing.T) {
	ctx := t.Context()
	primary := testbed.StartRedis(t, "--repl-diskless-sync-delay", "0")
	startReplica := func() (*testbed.Redis, *testbed.Proxy) {
		link := testbed.StartProxy(t, primary.Address)
		host, port, _ := net.SplitHostPort(link.Address)
		return testbed.StartRedis(t, "--replicaof", host, port), link
	}
	other, _ := startReplica()
	replica, link := startReplica()
	both := &shard{primary.Address, map[string]replicaStatus{other.Address: promotable, replica.Address: promotable}}
	m := following(t, both)
	set := func(value string) error {
		return m.Confirmed(ctx, func(pipe redis.Pipeliner) { pipe.Set(ctx, "key", value, 0) })
	}
	testbed.Await(t, "both replicas to confirm", func() bool { return set("safe") == nil })
	testbed.Equal(t, "on the replica", replica.Get(ctx, "key").Val(), "safe")

	link.Cut()
	if err := set("at risk"); !errors.Is(err, ErrUnconfirmed) {
		t.Errorf("a write gave %v", err)
	}
	testbed.Equal(t, "on the master", primary.Get(ctx, "key").Val(), "at risk")
	// On a connection that has written nothing, only the fence gives WAIT something to wait for.
	reader := following(t, both)
	if err := reader.Confirmed(ctx, func(pipe redis.Pipeliner) {
		pipe.Get(ctx, "key")
	}); !errors.Is(err, ErrUnconfirmed) {
		t.Errorf("a read gave %v", err)
	}
	testbed.Must(t, m.Do(ctx, func(pipe redis.Pipeliner) { pipe.Get(ctx, "key") }))

	// WAIT 1 is now satisfied, but by the replica that is said to be down.
	m = following(t, &shard{
		primary.Address, map[string]replicaStatus{other.Address: down, replica.Address: promotable},
	})
	if err := set("confirmed by the wrong one"); !errors.Is(err, ErrUnconfirmed) {
		t.Errorf("a write gave %v", err)
	}
}

func TestCommandsFollowTheMaster(t *testing.T) {
	ctx := t.Context()
	old, promoted := testbed.StartRedis(t), testbed.StartRedis(t)
	told := &shard{master: old.Address}
	m := following(t, told)
	count := func(pipe redis.Pipeliner) { pipe.Incr(ctx, "key") }
	old.Kill()
	if err := m.Do(ctx, count); !errors.Is(err, ErrNotSent) {
		t.Errorf("a dead master gave %v", err)
	}
	told.master = promoted.Address
	m.refresh(ctx)
	testbed.Must(t, m.Do(ctx, count))
	testbed.Equal(t, "on the new master", promoted.Get(ctx, "key").Val(), "1")
}

func TestNothingIsSentBeforeAMasterIsKnown(t *testing.T) {
	if err := new(Master).Do(t.Context(), func(redis.Pipeliner) {}); !errors.Is(err, ErrNotSent) {
		t.Errorf("got %v", err)
	}
}

func TestAnEmptyReplyHidesNoError(t *testing.T) {
	ctx := t.Context()
	m := following(t, &shard{master: testbed.StartRedis(t).Address})
	testbed.Must(t, m.Do(ctx, func(pipe redis.Pipeliner) { pipe.Get(ctx, "missing") }))
	err := m.Do(ctx, func(pipe redis.Pipeliner) {
		pipe.Get(ctx, "missing")
		pipe.Set(ctx, "word", "word", 0)
		pipe.Incr(ctx, "word")
	})
	if !redis.HasErrorPrefix(err, "value is not an integer") {
		t.Errorf("got %v", err)
	}
}

func TestListenEndsWhenTheMasterIsReplacedOrItIsToldTo(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	old, promoted := testbed.StartRedis(t), testbed.StartRedis(t)
	told := &shard{master: old.Address}
	m := following(t, told)
	listen := func(on *testbed.Redis, end func()) {
		heard, ended := make(chan string, 1), make(chan error, 1)
		go func() { ended <- m.Listen(ctx, "due:*", func(message string) { heard <- message }) }()
		testbed.Await(t, "a listener", func() bool { return on.Publish(ctx, "due:1", "expired").Val() == 1 })
		testbed.Equal(t, "message", <-heard, "expired")
		end()
		testbed.Await(t, "Listen to end", func() bool { return len(ended) == 1 })
	}
	listen(old, func() {
		told.master = promoted.Address
		m.refresh(ctx)
	})
	listen(promoted, stop)
}
