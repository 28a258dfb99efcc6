package chaos

import (
	"context"
	"time"

	"seckillctl/chaos/stack"
	"seckillctl/scenarios"
)

var redisMasterPause = Kind{
	Name:      "redis-master-pause",
	About:     "the Redis master is paused until after the failover, so that there are two masters",
	length:    2 * time.Second,
	failsOver: true,
	inject: func(ctx context.Context, s *stack.Stack, _ scenarios.Fault) (Injection, error) {
		master, _, err := s.Redis.Master(ctx)
		if err != nil {
			return Injection{}, err
		}
		injection, err := pause(ctx, master)
		injection.Promotion = promotionAfter(s.Redis, master)
		return injection, err
	},
}
