package redisurl

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"
)

// ClusterNode is one line of CLUSTER NODES. CLUSTER SLOTS would leave out the replicas that have failed or are empty.
type ClusterNode struct {
	ID, Address string
	Master      string // its master's id, for a replica
	Failed      bool   // by agreement of the masters, not by one node's suspicion
	Epoch       int64
	slots       []string
}

// ClusterNodes lists the cluster as one member sees it.
func ClusterNodes(ctx context.Context, member *redis.Client) ([]ClusterNode, error) {
	text, err := member.ClusterNodes(ctx).Result()
	var nodes []ClusterNode
	for line := range strings.Lines(text) {
		const firstSlot = 8
		fields := strings.Fields(line)
		if len(fields) < firstSlot {
			continue
		}
		address, _, _ := strings.Cut(fields[1], "@")
		epoch, _ := strconv.ParseInt(fields[6], 10, 64)
		nodes = append(nodes, ClusterNode{
			ID: fields[0], Address: address, Master: strings.Trim(fields[3], "-"),
			Failed: slices.Contains(strings.Split(fields[2], ","), "fail"), Epoch: epoch, slots: fields[firstSlot:],
		})
	}
	return nodes, err
}

// ClusterShard finds the master that owns key, and its replicas.
func ClusterShard(
	ctx context.Context, member *redis.Client, key string,
) (owner ClusterNode, replicas []ClusterNode, err error) {
	slot, err := member.ClusterKeySlot(ctx, key).Result()
	if err != nil {
		return owner, nil, err
	}
	nodes, err := ClusterNodes(ctx, member)
	if err != nil {
		return owner, nil, err
	}
	at := slices.IndexFunc(nodes, func(node ClusterNode) bool { return node.owns(int(slot)) })
	if at < 0 {
		return owner, nil, fmt.Errorf("no master owns slot %d", slot)
	}
	owner = nodes[at]
	return owner, slices.DeleteFunc(nodes, func(node ClusterNode) bool { return node.Master != owner.ID }), nil
}

func (n ClusterNode) owns(slot int) bool {
	return slices.ContainsFunc(n.slots, func(span string) bool {
		from, to, isRange := strings.Cut(span, "-")
		if !isRange {
			to = from
		}
		first, err := strconv.Atoi(from) // fails on a slot in migration, which is listed in brackets
		last, _ := strconv.Atoi(to)
		return err == nil && first <= slot && slot <= last
	})
}
