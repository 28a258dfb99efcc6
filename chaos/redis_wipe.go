package chaos

import (
	"cmp"
	"context"
	"errors"
	"time"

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
			client := m.redis.Client(m.node)
			return Injection{Node: m.node.Name}, cmp.Or(client.FlushAll(ctx).Err(), client.ScriptFlush(ctx).Err())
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
