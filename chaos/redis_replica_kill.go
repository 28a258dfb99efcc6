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
	About:      "one replica of the sale's Redis master is killed",
	length:     3 * time.Second,
	topologies: replicatedTopologies,
	inject: func(ctx context.Context, s *stack.Stack, _ scenarios.Fault) (Injection, error) {
		master, _, err := s.Redis.Master(ctx)
		if err != nil {
			return Injection{}, err
		}
		replicas := s.Redis.Replicas(master)
		return killRedis(s.Redis, replicas[max(slices.IndexFunc(replicas, (*stack.Node).Awake), 0)])
	},
}
