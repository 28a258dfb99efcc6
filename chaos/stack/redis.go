package stack

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"seckillctl/internal/platform/redisurl"
	"seckillctl/scenarios"
)

const adminTimeout = 500 * time.Millisecond

// Redis is the stack's Redis nodes.
type Redis struct {
	Shard []*Node // the master that owns the sale, and its replicas, in no order

	stack    *Stack
	image    string // "" for processes
	url      string
	topology topology
	data     []*Node // all but the sentinels

	mu       sync.Mutex
	clients  map[*Node]*redis.Client
	settings map[*Node][]string
}

func (s *Stack) startRedis(ctx context.Context) (err error) {
	r := &Redis{stack: s, clients: map[*Node]*redis.Client{}, settings: map[*Node][]string{}}
	topologyName := s.options.Scenario.Stack.Redis
	s.Redis, r.topology = r, topologies[topologyName](r)
	if r.image, err = s.imageFor(ctx, redisSoftware); err != nil {
		unavailable, triedDocker := errors.AsType[unavailableError](err)
		if NeedsRealRedis(s.options.Scenario) || !triedDocker && !errors.Is(err, ErrNoRedis) {
			return err
		}
		if unavailable.pullFailed { // the run goes on, so the daemon's own error would only be noise
			s.options.Say("Docker cannot get the image for Redis, so an emulated Redis is used. " +
				"To see why, add --runtime docker.")
		}
		return r.startEmulated(ctx)
	}
	if r.url, err = r.topology.start(ctx); err != nil {
		return err
	}
	if err := Await(ctx, "Redis to be healthy", r.Healthy); err != nil {
		return err
	}
	version, err := redisVersion(ctx, r.Client(r.data[0]))
	s.setPart("redis", withImage(version+", "+topologyName, r.image))
	return err
}

// NeedsRealRedis reports whether the scenario cannot run on an emulated Redis.
func NeedsRealRedis(scenario scenarios.Scenario) bool {
	return scenario.Stack.Redis != "standalone" || len(scenario.Faults) > 0 || scenario.Stack.Runtime == "docker"
}

func (r *Redis) startEmulated(ctx context.Context) error {
	node, err := r.stack.newNode("miniredis")
	if err != nil {
		return err
	}
	node.runAs(r.stack.self, ChildCommand, "miniredis", strconv.Itoa(node.port))
	r.data, r.Shard, r.url, node.ping = []*Node{node}, []*Node{node}, "redis://"+node.Address, r.pinger(node)
	r.stack.Emulated = true
	r.stack.setPart("redis", "emulated by miniredis "+moduleVersion("github.com/alicebob/miniredis/v2"))
	return node.Start(ctx)
}

func (r *Redis) newNode(name string, flags ...string) (*Node, error) {
	node, err := r.stack.newRedisNode(name, r.image, flags...)
	if err != nil {
		return nil, err
	}
	node.ping = r.pinger(node)
	return node, nil
}

func (r *Redis) pinger(node *Node) func(context.Context) error {
	return func(ctx context.Context) error { return r.Client(node).Ping(ctx).Err() }
}

var dataSettings = []string{`save ""`, "appendonly yes", "auto-aof-rewrite-percentage 0", "notify-keyspace-events Kx"}

func (r *Redis) newDataNode(name string, settings ...string) (*Node, error) {
	node, err := r.newNode(name)
	if err != nil {
		return nil, err
	}
	r.data = append(r.data, node)
	return node, r.addSettings(node, slices.Concat(dataSettings, settings)...)
}

// addSettings takes effect at the node's next start. Of two settings with one name, Redis takes the later.
func (r *Redis) addSettings(node *Node, settings ...string) error {
	r.mu.Lock()
	r.settings[node] = append(r.settings[node], settings...)
	r.mu.Unlock()
	return r.configureWith(node)
}

// configureWith writes the node's configuration with extra settings, which last until it is next written.
func (r *Redis) configureWith(node *Node, temporary ...string) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return configure(node, slices.Concat(r.settings[node], temporary)...)
}

// Wipe makes a node that is not running start with no data, by naming files that it has never written.
func (r *Redis) Wipe(node *Node) error {
	fresh := rand.Text()
	return r.addSettings(node, "appendfilename "+fresh+".aof", "dbfilename "+fresh+".rdb")
}

// Client talks to one node directly. The stack closes it.
func (r *Redis) Client(node *Node) *redis.Client {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.clients[node] == nil {
		r.clients[node] = redisurl.Node(redis.Options{Addr: node.Address}, adminTimeout, nil)
	}
	return r.clients[node]
}

func (r *Redis) close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, client := range r.clients {
		_ = client.Close()
	}
}
