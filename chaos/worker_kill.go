package chaos

import (
	"context"
	"time"

	"seckillctl/chaos/stack"
	"seckillctl/scenarios"
)

var workerKill = Kind{
	Name:   "worker-kill",
	About:  "the worker, which relays and stores the orders, is killed",
	length: 2 * time.Second,
	inject: func(_ context.Context, s *stack.Stack, _ scenarios.Fault) (Injection, error) { return kill(s.Worker) },
}
