package chaos

import (
	"context"
	"slices"
	"time"

	"seckillctl/chaos/stack"
	"seckillctl/internal/service/part"
	"seckillctl/scenarios"
)

var redisReplicaKill = Kind{
	Name:       "redis-replica-kill",
	About:      "one replica of the sale's Redis master is killed",
	length:     3 * time.Second,
	on:         redisOnly,
	topologies: []part.Topology{part.Sentinel, part.Cluster},
	inject: onMaster(func(_ context.Context, m master, _ scenarios.Fault) (Injection, error) {
		replicas := m.redis.Replicas(m.node)
		return killRedis(m.redis, replicas[max(slices.IndexFunc(replicas, (*stack.Node).Awake), 0)])
	}),
}
