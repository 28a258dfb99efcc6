package chaos

import (
	"context"
	"time"

	"seckillctl/chaos/stack"
	"seckillctl/scenarios"
)

var queuePause = Kind{
	Name:   "queue-pause",
	About:  "the broker gets SIGSTOP",
	length: 2 * time.Second,
	strike: func(ctx context.Context, s *stack.Stack, _ scenarios.Fault) (Blow, error) { return pause(ctx, s.Queue) },
}
