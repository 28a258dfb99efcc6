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

func (c cluster) start(ctx context.Context) error {
	settings := append([]string{
		"cluster-enabled yes", fmt.Sprint("cluster-node-timeout ", downAfter.Milliseconds()),
		"cluster-migration-barrier 99", // no replica moves to another master
	}, replicated...)
	if err := c.newDataNodes(clusterMasters*shardSize, settings...); err != nil {
		return err
	}
	c.part.listensAt(addressesOf(c.data)...)
	if err := c.part.stack.shareNetwork(ctx, c.data); err != nil {
		return err
	}
	if err := startAll(ctx, c.data); err != nil {
		return err
	}
	if err := c.form(ctx); err != nil {
		return fmt.Errorf("cannot form the cluster: %w", err)
	}
	return nil
}

// shardKeys has a key of each shard. Their slots are 3300, 7365 and 15495.
var shardKeys = [clusterMasters]string{"b", "c", "a"}

func slotsOf(shard int) (first, last int) {
	return shard * clusterSlots / clusterMasters, (shard+1)*clusterSlots/clusterMasters - 1
}

// owning returns the shard that owns a key.
func (p *Part) owning(ctx context.Context, key string) (*Redis, error) {
	at := slices.IndexFunc(p.nodes, (*Node).Awake)
	slot, err := p.shards[0].Client(p.nodes[max(at, 0)]).ClusterKeySlot(ctx, key).Result()
	for i, shard := range p.shards {
		if _, last := slotsOf(i); err == nil && int(slot) <= last {
			return shard, nil
		}
	}
	return nil, fmt.Errorf("cannot find the shard of the sale: %w", err)
}

func (c cluster) form(ctx context.Context) error {
	c.part.shards = nil
	shards := slices.Collect(slices.Chunk(c.data, shardSize))
	for i, shard := range shards {
		own := &Redis{Shard: shard, redisNodes: c.redisNodes, key: shardKeys[i]}
		own.topology, c.part.shards = cluster{own}, append(c.part.shards, own)
		first, last := slotsOf(i)
		if err := c.Client(shard[0]).ClusterAddSlotsRange(ctx, first, last).Err(); err != nil {
			return err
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
		owner, _, err := redisurl.ClusterShard(ctx, member, c.key)
		return owner.Address, owner.Epoch, err
	})
}

func (c cluster) agreed(ctx context.Context, master *Node) error {
	for _, node := range c.data {
		info, err := c.Client(node).ClusterInfo(ctx).Result()
		if err != nil {
			return fmt.Errorf("%s: %w", node.Name, err)
		}
		owner, replicas, err := redisurl.ClusterShard(ctx, c.Client(node), c.key)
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
