package queue

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"seckillctl/internal/platform/redisurl"
	"seckillctl/server/internal/retry"
)

const (
	bodyField    = "message"
	firstEntry   = "0-0"
	reclaimEvery = 250 * time.Millisecond
)

var errNoStream = errors.New("the queue's stream is not in Redis; a worker creates it when it starts")

// streams is a Redis stream that holds only what is not yet acknowledged, so its length is the depth.
// All workers share one consumer name, since pending entries are reclaimed by age and not by owner.
type streams struct {
	client *redis.Client
	key    string
}

var streamsDriver = driver{open: openStreams, check: func(at address) error {
	if _, err := redis.ParseURL(at.String()); err != nil {
		return errors.New("its path must be a database number")
	}
	return nil
}}

func openStreams(at address, topic Topic) (Queue, error) {
	options, err := redis.ParseURL(at.String())
	if err != nil {
		return nil, err
	}
	if options.TLSConfig = at.tls; at.tls != nil {
		at.tls.ServerName = at.Hostname()
	}
	return &streams{redisurl.Node(*options, confirmTimeout, nil), topic.name()}, nil
}

func (q *streams) Declare(ctx context.Context) error {
	err := q.client.XGroupCreateMkStream(ctx, q.key, consumerName, firstEntry).Err()
	if err != nil && !redis.HasErrorPrefix(err, "BUSYGROUP") {
		return fmt.Errorf("cannot declare the Redis stream: %w", err)
	}
	return nil
}

func (q *streams) Publish(ctx context.Context, messages ...[]byte) error {
	_, err := q.client.Pipelined(ctx, func(pipe redis.Pipeliner) error {
		for _, message := range messages {
			pipe.XAdd(ctx, &redis.XAddArgs{Stream: q.key, NoMkStream: true, Values: []any{bodyField, message}})
		}
		return nil
	})
	if errors.Is(err, redis.Nil) {
		return errNoStream
	}
	return err
}

func (q *streams) Consume(ctx context.Context, handle func([][]byte) error) error {
	var reclaimed time.Time
	cursor := firstEntry
	retry.Repeat(ctx, "consuming "+q.key, 0, func(ctx context.Context) (err error) {
		var entries []redis.XMessage
		if time.Since(reclaimed) < reclaimEvery {
			entries, err = q.readNew(ctx)
		} else if entries, cursor, err = q.reclaim(ctx, cursor); cursor == firstEntry {
			reclaimed = time.Now()
		}
		if err != nil || len(entries) == 0 {
			return err
		}
		return q.deliver(ctx, entries, handle)
	})
	return nil
}

func (q *streams) readNew(ctx context.Context) ([]redis.XMessage, error) {
	// The client gives a blocking read ten seconds more.
	ctx, cancel := context.WithTimeout(ctx, reclaimEvery+confirmTimeout)
	defer cancel()
	read, err := q.client.XReadGroup(ctx, &redis.XReadGroupArgs{
		Group: consumerName, Consumer: consumerName, Streams: []string{q.key, ">"},
		Count: prefetch, Block: reclaimEvery,
	}).Result()
	if errors.Is(err, redis.Nil) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return read[0].Messages, nil
}

// reclaim takes entries that have been pending too long. The next cursor is firstEntry once it has seen them all.
func (q *streams) reclaim(ctx context.Context, cursor string) (_ []redis.XMessage, next string, _ error) {
	entries, next, err := q.client.XAutoClaim(ctx, &redis.XAutoClaimArgs{
		Stream: q.key, Group: consumerName, Consumer: consumerName, MinIdle: redeliverAfter,
		Start: cursor, Count: prefetch,
	}).Result()
	if err != nil {
		return nil, cursor, err
	}
	noteRedelivery(len(entries))
	return entries, next, nil
}

func (q *streams) deliver(ctx context.Context, entries []redis.XMessage, handle func([][]byte) error) error {
	ids, bodies := make([]string, len(entries)), make([][]byte, len(entries))
	for i, entry := range entries {
		body, _ := entry.Values[bodyField].(string) // the handler parks what it cannot read
		ids[i], bodies[i] = entry.ID, []byte(body)
	}
	if handled := handle(bodies) == nil; !handled {
		return nil // they stay pending
	}
	ctx = context.WithoutCancel(ctx) // a shutdown lets it finish
	_, err := q.client.TxPipelined(ctx, func(pipe redis.Pipeliner) error {
		pipe.XAck(ctx, q.key, consumerName, ids...)
		pipe.XDel(ctx, q.key, ids...)
		return nil
	})
	return err
}

func (q *streams) Depth(ctx context.Context) (int64, error) {
	pipe := q.client.Pipeline()
	length, exists := pipe.XLen(ctx, q.key), pipe.Exists(ctx, q.key)
	if _, err := pipe.Exec(ctx); err != nil {
		return 0, fmt.Errorf("cannot read the queue's depth: %w", err)
	}
	if exists.Val() == 0 {
		return 0, errNoStream
	}
	return length.Val(), nil
}

func (q *streams) Close() { _ = q.client.Close() }
