package chaos

import (
	"context"
	"time"

	"seckillctl/chaos/stack"
	"seckillctl/scenarios"
)

var redisReplyDrop = Kind{
	Name:   "redis-reply-drop",
	About:  "Redis runs the server's commands, but its replies are lost",
	length: 2 * time.Second,
	link:   true,
	inject: func(_ context.Context, s *stack.Stack, _ scenarios.Fault) (Injection, error) {
		return tamperWith(redisReplies(s), func(chunk stack.Chunk) ([]byte, bool) {
			if chunk.First {
				return chunk.Data, false // without its handshake a new connection would run no command
			}
			return nil, true
		}), nil
	},
}
