package chaos

import (
	"context"
	"slices"
	"time"

	"seckillctl/chaos/stack"
	"seckillctl/scenarios"
)

var redisReplicaKill = Kind{
	Name:       "redis-replica-kill",
	About:      "one replica of the sale's master gets SIGKILL",
	length:     3 * time.Second,
	topologies: replicatedTopologies,
	strike: func(ctx context.Context, s *stack.Stack, _ scenarios.Fault) (Blow, error) {
		master, _, err := s.Redis.Master(ctx)
		if err != nil {
			return Blow{}, err
		}
		replicas := s.Redis.Replicas(master)
		return killRedis(s.Redis, replicas[max(slices.IndexFunc(replicas, (*stack.Node).Awake), 0)])
	},
}
