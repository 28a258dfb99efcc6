package stack

import (
	"context"
	"crypto/rand"

	"github.com/redis/go-redis/v9"

	"seckillctl/internal/platform/redisurl"
)

// startStreams gives the queue a Redis of its own, which the faults on the sale's Redis leave alone.
func (s *Stack) startStreams(ctx context.Context, image string) error {
	node, err := s.newRedisNode("redis-streams", image)
	if err != nil {
		return err
	}
	password := rand.Text()
	if err := configure(node, `save ""`, "appendonly yes", "appendfsync always", "requirepass "+password); err != nil {
		return err
	}
	node.ping = func(ctx context.Context) error {
		client := redisurl.Node(redis.Options{Addr: node.Address, Password: password}, adminTimeout, nil)
		defer client.Close()
		return client.Ping(ctx).Err()
	}
	s.Queue, s.LoseAcks = node, dropChunksWith("\r\nxack\r\n")
	s.queueAt = func(address string) string { return "redis://:" + password + "@" + address }
	if err := node.Start(ctx); err != nil {
		return err
	}
	client := redisurl.Node(redis.Options{Addr: node.Address, Password: password}, startTimeout, nil)
	defer client.Close()
	version, err := redisVersion(ctx, client)
	s.setPart("queue", withImage("Redis Streams ("+version+")", image))
	return err
}
