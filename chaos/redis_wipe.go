package chaos

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/redis/go-redis/v9"

	"seckillctl/scenarios"
)

var redisWipe = Kind{
	Name:      "redis-wipe",
	About:     "the sale's Redis nodes are killed, and restart with no data",
	length:    200 * time.Millisecond,
	on:        redisOnly,
	needs:     anAddress,
	failsOver: true,
	inject: onMaster(func(ctx context.Context, m master, _ scenarios.Fault) (Injection, error) {
		if m.part.Start == "" { // its files are not ours to find, so it is emptied while it runs
			node, err := m.part.OnMaster(ctx, func(client *redis.Client) error {
				return cmp.Or(client.FlushAll(ctx).Err(), client.ScriptFlush(ctx).Err())
			})
			return Injection{Node: node}, err
		}
		injection, err := killShard(m)
		if err != nil {
			return injection, err
		}
		for _, node := range m.redis.Shard {
			err = errors.Join(err, m.redis.Wipe(node))
		}
		return injection, err
	}),
}
