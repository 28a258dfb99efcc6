package stack

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"

	"seckillctl/internal/service/part"

	"github.com/redis/go-redis/v9"
)

const (
	sentinelCount = 3
	masterName    = part.MasterName
)

// sentinelGroup is a master, two replicas and three sentinels.
type sentinelGroup struct {
	*Redis
	sentinels []*Node
}

func (g *sentinelGroup) start(ctx context.Context) error {
	if err := g.newDataNodes(1+replicasPerMaster, replicated...); err != nil {
		return err
	}
	for _, replica := range g.data[1:] {
		if err := g.follow(replica, g.data[0]); err != nil {
			return err
		}
	}
	prefix := strings.TrimPrefix(g.part.Name+"-", redisPart+"-")
	for i := range sentinelCount {
		node, err := g.newNode(fmt.Sprintf("%ssentinel-%d", prefix, i+1), "--sentinel")
		if err != nil {
			return err
		}
		g.sentinels = append(g.sentinels, node)
	}
	g.part.listensAt(addressesOf(g.sentinels)...)
	if err := g.part.stack.shareNetwork(ctx, slices.Concat(g.data, g.sentinels)); err != nil {
		return err
	}
	// Start the master, then the replicas, then the sentinels. A replica that finds no master waits a second, and a
	// sentinel would mark a missing node as down.
	for _, nodes := range [][]*Node{g.data[:1], g.data[1:]} {
		if err := startAll(ctx, nodes); err != nil {
			return err
		}
	}
	return g.startSentinels(ctx)
}

func (g *sentinelGroup) startSentinels(ctx context.Context) error {
	id := func(node *Node) string { return fmt.Sprintf("%040d", node.port) }
	for _, node := range g.sentinels {
		settings := []string{
			"sentinel myid " + id(node),
			fmt.Sprintf("sentinel monitor %s %s %d %d", masterName, loopback, g.data[0].port, sentinelCount/2+1),
			fmt.Sprintf("sentinel down-after-milliseconds %s %d", masterName, downAfter.Milliseconds()),
			fmt.Sprintf("sentinel failover-timeout %s %d", masterName, 2*downAfter.Milliseconds()),
		}
		if password := g.part.Password; password != "" {
			settings = append(settings, fmt.Sprintf("sentinel auth-pass %s %q", masterName, password))
		}
		// List the replicas and the other sentinels, so that there is no wait to discover them.
		for _, replica := range g.data[1:] {
			settings = append(settings,
				fmt.Sprintf("sentinel known-replica %s %s %d", masterName, loopback, replica.port))
		}
		for _, peer := range g.sentinels {
			if peer != node {
				settings = append(settings,
					fmt.Sprintf("sentinel known-sentinel %s %s %d %s", masterName, loopback, peer.port, id(peer)))
			}
		}
		if err := configure(node, settings...); err != nil {
			return err
		}
	}
	if err := startAll(ctx, g.sentinels); err != nil {
		return err
	}
	for _, node := range g.sentinels {
		// Shorten Sentinel's timers. By default it takes up to 20 s to demote an old master that resumes, and it stays
		// in TILT mode for 30 s after a stall. It may also take a whole ping period to reach a new master, and would
		// then mark that as down too. But five ping periods must be longer than the second between two INFOs, or no
		// replica qualifies for promotion. Redis before 7 lacks this command, and keeps the defaults.
		_ = g.Client(node).Do(ctx, "SENTINEL", "DEBUG",
			"INFO-PERIOD", 250, "PUBLISH-PERIOD", 250, "TILT-PERIOD", 1000, "PING-PERIOD", 400, "ASK-PERIOD", 100).Err()
	}
	return nil
}

func (g *sentinelGroup) follow(node, master *Node) error {
	if node == master {
		return g.configureWith(node)
	}
	return g.configureWith(node, fmt.Sprintf("replicaof %s %d", loopback, master.port))
}

func (g *sentinelGroup) master(ctx context.Context) (string, int64, error) {
	return g.askAny(g.sentinels, func(sentinel *redis.Client) (string, int64, error) {
		state := redis.NewMapStringStringCmd(ctx, "SENTINEL", "master", masterName)
		address := redis.NewStringSliceCmd(ctx, "SENTINEL", "get-master-addr-by-name", masterName)
		if err := cmp.Or(sentinel.Process(ctx, state), sentinel.Process(ctx, address)); err != nil {
			return "", 0, err
		}
		epoch, err := strconv.ParseInt(state.Val()["config-epoch"], 10, 64)
		return net.JoinHostPort(address.Val()[0], address.Val()[1]), epoch, err
	})
}

func (g *sentinelGroup) agreed(ctx context.Context, master *Node) error {
	port := strconv.Itoa(master.port)
	for _, node := range g.sentinels {
		state := redis.NewMapStringStringCmd(ctx, "SENTINEL", "master", masterName)
		replicas := redis.NewMapStringStringSliceCmd(ctx, "SENTINEL", "replicas", masterName)
		peers := redis.NewMapStringStringSliceCmd(ctx, "SENTINEL", "sentinels", masterName)
		sentinel := g.Client(node)
		err := cmp.Or(sentinel.Process(ctx, state), sentinel.Process(ctx, replicas), sentinel.Process(ctx, peers))
		if err != nil {
			return fmt.Errorf("%s: %w", node.Name, err)
		}
		healthy := 0
		for _, member := range slices.Concat(replicas.Val(), peers.Val()) {
			flags := strings.TrimSuffix(member["flags"], ",master_down") // a peer's vote in the last failover
			if flags == "sentinel" ||
				flags == "slave" && member["master-port"] == port && member["master-link-status"] == "ok" {
				healthy++
			}
		}
		if state.Val()["port"] != port || state.Val()["flags"] != "master" ||
			healthy != replicasPerMaster+sentinelCount-1 {
			return fmt.Errorf("%s does not yet see %s with its replicas and the other sentinels",
				node.Name, master.Name)
		}
	}
	return nil
}
