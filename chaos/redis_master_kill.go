package chaos

import (
	"context"
	"crypto/rand"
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
	on:        redisOnly,
	needs:     aProcess,
	kills:     true,
	inject: onMaster(func(ctx context.Context, m master, f scenarios.Fault) (Injection, error) {
		// On one machine replicas are never behind, and a plain kill would hide what a real network loses.
		var cut []*stack.Node
		if *f.Lag > 0 {
			cut = slices.DeleteFunc(m.redis.Replicas(m.node),
				func(replica *stack.Node) bool { return !replica.Awake() })
		}
		var cutErr error
		for _, replica := range cut {
			cutErr = errors.Join(cutErr, cutReplication(ctx, m.redis, replica))
		}
		if len(cut) > 0 {
			wait.Sleep(ctx, f.Lag.Std())
		}
		injection, err := killMaster(m)
		for _, replica := range cut { // so that they can follow the new master
			reset := m.redis.Client(replica).ConfigSet(context.WithoutCancel(ctx), "masterauth", m.part.Password)
			if replica.Awake() { // one that another fault has killed since will start with the right password
				err = errors.Join(err, reset.Err())
			}
		}
		return injection, errors.Join(cutErr, err)
	}),
}

// cutReplication drops a replica's link, and gives it a password that keeps it from making another.
func cutReplication(ctx context.Context, redis *stack.Redis, replica *stack.Node) error {
	client := redis.Client(replica)
	if err := client.ConfigSet(ctx, "masterauth", rand.Text()).Err(); err != nil {
		return fmt.Errorf("cannot cut %s off: %w", replica.Name, err)
	}
	return client.ClientKillByFilter(ctx, "TYPE", "master").Err()
}
