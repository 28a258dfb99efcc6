package stack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"seckillctl/internal/redisurl"
)

const adminTimeout = 500 * time.Millisecond

// ErrNoRedis is the error for a run that needs a real Redis where none is installed.
var ErrNoRedis = errors.New("this needs a real Redis, and neither redis-server nor valkey-server is on PATH; " +
	"install one with `sudo apt-get install redis-server` or `brew install redis`")

// Redis is the stack's Redis nodes.
type Redis struct {
	Data []*Node // every node that holds data

	stack   *Stack
	program string
	url     string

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
	s.Redis = &Redis{stack: s, program: program, clients: map[*Node]*redis.Client{}}
	if err != nil {
		return s.Redis.startEmulated(ctx)
	}
	if err := s.Redis.startStandalone(ctx); err != nil {
		return err
	}
	info, err := s.Redis.Client(s.Redis.Data[0]).InfoMap(ctx, "server").Result()
	version := cmp.Or(info["Server"]["valkey_version"], info["Server"]["redis_version"])
	s.Parts["redis"] = fmt.Sprintf("%s %s, %s", filepath.Base(program), version, s.options.Scenario.Stack.Redis)
	return err
}

func (r *Redis) startStandalone(ctx context.Context) error {
	// With no replica to confirm a win, only an append-only file written before the reply keeps it.
	node, err := r.newDataNode("redis", "appendfsync always")
	if err != nil {
		return err
	}
	r.url = "redis://" + node.Address
	return node.Start(ctx)
}

func (r *Redis) startEmulated(ctx context.Context) error {
	node, err := r.newNode("miniredis", r.stack.self)
	if err != nil {
		return err
	}
	node.args = []string{ChildCommand, "miniredis", strconv.Itoa(node.port)}
	r.Data, r.url = []*Node{node}, "redis://"+node.Address
	r.stack.Emulated, r.stack.Parts["redis"] = true, "emulated by miniredis "+moduleVersion("github.com/alicebob/miniredis/v2")
	return node.Start(ctx)
}

func (r *Redis) newNode(name, program string) (*Node, error) {
	node, err := r.stack.newNode(name, program)
	if err != nil {
		return nil, err
	}
	node.answers = func(ctx context.Context) error {
		client := newAdminClient(node) // a pool that has seen many refusals waits a second before it dials again
		defer client.Close()
		return client.Ping(ctx).Err()
	}
	return node, nil
}

func (r *Redis) newConfiguredNode(name string, settings ...string) (*Node, error) {
	node, err := r.newNode(name, r.program)
	if err != nil {
		return nil, err
	}
	const file = "redis.conf"
	node.args = []string{"./" + file}
	settings = append([]string{"bind " + loopback, fmt.Sprint("port ", node.port), `logfile ""`}, settings...)
	return node, os.WriteFile(filepath.Join(node.dir, file), []byte(strings.Join(settings, "\n")+"\n"), 0o600)
}

func (r *Redis) newDataNode(name string, settings ...string) (*Node, error) {
	node, err := r.newConfiguredNode(name, append([]string{`save ""`, "appendonly yes", "auto-aof-rewrite-percentage 0"}, settings...)...)
	r.Data = append(r.Data, node)
	return node, err
}

func newAdminClient(node *Node) *redis.Client {
	return redisurl.Node(redis.Options{Addr: node.Address}, adminTimeout, nil)
}

// Client talks to one node directly. The stack closes it.
func (r *Redis) Client(node *Node) *redis.Client {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.clients[node] == nil {
		r.clients[node] = newAdminClient(node)
	}
	return r.clients[node]
}

func (r *Redis) close() {
	for _, client := range r.clients {
		_ = client.Close()
	}
}
