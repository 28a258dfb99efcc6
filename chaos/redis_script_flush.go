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
	strike: func(ctx context.Context, s *stack.Stack, _ scenarios.Fault) (Blow, error) {
		master, _, err := s.Redis.Master(ctx)
		if err != nil {
			return Blow{}, err
		}
		// The server loads its scripts again at once, so only one of our own can show that the cache was emptied.
		blow, client := Blow{Node: master.Name}, s.Redis.Client(master)
		witness, err := client.ScriptLoad(ctx, "return 'witness'").Result()
		if err == nil {
			err = client.ScriptFlush(ctx).Err()
		}
		if err != nil {
			return blow, err
		}
		cached, err := client.ScriptExists(ctx, witness).Result()
		if err == nil && cached[0] {
			err = fmt.Errorf("%s kept its scripts", master.Name)
		}
		return blow, err
	},
}
