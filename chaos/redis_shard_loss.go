package chaos

import (
	"context"
	"time"

	"seckillctl/internal/service/part"
	"seckillctl/scenarios"
)

var redisShardLoss = Kind{
	Name:       "redis-shard-loss",
	About:      "a Cluster master and its replicas are killed, and restart with the data on their disks",
	length:     2 * time.Second,
	on:         redisOnly,
	topologies: []part.Topology{part.Cluster},
	failsOver:  true,
	inject:     onMaster(func(_ context.Context, m master, _ scenarios.Fault) (Injection, error) { return killShard(m) }),
}
