package chaos

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"seckillctl/chaos/stack"
	"seckillctl/internal/service/part"
	"seckillctl/scenarios"
)

// The injections that several kinds share.

type injector = func(context.Context, *stack.Part, scenarios.Fault) (Injection, error)

// master is the Redis node that holds the sale at the moment.
type master struct {
	part  *stack.Part
	redis *stack.Redis
	node  *stack.Node
}

func onMaster(inject func(context.Context, master, scenarios.Fault) (Injection, error)) injector {
	return onShard(func(ctx context.Context, p *stack.Part, redis *stack.Redis, f scenarios.Fault) (Injection, error) {
		node, _, err := redis.Master(ctx)
		if err != nil {
			return Injection{}, err
		}
		return inject(ctx, master{p, redis, node}, f)
	})
}

func onShard(inject func(context.Context, *stack.Part, *stack.Redis, scenarios.Fault) (Injection, error)) injector {
	return func(ctx context.Context, p *stack.Part, f scenarios.Fault) (Injection, error) {
		redis, err := p.Redis(ctx)
		if err != nil {
			return Injection{}, err
		}
		return inject(ctx, p, redis, f)
	}
}

func killPart(ctx context.Context, p *stack.Part, f scenarios.Fault) (Injection, error) {
	if p.Is == part.Redis {
		return onMaster(func(_ context.Context, m master, _ scenarios.Fault) (Injection, error) {
			return killMaster(m)
		})(ctx, p, f)
	}
	heal, err := p.Node().KillUntilHealed(func(healing context.Context) error {
		if !p.InService {
			return p.Node().Start(healing)
		}
		// After an interrupt it is enough that it has been started. The last audit needs only the stores.
		if err := p.Node().Start(ctx); ctx.Err() == nil || !errors.Is(err, context.Cause(ctx)) {
			return err
		}
		return nil
	})
	return Injection{Node: p.Node().Name, Heal: heal}, err
}

func pausePart(ctx context.Context, p *stack.Part, f scenarios.Fault) (Injection, error) {
	if p.Is != part.Redis {
		return pause(ctx, p.Node())
	}
	return onMaster(func(ctx context.Context, m master, _ scenarios.Fault) (Injection, error) {
		injection, err := pause(ctx, m.node)
		injection.Promotion = promotionAfter(m.redis, m.node)
		return injection, err
	})(ctx, p, f)
}

func killMaster(m master) (Injection, error) {
	injection, err := killRedis(m.redis, m.node)
	injection.Promotion = promotionAfter(m.redis, m.node)
	return injection, err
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
func killShard(m master) (_ Injection, err error) {
	var kills []Injection
	for _, node := range append([]*stack.Node{m.node}, m.redis.Replicas(m.node)...) {
		killed, killErr := killRedis(m.redis, node)
		kills, err = append(kills, killed), errors.Join(err, killErr)
	}
	return Injection{Node: m.node.Name, Heal: func(ctx context.Context) (err error) {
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
