package chaos

import (
	"context"
	"time"

	"seckillctl/chaos/stack"
	"seckillctl/internal/service/part"
	"seckillctl/internal/service/proxy"
	"seckillctl/scenarios"
)

var dbReplyDrop = Kind{
	Name:   "db-reply-drop",
	About:  "MySQL or PostgreSQL commits, but the reply that says so is lost",
	length: 2 * time.Second,
	on:     databases,
	needs:  aProxy,
	inject: func(_ context.Context, p *stack.Part, _ scenarios.Fault) (Injection, error) {
		// A connection that lost an earlier reply would never come to its commit, and would be rolled back.
		confirmsCommit := proxy.ConfirmsMySQLCommit
		if p.Is == part.Postgres {
			confirmsCommit = proxy.ConfirmsPostgresCommit
		}
		return drop(p, replies(p.Links()), confirmsCommit), nil
	},
}
