package chaos

import (
	"context"
	"time"

	"seckillctl/chaos/stack"
	"seckillctl/scenarios"
)

var queueKill = Kind{
	Name:   "queue-kill",
	About:  "the broker gets SIGKILL, and returns from disk",
	length: 2 * time.Second,
	strike: func(_ context.Context, s *stack.Stack, _ scenarios.Fault) (Blow, error) { return kill(s.Queue) },
}
