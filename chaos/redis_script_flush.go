package chaos

import (
	"context"
	"fmt"

	"seckillctl/chaos/stack"
	"seckillctl/scenarios"
)

var redisScriptFlush = Kind{
	Name:  "redis-script-flush",
	About: "the master's script cache is emptied",
	inject: func(ctx context.Context, s *stack.Stack, _ scenarios.Fault) (Injection, error) {
		master, _, err := s.Redis.Master(ctx)
		if err != nil {
			return Injection{}, err
		}
		// The server loads its scripts again at once, so only one of our own can show that the cache was emptied.
		injection, client := Injection{Node: master.Name}, s.Redis.Client(master)
		witness, err := client.ScriptLoad(ctx, "return 'witness'").Result()
		if err == nil {
			err = client.ScriptFlush(ctx).Err()
		}
		if err != nil {
			return injection, err
		}
		cached, err := client.ScriptExists(ctx, witness).Result()
		if err == nil && cached[0] {
			err = fmt.Errorf("%s kept its scripts", master.Name)
		}
		return injection, err
	},
}
