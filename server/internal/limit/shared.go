package limit

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/redis/go-redis/v9"
	"github.com/sony/gobreaker/v2"

	"seckillctl/server/internal/limit/breaker"
)

var fallbacks = promauto.NewCounterVec(prometheus.CounterOpts{
	Name: "seckill_limit_fallbacks_total",
	Help: "Requests that a shared limit counted in memory, because Redis failed.",
}, []string{"rule"})

// shared counts in Redis, and in memory while Redis fails.
type shared struct {
	client    redis.UniversalClient
	breaker   *gobreaker.CircuitBreaker[int64]
	prefix    string
	script    *redis.Script
	args      []any
	fallback  *local
	fallbacks prometheus.Counter
}

func newShared(name, algorithm string, fallback *local, client redis.UniversalClient) *shared {
	script, args := fallback.algorithm.script()
	return &shared{
		client: client, breaker: breaker.New[int64]("the " + name + " limit"),
		// A change of algorithm must not meet the old one's state.
		prefix: "seckill:limit:" + name + ":" + algorithm + ":",
		script: script, args: args, fallback: fallback, fallbacks: fallbacks.WithLabelValues(name),
	}
}

func (s *shared) Take(ctx context.Context, key string) (time.Duration, bool) {
	micros, err := s.breaker.Execute(func() (int64, error) {
		return s.script.Run(ctx, s.client, []string{s.prefix + key}, s.args...).Int64()
	})
	if err != nil {
		s.fallbacks.Inc()
		return s.fallback.Take(ctx, key)
	}
	return time.Duration(max(micros, 0)) * time.Microsecond, micros >= 0
}
