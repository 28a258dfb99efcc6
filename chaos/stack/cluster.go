package stack

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"

	"seckillctl/internal/platform/redisurl"
)

const (
	clusterMasters = 3
	shardSize      = 1 + replicasPerMaster
	clusterSlots   = 16384
)

// cluster is three masters with two replicas each.
type cluster struct{ *Redis }

func (c cluster) start(ctx context.Context) (string, error) {
	settings := append([]string{
		"cluster-enabled yes", fmt.Sprint("cluster-node-timeout ", downAfter.Milliseconds()),
		"cluster-migration-barrier 99", // no replica moves to another master
	}, replicated...)
	for i := range clusterMasters * shardSize {
		if _, err := c.newDataNode(fmt.Sprintf("redis-%d", i+1), settings...); err != nil {
			return "", err
		}
	}
	if err := c.stack.shareNetwork(ctx, c.data); err != nil {
		return "", err
	}
	if err := startAll(ctx, c.data); err != nil {
		return "", err
	}
	if err := c.form(ctx); err != nil {
		return "", fmt.Errorf("cannot form the cluster: %w", err)
	}
	return "redis+cluster://" + seeds(c.data), nil
}

func (c cluster) form(ctx context.Context) error {
	saleSlot, err := c.Client(c.data[0]).ClusterKeySlot(ctx, c.stack.options.StockKey).Result()
	if err != nil {
		return err
	}
	shards := slices.Collect(slices.Chunk(c.data, shardSize))
	for i, shard := range shards {
		first, last := i*clusterSlots/clusterMasters, (i+1)*clusterSlots/clusterMasters-1
		if err := c.Client(shard[0]).ClusterAddSlotsRange(ctx, first, last).Err(); err != nil {
			return err
		}
		if first <= int(saleSlot) && int(saleSlot) <= last {
			c.Shard = shard
		}
	}
	// Give each node its own epoch. Otherwise Redis raises some to make them distinct, which looks like a failover.
	for i, node := range c.data {
		if err := c.Client(node).Do(ctx, "CLUSTER", "SET-CONFIG-EPOCH", i+1).Err(); err != nil {
			return err
		}
	}
	for i, node := range c.data {
		for _, other := range c.data[:i] {
			if err := c.Client(node).ClusterMeet(ctx, loopback, strconv.Itoa(other.port)).Err(); err != nil {
				return err
			}
		}
	}
	for _, shard := range shards {
		masterID, err := c.Client(shard[0]).ClusterMyID(ctx).Result()
		if err != nil {
			return err
		}
		for _, replica := range shard[1:] {
			err := Await(ctx, replica.Name+" to meet its master", func(ctx context.Context) error {
				return c.Client(replica).ClusterReplicate(ctx, masterID).Err()
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (c cluster) master(ctx context.Context) (string, int64, error) {
	// A node of another shard still answers when all the nodes of the sale's shard are down.
	outsider := slices.IndexFunc(c.data, func(node *Node) bool { return !slices.Contains(c.Shard, node) })
	return c.askAny(append(slices.Clone(c.Shard), c.data[outsider]), func(member *redis.Client) (string, int64, error) {
		owner, _, err := redisurl.ClusterShard(ctx, member, c.stack.options.StockKey)
		return owner.Address, owner.Epoch, err
	})
}

func (c cluster) agreed(ctx context.Context, master *Node) error {
	for _, node := range c.data {
		info, err := c.Client(node).ClusterInfo(ctx).Result()
		if err != nil {
			return fmt.Errorf("%s: %w", node.Name, err)
		}
		owner, replicas, err := redisurl.ClusterShard(ctx, c.Client(node), c.stack.options.StockKey)
		if err != nil {
			return fmt.Errorf("%s: %w", node.Name, err)
		}
		replicas = slices.DeleteFunc(replicas, func(replica redisurl.ClusterNode) bool { return replica.Failed })
		if !strings.Contains(info, "cluster_state:ok") || owner.Address != master.Address ||
			len(replicas) != replicasPerMaster {
			return fmt.Errorf("%s does not yet see a healthy cluster with %s and its replicas", node.Name, master.Name)
		}
	}
	return nil
}

// follow has nothing to do: a node remembers its cluster, and learns of a failover from the others.
func (cluster) follow(_, _ *Node) error { return nil }
