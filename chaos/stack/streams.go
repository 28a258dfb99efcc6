package stack

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"path/filepath"

	"github.com/redis/go-redis/v9"

	"seckillctl/internal/redisurl"
)

func redisInstalled() error {
	_, err := RedisProgram()
	return err
}

// startStreams gives the queue a Redis of its own, which the faults on the sale's Redis leave alone.
func (s *Stack) startStreams(ctx context.Context) error {
	program, err := RedisProgram()
	if err != nil {
		return err
	}
	node, err := s.newNode("redis-streams", program)
	if err != nil {
		return err
	}
	password := rand.Text()
	if err := configure(node, `save ""`, "appendonly yes", "appendfsync always", "requirepass "+password); err != nil {
		return err
	}
	node.answers = func(ctx context.Context) error {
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
	info, err := client.InfoMap(ctx, "server").Result()
	version := cmp.Or(info["Server"]["valkey_version"], info["Server"]["redis_version"])
	s.setPart("queue", fmt.Sprintf("Redis Streams (%s %s)", filepath.Base(program), version))
	return err
}
