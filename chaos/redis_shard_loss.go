package chaos

import (
	"context"
	"time"

	"seckillctl/chaos/stack"
	"seckillctl/scenarios"
)

var redisShardLoss = Kind{
	Name:       "redis-shard-loss",
	About:      "a Cluster master dies with its replicas, leaving slots uncovered; they return from disk",
	length:     2 * time.Second,
	topologies: []string{"cluster"},
	failsOver:  true,
	strike: func(ctx context.Context, s *stack.Stack, _ scenarios.Fault) (Blow, error) {
		return killShard(ctx, s.Redis)
	},
}
