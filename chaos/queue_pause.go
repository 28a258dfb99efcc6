package chaos

import (
	"context"
	"time"

	"seckillctl/chaos/stack"
	"seckillctl/scenarios"
)

var queuePause = Kind{
	Name:   "queue-pause",
	About:  "the broker is paused with SIGSTOP",
	length: 2 * time.Second,
	inject: func(ctx context.Context, s *stack.Stack, _ scenarios.Fault) (Injection, error) {
		return pause(ctx, s.Queue)
	},
}
