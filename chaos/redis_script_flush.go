package chaos

import (
	"context"
	"errors"

	"github.com/redis/go-redis/v9"

	"seckillctl/chaos/stack"
	"seckillctl/scenarios"
)

var redisScriptFlush = Kind{
	Name:  "redis-script-flush",
	About: "the master's script cache is emptied",
	on:    redisOnly,
	needs: anAddress,
	inject: func(ctx context.Context, p *stack.Part, _ scenarios.Fault) (Injection, error) {
		node, err := p.OnMaster(ctx, func(client *redis.Client) error {
			// The service loads its scripts again at once, so only one of our own can show that the cache was emptied.
			witness, err := client.ScriptLoad(ctx, "return 'witness'").Result()
			if err == nil {
				err = client.ScriptFlush(ctx).Err()
			}
			if err != nil {
				return err
			}
			cached, err := client.ScriptExists(ctx, witness).Result()
			if err == nil && cached[0] {
				err = errors.New("the master kept its scripts")
			}
			return err
		})
		return Injection{Node: node}, err
	},
}
