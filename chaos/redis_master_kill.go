package chaos

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"seckillctl/chaos/stack"
	"seckillctl/internal/platform/wait"
	"seckillctl/scenarios"
)

var redisMasterKill = Kind{
	Name:      "redis-master-kill",
	About:     "replication stops for `lag` (300 ms by default), and then the sale's Redis master is killed",
	length:    3 * time.Second,
	lag:       new(300 * time.Millisecond),
	failsOver: true,
	inject: func(ctx context.Context, s *stack.Stack, f scenarios.Fault) (Injection, error) {
		master, _, err := s.Redis.Master(ctx)
		if err != nil {
			return Injection{}, err
		}
		// On one machine replicas are never behind, and a plain kill would hide what a real network loses.
		var cut []*stack.Node
		if *f.Lag > 0 {
			cut = slices.DeleteFunc(s.Redis.Replicas(master),
				func(replica *stack.Node) bool { return !replica.Awake() })
		}
		var cutErr error
		for _, replica := range cut {
			cutErr = errors.Join(cutErr, cutReplication(ctx, s.Redis, replica))
		}
		if len(cut) > 0 {
			wait.Sleep(ctx, f.Lag.Std())
		}
		injection, err := killRedis(s.Redis, master)
		for _, replica := range cut { // so that they can follow the new master
			reset := s.Redis.Client(replica).ConfigSet(context.WithoutCancel(ctx), "masterauth", "")
			if replica.Awake() { // one that another fault has killed since will start without the password
				err = errors.Join(err, reset.Err())
			}
		}
		injection.Promotion = promotionAfter(s.Redis, master)
		return injection, errors.Join(cutErr, err)
	},
}

// cutReplication drops a replica's link, and gives it a password that keeps it from making another.
func cutReplication(ctx context.Context, redis *stack.Redis, replica *stack.Node) error {
	client := redis.Client(replica)
	if err := client.ConfigSet(ctx, "masterauth", "cut").Err(); err != nil {
		return fmt.Errorf("cannot cut %s off: %w", replica.Name, err)
	}
	return client.ClientKillByFilter(ctx, "TYPE", "master").Err()
}
