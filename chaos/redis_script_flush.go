package chaos

import (
	"context"
	"fmt"

	"seckillctl/scenarios"
)

var redisScriptFlush = Kind{
	Name:  "redis-script-flush",
	About: "the master's script cache is emptied",
	on:    redisOnly,
	needs: anAddress,
	inject: onMaster(func(ctx context.Context, m master, _ scenarios.Fault) (Injection, error) {
		// The server loads its scripts again at once, so only one of our own can show that the cache was emptied.
		injection, client := Injection{Node: m.node.Name}, m.redis.Client(m.node)
		witness, err := client.ScriptLoad(ctx, "return 'witness'").Result()
		if err == nil {
			err = client.ScriptFlush(ctx).Err()
		}
		if err != nil {
			return injection, err
		}
		cached, err := client.ScriptExists(ctx, witness).Result()
		if err == nil && cached[0] {
			err = fmt.Errorf("%s kept its scripts", m.node.Name)
		}
		return injection, err
	}),
}
