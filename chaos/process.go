package chaos

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"seckillctl/chaos/stack"
)

// The injections that several kinds share.

func kill(node *stack.Node) (Injection, error) {
	heal, err := node.KillUntilHealed(node.Start)
	return Injection{Node: node.Name, Heal: heal}, err
}

func pause(ctx context.Context, node *stack.Node) (Injection, error) {
	heal, err := node.PauseUntilHealed(ctx)
	return Injection{Node: node.Name, Heal: heal}, err
}

// killRedis brings the node back in the role that it has by then.
func killRedis(redis *stack.Redis, node *stack.Node) (Injection, error) {
	heal, err := node.KillUntilHealed(func(ctx context.Context) error { return redis.Rejoin(ctx, node) })
	return Injection{Node: node.Name, Heal: heal}, err
}

// killShard ends the sale's master and its replicas. The master goes first, and comes back first.
func killShard(ctx context.Context, redis *stack.Redis) (Injection, error) {
	master, _, err := redis.Master(ctx)
	if err != nil {
		return Injection{}, err
	}
	var kills []Injection
	for _, node := range append([]*stack.Node{master}, redis.Replicas(master)...) {
		killed, killErr := killRedis(redis, node)
		kills, err = append(kills, killed), errors.Join(err, killErr)
	}
	return Injection{Node: master.Name, Heal: func(ctx context.Context) (err error) {
		for _, killed := range kills {
			err = errors.Join(err, killed.Heal(ctx))
		}
		return err
	}}, err
}

// promotionAfter is an Injection's Promotion for the loss of a master, or nil where it has no replicas.
func promotionAfter(redis *stack.Redis, former *stack.Node) func(context.Context) error {
	if len(redis.Shard) == 1 {
		return nil
	}
	return func(ctx context.Context) error {
		// With no replica left, to wait for a promotion would make the fault outlast its time.
		ctx, giveUp := context.WithCancelCause(ctx)
		defer giveUp(nil)
		return stack.Await(ctx, "a replica to be promoted", func(ctx context.Context) error {
			master, _, err := redis.Master(ctx)
			if err == nil && master == former {
				err = fmt.Errorf("%s is still the master", former.Name)
				if !slices.ContainsFunc(redis.Replicas(former), (*stack.Node).Awake) {
					giveUp(errors.New("no replica could be promoted, because other faults had stopped them all"))
				}
			}
			return err
		})
	}
}
