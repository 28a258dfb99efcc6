package chaos

import (
	"context"
	"time"

	"seckillctl/chaos/stack"
	"seckillctl/scenarios"
)

var redisLatency = Kind{
	Name:   "redis-latency",
	About:  "every reply from Redis to the service is delayed by `lag`",
	length: 2 * time.Second,
	lag:    new(100 * time.Millisecond),
	on:     redisOnly,
	needs:  aProxy,
	inject: onShard(func(_ context.Context, p *stack.Part, redis *stack.Redis, f scenarios.Fault) (Injection, error) {
		return delay(p, shardReplies(redis), f.Lag.Std()), nil
	}),
}
