package chaos

import (
	"context"
	"time"

	"seckillctl/chaos/stack"
	"seckillctl/scenarios"
)

var dbLatency = Kind{
	Name:     "db-latency",
	About:    "every reply from MySQL or PostgreSQL to the server is delayed by `lag`",
	length:   2 * time.Second,
	lag:      new(100 * time.Millisecond),
	dbServer: true,
	link:     true,
	inject: func(_ context.Context, s *stack.Stack, f scenarios.Fault) (Injection, error) {
		injection := delay([]*stack.Valve{s.DB.Link.Replies}, f.Lag.Std())
		injection.Node = s.DB.Name
		return injection, nil
	},
}
