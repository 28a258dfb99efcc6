package chaos

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"seckillctl/chaos/stack"
	"seckillctl/internal/service/part"
	"seckillctl/scenarios"
)

// The injections that work through proxies.

// tamperWith adds a tamper to valves of a part until the healing.
// The fault is confirmed if tamper reports that it changed anything.
func tamperWith(p *stack.Part, valves []*stack.Valve, tamper func(stack.Chunk) (data []byte, changed bool)) Injection {
	var anyChanged atomic.Bool
	removals := make([]func(), len(valves))
	for i, valve := range valves {
		removals[i] = valve.Add(func(chunk stack.Chunk) []byte {
			data, changed := tamper(chunk)
			if changed {
				anyChanged.Store(true)
			}
			return data
		})
	}
	return Injection{Node: p.Label(), Confirm: confirmBy(p, &anyChanged), Heal: func(context.Context) error {
		for _, remove := range removals {
			remove()
		}
		return nil
	}}
}

func confirmBy(p *stack.Part, affected *atomic.Bool) func() error {
	return func() error {
		switch {
		case affected.Load():
			return nil
		case p.Is == part.Kafka || p.Is == part.Other:
			return errors.New("nothing that it affects crossed the link; " +
				"if the broker tells its clients where to connect, make it advertise the address of its proxy")
		}
		return errors.New("nothing that it affects crossed the link")
	}
}

func delayReplies(_ context.Context, p *stack.Part, f scenarios.Fault) (Injection, error) {
	return delay(p, replies(p.Links()), f.Lag.Std()), nil
}

// delay holds each chunk until lag after its arrival.
func delay(p *stack.Part, valves []*stack.Valve, lag time.Duration) Injection {
	var held atomic.Bool // also by a delay that outlasts the fault
	injection := tamperWith(p, valves, func(chunk stack.Chunk) ([]byte, bool) {
		held.Store(lag > 0)
		time.Sleep(time.Until(chunk.Arrived.Add(lag)))
		return chunk.Data, false
	})
	injection.Confirm = confirmBy(p, &held)
	return injection
}

func dropReplies(_ context.Context, p *stack.Part, _ scenarios.Fault) (Injection, error) {
	return drop(p, replies(p.Links()), isAfterHandshake), nil
}

// isAfterHandshake spares the first reply of a connection, without which its client might make no call.
func isAfterHandshake(chunk stack.Chunk) bool { return !chunk.First }

func drop(p *stack.Part, valves []*stack.Valve, chosen func(stack.Chunk) bool) Injection {
	return tamperWith(p, valves, func(chunk stack.Chunk) ([]byte, bool) {
		if chosen(chunk) {
			return nil, true
		}
		return chunk.Data, false
	})
}

func replies(links []*stack.Link) (valves []*stack.Valve) {
	for _, link := range links {
		valves = append(valves, link.Replies)
	}
	return valves
}

func requests(links []*stack.Link) (valves []*stack.Valve) {
	for _, link := range links {
		valves = append(valves, link.Requests)
	}
	return valves
}

// shardReplies leaves out the sentinels, and the shards that the sale does not use.
func shardReplies(redis *stack.Redis) (valves []*stack.Valve) {
	for _, node := range redis.Shard {
		valves = append(valves, node.Link.Replies)
	}
	return valves
}
