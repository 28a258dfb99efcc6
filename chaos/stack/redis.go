package stack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"seckillctl/internal/redisurl"
	"seckillctl/scenarios"
)

const adminTimeout = 500 * time.Millisecond

// ErrNoRedis is the error for a run that needs a real Redis where none is installed.
var ErrNoRedis = errors.New("this needs a real Redis, and neither redis-server nor valkey-server is on PATH; " +
	"install one with `sudo apt-get install redis-server` or `brew install redis`")

// Redis is the stack's Redis nodes.
type Redis struct {
	Shard []*Node // the master that owns the sale, and its replicas, in no order

	stack    *Stack
	program  string
	url      string
	topology topology
	data     []*Node // all but the sentinels

	mu      sync.Mutex
	clients map[*Node]*redis.Client
}

// RedisProgram finds the installed Redis.
func RedisProgram() (string, error) {
	for _, name := range []string{"redis-server", "valkey-server"} {
		if path, err := exec.LookPath(name); err == nil {
			return filepath.Abs(path)
		}
	}
	return "", ErrNoRedis
}

func (s *Stack) startRedis(ctx context.Context) error {
	program, err := RedisProgram()
	r := &Redis{stack: s, program: program, clients: map[*Node]*redis.Client{}}
	arrangement := s.options.Scenario.Stack.Redis
	s.Redis, r.topology = r, topologies[arrangement](r)
	if err != nil && NeedsRealRedis(s.options.Scenario) {
		return err
	} else if err != nil {
		return r.startEmulated(ctx)
	}
	if r.url, err = r.topology.start(ctx); err != nil {
		return err
	}
	if err := Await(ctx, "Redis to be whole", r.Healthy); err != nil {
		return err
	}
	info, err := r.Client(r.data[0]).InfoMap(ctx, "server").Result()
	version := cmp.Or(info["Server"]["valkey_version"], info["Server"]["redis_version"])
	s.setPart("redis", fmt.Sprintf("%s %s, %s", filepath.Base(program), version, arrangement))
	return err
}

// NeedsRealRedis reports a scenario that cannot be run on an emulation.
func NeedsRealRedis(scenario scenarios.Scenario) bool {
	return scenario.Stack.Redis != "standalone" || len(scenario.Faults) > 0
}

func (r *Redis) startEmulated(ctx context.Context) error {
	node, err := r.newNode("miniredis", r.stack.self)
	if err != nil {
		return err
	}
	node.args = []string{ChildCommand, "miniredis", strconv.Itoa(node.port)}
	r.data, r.Shard, r.url = []*Node{node}, []*Node{node}, "redis://"+node.Address
	r.stack.Emulated = true
	r.stack.setPart("redis", "emulated by miniredis "+moduleVersion("github.com/alicebob/miniredis/v2"))
	return node.Start(ctx)
}

func (r *Redis) newNode(name, program string) (*Node, error) {
	node, err := r.stack.newNode(name, program)
	if err != nil {
		return nil, err
	}
	node.answers = func(ctx context.Context) error { return r.Client(node).Ping(ctx).Err() }
	return node, nil
}

// configure writes the node's settings anew, over whatever Redis has added to them.
func configure(node *Node, settings ...string) error {
	const file = "redis.conf"
	node.args = []string{"./" + file}
	settings = append([]string{"bind " + loopback, fmt.Sprint("port ", node.port), `logfile ""`}, settings...)
	return os.WriteFile(filepath.Join(node.dir, file), []byte(strings.Join(settings, "\n")+"\n"), 0o600)
}

var dataSettings = []string{`save ""`, "appendonly yes", "auto-aof-rewrite-percentage 0", "notify-keyspace-events Kx"}

func (r *Redis) newDataNode(name string, settings ...string) (*Node, error) {
	node, err := r.newNode(name, r.program)
	if err != nil {
		return nil, err
	}
	r.data = append(r.data, node)
	return node, configure(node, slices.Concat(dataSettings, settings)...)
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
	for _, client := range r.clients {
		_ = client.Close()
	}
}
