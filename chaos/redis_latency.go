package chaos

import (
	"context"
	"time"

	"seckillctl/chaos/stack"
	"seckillctl/scenarios"
)

var redisLatency = Kind{
	Name:   "redis-latency",
	About:  "every reply from Redis to the server is delayed by `lag`",
	length: 2 * time.Second,
	lag:    new(100 * time.Millisecond),
	link:   true,
	inject: func(_ context.Context, s *stack.Stack, f scenarios.Fault) (Injection, error) {
		return delay(redisReplies(s), f.Lag.Std()), nil
	},
}
