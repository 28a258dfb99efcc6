package chaos

import (
	"context"
	"time"

	"seckillctl/chaos/stack"
	"seckillctl/scenarios"
)

var serverPause = Kind{
	Name:   "server-pause",
	About:  "one API instance gets SIGSTOP",
	length: 2 * time.Second,
	strike: func(ctx context.Context, s *stack.Stack, _ scenarios.Fault) (Blow, error) {
		return pause(ctx, s.Servers[0])
	},
}
