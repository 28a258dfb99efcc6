package chaos

import (
	"context"
	"time"

	"seckillctl/chaos/stack"
	"seckillctl/scenarios"
)

var redisShardLoss = Kind{
	Name:       "redis-shard-loss",
	About:      "a Cluster master and its replicas are killed, and restart with the data on their disks",
	length:     2 * time.Second,
	topologies: []string{"cluster"},
	failsOver:  true,
	inject: func(ctx context.Context, s *stack.Stack, _ scenarios.Fault) (Injection, error) {
		return killShard(ctx, s.Redis)
	},
}
