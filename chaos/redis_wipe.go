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
	About:     "the sale's Redis nodes die, and return with no data",
	length:    200 * time.Millisecond,
	failsOver: true,
	strike: func(ctx context.Context, s *stack.Stack, _ scenarios.Fault) (Blow, error) {
		blow, err := killShard(ctx, s.Redis)
		if err != nil {
			return blow, err
		}
		for _, node := range s.Redis.Shard {
			err = errors.Join(err, s.Redis.Wipe(node))
		}
		return blow, err
	},
}
