package limit

import (
	"context"
	"math/rand/v2"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"seckillctl/internal/platform/unit"
	"seckillctl/internal/settings"
	"seckillctl/server/internal/testbed"
)

const ms = time.Millisecond

func limitOf(algorithm string, rate int, per time.Duration) settings.Limit {
	return settings.Limit{Algorithm: algorithm, Rate: rate, Per: unit.Duration(per)}
}

func allowedOf(l Limiter, key string, tries int) (allowed int) {
	for range tries {
		if _, ok := l.Take(context.Background(), key); ok {
			allowed++
		}
	}
	return allowed
}

func eachInVirtualTime(t *testing.T, test func(t *testing.T, algorithm string)) {
	for name := range algorithms {
		t.Run(name, func(t *testing.T) { synctest.Test(t, func(t *testing.T) { test(t, name) }) })
	}
}

// refills say how many of a flood pass at each of refillSteps, at 10 a second.
var (
	refillSteps = [4]time.Duration{0, 550 * ms, 700 * ms, 5 * time.Second}
	refills     = map[string][4]int{
		settings.FixedWindow:   {10, 0, 10, 10},
		settings.SlidingWindow: {10, 0, 3, 10},
		settings.TokenBucket:   {10, 5, 7, 10},
		settings.LeakyBucket:   {10, 5, 7, 10},
	}
)

func TestEachAlgorithmRefillsInItsOwnWay(t *testing.T) {
	eachInVirtualTime(t, func(t *testing.T, algorithm string) {
		l := New("test", limitOf(algorithm, 10, time.Second), 100, nil)
		var got [4]int
		for i, step := range refillSteps {
			time.Sleep(step)
			got[i] = allowedOf(l, "ann", 50)
		}
		testbed.Equal(t, "allowed", got, refills[algorithm])
		testbed.Equal(t, "allowed for another key", allowedOf(l, "bob", 50), 10)
	})
}

func TestOnlyALeakyBucketQueues(t *testing.T) {
	eachInVirtualTime(t, func(t *testing.T, algorithm string) {
		l := New("test", limitOf(algorithm, 4, time.Second), 1, nil)
		var waits, want [4]time.Duration
		for i := range waits {
			waits[i], _ = l.Take(t.Context(), "ann")
		}
		if algorithm == settings.LeakyBucket {
			want = [4]time.Duration{0, 250 * ms, 500 * ms, 750 * ms}
		}
		testbed.Equal(t, "waits", waits, want)
	})
}

func TestRateZeroIsNoLimit(t *testing.T) {
	testbed.Equal(t, "allowed", allowedOf(New("test", settings.Limit{Shared: true}, 1, nil), "ann", 1000), 1000)
}

func TestTheLargestSlowestBucketDoesNotOverflow(t *testing.T) {
	config := limitOf(settings.TokenBucket, 1, 30*24*time.Hour)
	config.Burst = 10_000_000
	testbed.Equal(t, "allowed", allowedOf(New("test", config, 1, nil), "ann", 1000), 1000)
}

func TestNoTrafficPatternExceedsTheRate(t *testing.T) {
	eachInVirtualTime(t, func(t *testing.T, algorithm string) {
		for seed := range uint64(50) {
			random := rand.New(rand.NewPCG(seed, 0))
			config := limitOf(algorithm, 1+random.IntN(20), time.Second)
			config.Burst = 1 + random.IntN(20)
			l, began := New("test", config, 1, nil), time.Now()
			var passes []time.Duration
			for range 400 {
				time.Sleep(time.Duration(random.ExpFloat64() * float64(time.Second) / float64(3*config.Rate)))
				if wait, ok := l.Take(t.Context(), "ann"); ok {
					passes = append(passes, time.Since(began)+wait)
				}
			}
			if least := int(time.Since(began).Seconds()) * config.Rate / 2; len(passes) < least {
				t.Fatalf("seed %d: %d passed, want at least %d", seed, len(passes), least)
			}
			for i := range passes {
				for j := i; j < len(passes); j++ {
					if span := passes[j] - passes[i]; j-i+1 > mostIn(span, config) {
						t.Fatalf("seed %d: %d passed in %s under %+v", seed, j-i+1, span, config)
					}
				}
			}
		}
	})
}

func mostIn(span time.Duration, config settings.Limit) int {
	earned := int(span * time.Duration(config.Rate) / time.Second)
	switch config.Algorithm {
	case settings.LeakyBucket:
		return 1 + earned
	case settings.TokenBucket:
		return config.Burst + earned
	}
	return config.Rate * (2 + int(span/time.Second))
}

func TestTrafficUnderTheRateIsNeverHeldBack(t *testing.T) {
	eachInVirtualTime(t, func(t *testing.T, algorithm string) {
		for seed := range uint64(50) {
			random := rand.New(rand.NewPCG(seed, 0))
			rate := 1 + random.IntN(20)
			l := New("test", limitOf(algorithm, rate, time.Second), 1, nil)
			for range 200 {
				time.Sleep(time.Duration((1.01 + random.Float64()) * float64(time.Second) / float64(rate)))
				if wait, ok := l.Take(t.Context(), "ann"); !ok || wait > 0 {
					t.Fatalf("seed %d: allowed %v, wait %s", seed, ok, wait)
				}
			}
		}
	})
}

func TestAFloodOfNewKeysDoesNotResetAThrottledKey(t *testing.T) {
	eachInVirtualTime(t, func(t *testing.T, algorithm string) {
		l := New("test", limitOf(algorithm, 2, time.Hour), 64, nil)
		testbed.Equal(t, "allowed before", allowedOf(l, "bot", 3), 2)
		time.Sleep(time.Second)
		for i := range 10_000 {
			testbed.Equal(t, "allowed for a new key", allowedOf(l, strconv.Itoa(i), 2), 2)
		}
		testbed.Equal(t, "allowed after", allowedOf(l, "bot", 3), 0)
	})
}

func TestConcurrentCallersShareOneAllowance(t *testing.T) {
	eachInVirtualTime(t, func(t *testing.T, algorithm string) {
		l := New("test", limitOf(algorithm, 100, time.Hour), 100, nil)
		var allowed atomic.Int64
		var callers sync.WaitGroup
		for range 8 {
			callers.Go(func() { allowed.Add(int64(allowedOf(l, "ann", 100))) })
		}
		callers.Wait()
		testbed.Equal(t, "allowed", allowed.Load(), 100)
	})
}

func buyers(count int) []string {
	keys := make([]string, count)
	for i := range keys {
		keys[i] = "buyer-" + strconv.Itoa(i)
	}
	return keys
}

func TestNewKeysTakeNoMemory(t *testing.T) {
	l, keys := New("test", settings.Default().Guards.PerBuyer, 100, nil), buyers(10_000)
	testbed.Equal(t, "allocations", testing.AllocsPerRun(5, func() {
		for _, key := range keys {
			l.Take(t.Context(), key)
		}
	}), 0)
}

func BenchmarkAMillionBuyers(b *testing.B) {
	guards := settings.Default().Guards
	l, keys := New("test", guards.PerBuyer, guards.Remember, nil), buyers(1_000_000)
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		l.Take(context.Background(), keys[i%len(keys)])
	}
}
