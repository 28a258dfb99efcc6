package chaos

import (
	"context"
	"time"

	"seckillctl/chaos/stack"
	"seckillctl/scenarios"
)

var serverKill = Kind{
	Name:   "server-kill",
	About:  "one API instance gets SIGKILL",
	length: 2 * time.Second,
	strike: func(_ context.Context, s *stack.Stack, _ scenarios.Fault) (Blow, error) { return kill(s.Servers[0]) },
}
