package chaos

import (
	"context"
	"time"

	"seckillctl/chaos/stack"
	"seckillctl/scenarios"
)

var serverPause = Kind{
	Name:   "server-pause",
	About:  "one API instance is paused with SIGSTOP",
	length: 2 * time.Second,
	inject: func(ctx context.Context, s *stack.Stack, _ scenarios.Fault) (Injection, error) {
		return pause(ctx, s.Servers[0])
	},
}
