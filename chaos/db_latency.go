package chaos

import (
	"context"
	"time"

	"seckillctl/chaos/stack"
	"seckillctl/scenarios"
)

var dbLatency = Kind{
	Name:     "db-latency",
	About:    "every reply from MySQL or PostgreSQL to the server is late by lag",
	length:   2 * time.Second,
	lag:      new(100 * time.Millisecond),
	dbServer: true,
	link:     true,
	strike: func(_ context.Context, s *stack.Stack, f scenarios.Fault) (Blow, error) {
		blow := delay([]*stack.Valve{s.DB.Link.Replies}, f.Lag.Std())
		blow.Node = s.DB.Name
		return blow, nil
	},
}
