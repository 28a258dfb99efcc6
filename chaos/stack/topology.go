package stack

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"seckillctl/internal/service/part"

	"github.com/redis/go-redis/v9"
	"golang.org/x/sync/errgroup"
)

// downAfter is how long a master may be silent before it is replaced. With less, a busy machine causes failovers.
const downAfter = time.Second

const replicasPerMaster = 2

// topology is one way to arrange Redis nodes.
type topology interface {
	// start starts the nodes of the whole part, and tells it where clients connect.
	start(ctx context.Context) error
	// master names the node that clients are sent to, and a number that rises with each failover.
	master(ctx context.Context) (address string, epoch int64, err error)
	// agreed returns an error until every sentinel or cluster node knows the master and its replicas.
	agreed(ctx context.Context, master *Node) error
	// follow configures a stopped node to start as a replica of master, or as the master if node is master.
	follow(node, master *Node) error
}

var topologies = map[part.Topology]func(*Redis) topology{
	part.Standalone:  func(r *Redis) topology { return standalone{r} },
	part.Sentinel:    func(r *Redis) topology { return &sentinelGroup{Redis: r} },
	part.Independent: func(r *Redis) topology { return independent{standalone{r}} },
	part.Cluster:     func(r *Redis) topology { return cluster{r} },
}

// replicated are the settings of a node that has or is a replica. Replicas make a win durable here, so the
// append-only file is written before each reply but never synced: a slow sync would look like a dead master.
var replicated = []string{"appendfsync no", "repl-diskless-sync-delay 0"}

// Master is the master that owns the sale, and a number that rises with each of its failovers.
func (r *Redis) Master(ctx context.Context) (*Node, int64, error) {
	address, epoch, err := r.topology.master(ctx)
	if err != nil {
		return nil, 0, err
	}
	at := slices.IndexFunc(r.Shard, func(node *Node) bool { return node.Address == address })
	if at < 0 {
		return nil, 0, fmt.Errorf("the master %s is not one of the sale's nodes", address)
	}
	return r.Shard[at], epoch, nil
}

// Replicas are the sale's other nodes.
func (r *Redis) Replicas(master *Node) []*Node {
	return slices.DeleteFunc(slices.Clone(r.Shard), func(node *Node) bool { return node == master })
}

// Rejoin starts a node again, as a replica of the current master unless it is the master itself.
func (r *Redis) Rejoin(ctx context.Context, node *Node) error {
	master, _, err := r.Master(ctx)
	if err == nil {
		err = r.topology.follow(node, master)
	}
	if err != nil {
		return err
	}
	if r.part.Start == "" {
		return node.Start(ctx)
	}
	torn := tornFiles(node)
	if err := node.Start(ctx); err != nil {
		return err
	}
	if node == master && tornFiles(node) > torn { // a replica gets a new file with its master's data
		return r.rewriteFile(ctx, node)
	}
	return nil
}

// Healthy returns an error until Redis is ready for another fault: there is one master, every replica is in sync, and
// the sentinels or cluster nodes know that.
func (r *Redis) Healthy(ctx context.Context) error {
	master, _, err := r.Master(ctx)
	if err != nil {
		return err
	}
	if len(r.Shard) == 1 {
		if err := master.ping(ctx); err != nil {
			return fmt.Errorf("%s: %w", master.Name, err)
		}
		return nil
	}
	for _, node := range r.Replicas(master) {
		info, err := r.Client(node).InfoMap(ctx).Result()
		if err != nil {
			return fmt.Errorf("%s: %w", node.Name, err)
		}
		link := info["Replication"]
		if link["master_port"] != fmt.Sprint(master.port) || link["master_link_status"] != "up" {
			return fmt.Errorf("%s does not replicate from %s yet", node.Name, master.Name)
		}
		if isRewriting(info["Persistence"]) {
			return fmt.Errorf("%s has not written its data to disk yet", node.Name)
		}
	}
	// A replica can show as online before it receives commands.
	const waitMillis = 100
	pipe := r.Client(master).Pipeline()
	pipe.Set(ctx, "{"+r.key+"}:seckillctl-ready", 1, time.Minute)
	pipe.Del(ctx, "{"+r.key+"}:seckillctl-ready") // the service must not find it
	confirmed := pipe.Do(ctx, "WAIT", replicasPerMaster, waitMillis)
	if _, err := pipe.Exec(ctx); err != nil {
		return fmt.Errorf("%s: %w", master.Name, err)
	}
	if count, _ := confirmed.Int(); count < replicasPerMaster {
		return fmt.Errorf("%d of %d replicas confirm a write", count, replicasPerMaster)
	}
	return r.topology.agreed(ctx, master)
}

// askAny returns the answer with the highest epoch among the nodes that can answer.
func (r *Redis) askAny(
	nodes []*Node, ask func(*redis.Client) (string, int64, error),
) (address string, epoch int64, err error) {
	err = errors.New("no node that knows the master is running")
	for _, node := range nodes {
		if !node.Awake() {
			continue
		}
		if itsAddress, itsEpoch, itsErr := ask(r.Client(node)); itsErr == nil && (address == "" || itsEpoch > epoch) {
			address, epoch, err = itsAddress, itsEpoch, nil
		} else if address == "" {
			err = itsErr
		}
	}
	return address, epoch, err
}

func addressesOf(nodes []*Node) (addresses []string) {
	for _, node := range nodes {
		addresses = append(addresses, node.Address)
	}
	return addresses
}

func startAll(ctx context.Context, nodes []*Node) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, node := range nodes {
		group.Go(func() error { return node.Start(ctx) })
	}
	return group.Wait()
}

type standalone struct{ *Redis }

func (s standalone) start(ctx context.Context) error {
	// With no replica to confirm a win, only an append-only file that is synced before the reply keeps it.
	if err := s.newDataNodes(1, "appendfsync always"); err != nil {
		return err
	}
	return startAll(ctx, s.data)
}

func (s standalone) master(context.Context) (string, int64, error) { return s.Shard[0].Address, 0, nil }
func (standalone) agreed(context.Context, *Node) error             { return nil }
func (standalone) follow(_, _ *Node) error                         { return nil }
