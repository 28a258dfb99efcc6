package limit

import (
	"context"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"

	"seckillctl/internal/platform/redisurl"
	"seckillctl/internal/settings"
	"seckillctl/server/internal/testbed"
)

func sharedLimiter(algorithm string, rate int, per time.Duration, client redis.UniversalClient) Limiter {
	config := limitOf(algorithm, rate, per)
	config.Shared = true
	return New("test", config, 100, client)
}

func TestInstancesShareOneAllowance(t *testing.T) {
	store := testbed.StartRedis(t)
	for algorithm := range algorithms {
		var allowed atomic.Int64
		var instances sync.WaitGroup
		for range 2 {
			instances.Go(func() {
				allowed.Add(int64(allowedOf(sharedLimiter(algorithm, 20, 24*time.Hour, store), "ann", 30)))
			})
		}
		instances.Wait()
		testbed.Equal(t, algorithm+": allowed", allowed.Load(), 20)
	}
	keys := store.Keys(t.Context(), "*").Val()
	testbed.Equal(t, "keys", len(keys), len(algorithms))
	for _, key := range keys {
		testbed.Equal(t, key+" is ours and expires", strings.HasPrefix(key, "seckill:") &&
			store.PTTL(t.Context(), key).Val() > 0, true)
	}
}

func TestASharedLeakyBucketQueuesBehindOtherInstances(t *testing.T) {
	store := testbed.StartRedis(t)
	for _, want := range []time.Duration{0, time.Hour, 2 * time.Hour} {
		wait, ok := sharedLimiter(settings.LeakyBucket, 3, 3*time.Hour, store).Take(t.Context(), "ann")
		testbed.Equal(t, "allowed", ok, true)
		testbed.Equal(t, "wait", wait.Round(time.Hour), want)
	}
}

// miniredis has a clock that a test can set.
func TestScriptsRefillLikeTheLocalAlgorithms(t *testing.T) {
	emulator := miniredis.RunT(t)
	client := redisurl.Node(redis.Options{Addr: emulator.Addr()}, time.Minute, nil)
	defer client.Close()
	for algorithm := range algorithms {
		l, now := sharedLimiter(algorithm, 10, time.Second, client), time.Now()
		var got [4]int
		for i, step := range refillSteps {
			now = now.Add(step)
			emulator.SetTime(now)
			emulator.FastForward(step)
			got[i] = allowedOf(l, "ann", 15)
		}
		testbed.Equal(t, algorithm+": allowed", got, refills[algorithm])
		testbed.Equal(t, algorithm+": kept in Redis", emulator.Exists("seckill:limit:test:"+algorithm+":ann"), true)
	}
}

func TestALimitHoldsInMemoryUntilRedisIsBack(t *testing.T) {
	store := testbed.StartRedis(t)
	l := sharedLimiter(settings.TokenBucket, 5, time.Hour, store)
	store.Kill()
	testbed.Equal(t, "allowed without Redis", allowedOf(l, "ann", 50), 5)
	store.Start()
	testbed.Await(t, "counting in Redis", func() bool {
		l.Take(t.Context(), "ann")
		return store.DBSize(t.Context()).Val() == 1
	})
}

func TestFewRequestsWaitForADeadRedis(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var dials atomic.Int64
		client := redisurl.Node(redis.Options{}, time.Second, func(context.Context, string, string) (net.Conn, error) {
			dials.Add(1)
			return nil, net.ErrClosed
		})
		defer client.Close()
		testbed.Equal(t, "allowed",
			allowedOf(sharedLimiter(settings.TokenBucket, 5, time.Hour, client), "ann", 1000), 5)
		testbed.Equal(t, "dials", dials.Load(), 3)
	})
}
