package chaos

import (
	"context"
	"time"

	"seckillctl/chaos/stack"
	"seckillctl/scenarios"
)

var queueKill = Kind{
	Name:   "queue-kill",
	About:  "the broker is killed, and restarts with the data on its disk",
	length: 2 * time.Second,
	inject: func(_ context.Context, s *stack.Stack, _ scenarios.Fault) (Injection, error) { return kill(s.Queue) },
}
