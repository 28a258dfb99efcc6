package stack

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"seckillctl/internal/platform/redisurl"
	"seckillctl/internal/service/part"
	"seckillctl/scenarios"
)

const adminTimeout = 500 * time.Millisecond

// Redis is one shard of a Redis part: a master and its replicas. Only a Cluster has several.
type Redis struct {
	Shard []*Node // in no order

	*redisNodes
	topology topology
	key      string // one that the shard owns
}

// redisNodes is what the shards of a part share.
type redisNodes struct {
	part  *Part
	image string  // "" for processes
	data  []*Node // all but the sentinels

	mu       sync.Mutex
	clients  map[*Node]*redis.Client
	settings map[*Node][]string
}

func (p *Part) newRedis(image string) *Redis {
	r := &Redis{key: "seckillctl", redisNodes: &redisNodes{
		part: p, image: image, clients: map[*Node]*redis.Client{}, settings: map[*Node][]string{},
	}}
	r.topology, p.shards = topologies[cmp.Or(p.Start, part.Standalone)](r), []*Redis{r}
	return r
}

// newLoneRedis is for a node that the stack does not configure.
func (p *Part) newLoneRedis() *Redis {
	r := p.newRedis("")
	r.data, r.Shard = p.nodes, p.nodes
	return r
}

func (p *Part) startRedis(ctx context.Context, image string) (err error) {
	r := p.newRedis(image)
	if err := r.topology.start(ctx); err != nil {
		return err
	}
	for _, shard := range p.shards {
		if err := Await(ctx, p.Name+" to be healthy", shard.Healthy); err != nil {
			return err
		}
	}
	version, err := redisVersion(ctx, r.Client(r.data[0]))
	p.setVersion(withImage(version+", "+string(p.Start), image))
	return err
}

// NeedsRealRedis reports whether the scenario cannot run on an emulated Redis.
func NeedsRealRedis(scenario scenarios.Scenario) bool {
	return scenario.Stack.Redis != "standalone" || len(scenario.Faults) > 0 || scenario.Stack.Runtime == "docker"
}

// emulateRedis stands in for a Redis that is missing, where that is good enough. Otherwise it returns missing.
func (p *Part) emulateRedis(ctx context.Context, missing error) error {
	s := p.stack
	unavailable, triedDocker := errors.AsType[unavailableError](missing)
	if !s.isReference || NeedsRealRedis(s.options.Scenario) || !triedDocker && !errors.Is(missing, ErrNoRedis) {
		return missing
	}
	if unavailable.pullFailed { // the run goes on, so the daemon's own error would only be noise
		s.options.Say("Docker cannot get the image for Redis, so an emulated Redis is used. " +
			"To see why, add --runtime docker.")
	}
	node, err := p.newNode("miniredis")
	if err != nil {
		return err
	}
	node.runAs(s.self, ChildCommand, "miniredis", strconv.Itoa(node.port))
	node.ping, s.Emulated = p.newLoneRedis().pinger(node), true
	p.setVersion("emulated by miniredis " + moduleVersion("github.com/alicebob/miniredis/v2"))
	return node.Start(ctx)
}

func (r *Redis) newNode(name string, flags ...string) (*Node, error) {
	node, err := r.part.newNamedNode(name)
	if err != nil {
		return nil, err
	}
	node.ping = r.pinger(node)
	return node, node.runRedis(r.image, flags...)
}

func (r *Redis) pinger(node *Node) func(context.Context) error {
	return func(ctx context.Context) error { return r.Client(node).Ping(ctx).Err() }
}

var dataSettings = []string{`save ""`, "appendonly yes", "auto-aof-rewrite-percentage 0", "notify-keyspace-events Kx"}

func (r *Redis) newDataNodes(count int, settings ...string) error {
	if password := r.part.Password; password != "" {
		settings = append(slices.Clone(settings), fmt.Sprintf("requirepass %q", password), fmt.Sprintf("masterauth %q", password))
	}
	for i := range count {
		name := r.part.Name
		if count > 1 {
			name += fmt.Sprint("-", i+1)
		}
		node, err := r.newNode(name)
		if err != nil {
			return err
		}
		r.data = append(r.data, node)
		if err := r.addSettings(node, slices.Concat(dataSettings, settings)...); err != nil {
			return err
		}
	}
	r.Shard = r.data
	return nil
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
		options := redis.Options{Addr: node.Address}
		if slices.Contains(r.data, node) { // a sentinel has no password
			options.Username, options.Password = r.part.User, r.part.Password
		}
		r.clients[node] = redisurl.Node(options, adminTimeout, nil)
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
