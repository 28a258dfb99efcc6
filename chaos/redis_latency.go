package chaos

import (
	"context"
	"time"

	"seckillctl/chaos/stack"
	"seckillctl/scenarios"
)

var redisLatency = Kind{
	Name:   "redis-latency",
	About:  "every reply from Redis to the server is late by lag",
	length: 2 * time.Second,
	lag:    new(100 * time.Millisecond),
	link:   true,
	strike: func(_ context.Context, s *stack.Stack, f scenarios.Fault) (Blow, error) {
		return delay(redisReplies(s), f.Lag.Std()), nil
	},
}
