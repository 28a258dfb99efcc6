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
		return tamperWith(redisReplies(s), func(chunk stack.Chunk) ([]byte, bool) {
			time.Sleep(time.Until(chunk.Arrived.Add(f.Lag.Std())))
			return chunk.Data, *f.Lag > 0
		}), nil
	},
}
