package chaos

import (
	"context"
	"time"

	"seckillctl/chaos/stack"
	"seckillctl/scenarios"
)

var workerKill = Kind{
	Name:   "worker-kill",
	About:  "the relay and writer get SIGKILL",
	length: 2 * time.Second,
	strike: func(_ context.Context, s *stack.Stack, _ scenarios.Fault) (Blow, error) { return kill(s.Worker) },
}
