package chaos

import (
	"context"
	"errors"
	"time"

	"seckillctl/chaos/stack"
	"seckillctl/scenarios"
)

var redisWipe = Kind{
	Name:      "redis-wipe",
	About:     "the sale's Redis nodes are killed, and restart with no data",
	length:    200 * time.Millisecond,
	failsOver: true,
	inject: func(ctx context.Context, s *stack.Stack, _ scenarios.Fault) (Injection, error) {
		injection, err := killShard(ctx, s.Redis)
		if err != nil {
			return injection, err
		}
		for _, node := range s.Redis.Shard {
			err = errors.Join(err, s.Redis.Wipe(node))
		}
		return injection, err
	},
}
