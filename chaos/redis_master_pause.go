package chaos

import (
	"context"
	"time"

	"seckillctl/chaos/stack"
	"seckillctl/scenarios"
)

var redisMasterPause = Kind{
	Name:      "redis-master-pause",
	About:     "the master gets SIGSTOP until after the failover, so it wakes beside its successor",
	length:    2 * time.Second,
	failsOver: true,
	strike: func(ctx context.Context, s *stack.Stack, _ scenarios.Fault) (Blow, error) {
		master, _, err := s.Redis.Master(ctx)
		if err != nil {
			return Blow{}, err
		}
		blow, err := pause(ctx, master)
		blow.Promotion = promotionAfter(s.Redis, master)
		return blow, err
	},
}
