package chaos

import (
	"context"
	"time"

	"seckillctl/chaos/stack"
	"seckillctl/scenarios"
)

var redisReplyDrop = Kind{
	Name:   "redis-reply-drop",
	About:  "Redis runs the service's commands, but its replies are lost",
	length: 2 * time.Second,
	on:     redisOnly,
	needs:  aProxy,
	inject: onShard(func(_ context.Context, p *stack.Part, redis *stack.Redis, _ scenarios.Fault) (Injection, error) {
		return drop(p, shardReplies(redis), isAfterHandshake), nil
	}),
}
