package reference

import (
	"context"
	"time"

	"github.com/redis/go-redis/v9"

	"seckillctl/server/internal/retry"
)

const (
	relayEntries = 256
	relayPause   = 10 * time.Millisecond // lets entries gather; no buyer waits for the relay
	messageBytes = 128 << 10             // well under what brokers take
)

// relay passes on the oldest outbox entries, or waits a moment for some.
func (w *Worker) relay(ctx context.Context) error {
	var waiting *redis.XStreamSliceCmd
	err := w.Redis.Do(ctx, func(pipe redis.Pipeliner) {
		waiting = pipe.XRead(ctx, &redis.XReadArgs{
			Streams: []string{w.outboxKey(), "0"}, Count: 1, Block: reconcileEvery,
		})
	})
	if err != nil || len(waiting.Val()) == 0 {
		return err
	}

	// Only replicated entries may leave. Otherwise the ledger takes an order that a promoted replica has never seen,
	// Redis sells that unit again, and the later winner finds no stock.
	var read *redis.XMessageSliceCmd
	err = w.Redis.Confirmed(ctx, func(pipe redis.Pipeliner) {
		read = pipe.XRangeN(ctx, w.outboxKey(), "-", "+", relayEntries)
	})
	if err != nil || len(read.Val()) == 0 {
		return err
	}
	entries := read.Val()
	messages := pack(entries)
	publish := func() error { return w.Queue.Publish(ctx, messages...) }
	if err := retry.UntilSuccess(ctx, "publishing", publish); err != nil {
		return err
	}
	ids := make([]string, len(entries))
	for i, entry := range entries {
		ids[i] = entry.ID
	}
	err = w.Redis.Do(ctx, func(pipe redis.Pipeliner) { pipe.XDel(ctx, w.outboxKey(), ids...) })
	if len(entries) < relayEntries {
		time.Sleep(relayPause)
	}
	return err
}

// pack joins entries into few messages, one JSON document a line, since a broker's cost is per message.
func pack(entries []redis.XMessage) [][]byte {
	messages := [][]byte{nil}
	for _, entry := range entries {
		if len(messages[len(messages)-1]) > messageBytes {
			messages = append(messages, nil)
		}
		document, _ := entry.Values["message"].(string)
		last := &messages[len(messages)-1]
		*last = append(append(*last, document...), '\n')
	}
	return messages
}
