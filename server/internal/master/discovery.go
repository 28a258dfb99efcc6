package master

import (
	"context"

	"github.com/redis/go-redis/v9"

	"seckillctl/internal/platform/redisurl"
)

// discovery asks the sentinels or the cluster's nodes who the master is. It uses one node until that fails.
type discovery struct {
	nodes   []*redis.Client
	current int
	read    func(context.Context, *redis.Client) (shard, error)
}

func newDiscovery(
	addresses []string, options redis.Options, read func(context.Context, *redis.Client) (shard, error),
) *discovery {
	a := &discovery{read: read}
	for _, options.Addr = range addresses {
		a.nodes = append(a.nodes, redisurl.Node(options, refreshTimeout, nil))
	}
	return a
}

func (a *discovery) ask(ctx context.Context) (found shard, err error) {
	for range a.nodes {
		if found, err = a.read(ctx, a.nodes[a.current]); err == nil {
			break
		}
		a.current = (a.current + 1) % len(a.nodes)
	}
	return found, err
}

func (a *discovery) close() {
	for _, node := range a.nodes {
		_ = node.Close()
	}
}
