package chaos

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"seckillctl/chaos/stack"
)

// tamperWith adds a tamper to the valves until the healing.
// The fault is confirmed if tamper reports that it changed anything.
func tamperWith(valves []*stack.Valve, tamper func(stack.Chunk) (data []byte, changed bool)) Injection {
	var changes atomic.Int64
	removals := make([]func(), len(valves))
	for i, valve := range valves {
		removals[i] = valve.Add(func(chunk stack.Chunk) []byte {
			data, changed := tamper(chunk)
			if changed {
				changes.Add(1)
			}
			return data
		})
	}
	return Injection{
		Confirm: func() error {
			if changes.Load() == 0 {
				return errors.New("nothing that it affects crossed the link")
			}
			return nil
		},
		Heal: func(context.Context) error {
			for _, remove := range removals {
				remove()
			}
			return nil
		},
	}
}

// delay holds each chunk until lag after its arrival.
func delay(valves []*stack.Valve, lag time.Duration) Injection {
	return tamperWith(valves, func(chunk stack.Chunk) ([]byte, bool) {
		time.Sleep(time.Until(chunk.Arrived.Add(lag)))
		return chunk.Data, lag > 0
	})
}

func redisReplies(s *stack.Stack) (valves []*stack.Valve) {
	for _, node := range s.Redis.Shard {
		valves = append(valves, node.Link.Replies)
	}
	return valves
}
