package master

import (
	"context"

	"github.com/redis/go-redis/v9"

	"seckillctl/internal/platform/redisurl"
)

func clusterNodes(o *redis.ClusterOptions, key string) (*discovery, redis.Options) {
	node := redis.Options{Username: o.Username, Password: o.Password, TLSConfig: o.TLSConfig}
	return newDiscovery(o.Addrs, node, func(ctx context.Context, member *redis.Client) (shard, error) {
		owner, replicas, err := redisurl.ClusterShard(ctx, member, key)
		found := shard{owner.Address, map[string]replicaStatus{}}
		for _, replica := range replicas {
			if found.replicas[replica.Address] = promotable; replica.Failed {
				found.replicas[replica.Address] = down
			}
		}
		return found, err
	}), node
}
