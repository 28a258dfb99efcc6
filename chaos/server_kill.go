package chaos

import (
	"context"
	"time"

	"seckillctl/chaos/stack"
	"seckillctl/scenarios"
)

var serverKill = Kind{
	Name:   "server-kill",
	About:  "one API instance is killed",
	length: 2 * time.Second,
	inject: func(_ context.Context, s *stack.Stack, _ scenarios.Fault) (Injection, error) {
		return kill(s.Servers[0])
	},
}
