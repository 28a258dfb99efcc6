package chaos

import (
	"context"
	"fmt"

	"seckillctl/chaos/stack"
)

// The blows that several kinds share.

func kill(node *stack.Node) (Blow, error) {
	blow := Blow{Node: node.Name, Heal: node.Start}
	if !node.Kill() {
		return blow, fmt.Errorf("%s was not running", node.Name)
	}
	return blow, nil
}

func pause(ctx context.Context, node *stack.Node) (Blow, error) {
	return Blow{Node: node.Name, Heal: func(context.Context) error { return node.Resume() }}, node.Pause(ctx)
}

// killRedis brings the node back in the role that it has by then.
func killRedis(redis *stack.Redis, node *stack.Node) (Blow, error) {
	blow, err := kill(node)
	blow.Heal = func(ctx context.Context) error { return redis.Rejoin(ctx, node) }
	return blow, err
}

// killShard ends the sale's master and its replicas. The master goes first, and comes back first.
func killShard(ctx context.Context, redis *stack.Redis) (Blow, error) {
	master, _, err := redis.Master(ctx)
	if err != nil {
		return Blow{}, err
	}
	nodes := append([]*stack.Node{master}, redis.Replicas(master)...)
	for _, node := range nodes {
		node.Kill()
	}
	return Blow{Node: master.Name, Heal: func(ctx context.Context) error {
		for _, node := range nodes {
			if err := redis.Rejoin(ctx, node); err != nil {
				return err
			}
		}
		return nil
	}}, nil
}

// promotionAfter is a Blow's Promotion for the loss of a master, or nil where it has no replicas.
func promotionAfter(redis *stack.Redis, fallen *stack.Node) func(context.Context) error {
	if len(redis.Shard) == 1 {
		return nil
	}
	return func(ctx context.Context) error {
		return stack.Await(ctx, "a replica to be promoted", func(ctx context.Context) error {
			master, _, err := redis.Master(ctx)
			if err == nil && master == fallen {
				err = fmt.Errorf("%s is still the master", fallen.Name)
			}
			return err
		})
	}
}
