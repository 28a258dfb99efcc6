package stack

import (
	"context"

	"github.com/redis/go-redis/v9"

	"seckillctl/internal/platform/redisurl"
)

// startStreams gives the queue a Redis of its own, which the faults on the sale's Redis leave alone.
func (p *Part) startStreams(ctx context.Context, image string) error {
	node, err := p.newNode("redis-streams")
	if err == nil {
		err = node.runRedis(image)
	}
	if err == nil {
		err = configure(node, `save ""`, "appendonly yes", "appendfsync always", "requirepass "+p.Password)
	}
	if err != nil {
		return err
	}
	return p.startVersioned(ctx, node, image, func(ctx context.Context) (string, error) {
		client := redisurl.Node(redis.Options{Addr: node.Address, Password: p.Password}, adminTimeout, nil)
		defer client.Close()
		if err := client.Ping(ctx).Err(); err != nil { // INFO answers while the data is still being loaded
			return "", err
		}
		version, err := redisVersion(ctx, client)
		return "Redis Streams (" + version + ")", err
	})
}
