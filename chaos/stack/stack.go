// Package stack starts, kills and restarts the nodes of the reference stack: Redis, the queue, the database, the API
// instances and the worker. Each is a process or a container on a loopback port, and none outlives this program.
package stack

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"seckillctl/internal/platform/docker"
	"seckillctl/internal/platform/wait"
	"seckillctl/scenarios"
)

const (
	startTimeout = 30 * time.Second
	pollEvery    = 20 * time.Millisecond
)

// Options say which stack to start.
type Options struct {
	Scenario scenarios.Scenario
	StockKey string                           // the stock's Redis key, which decides the sale's shard
	Links    bool                             // put a proxy between the server and each of Redis and the queue
	LogDir   string                           // "" keeps the logs with the data, which Stop removes
	OnCrash  func(error)                      // called when a node exits unexpectedly
	Say      func(format string, args ...any) // prints a progress message or a warning
}

// Stack is a running set of nodes.
type Stack struct {
	TargetFile string
	Parts      map[string]string // program and version, by part
	Emulated   bool
	Warning    string // about a part, for the terminal; usually ""
	// LoadStart is the moment that the sale's opening and closing count from. It is zero if the sale has neither.
	LoadStart time.Time

	Redis   *Redis
	Queue   *Node
	DB      *Node // nil for SQLite
	Worker  *Node
	Servers []*Node
	Gateway *Node // nil if there is none

	LoseAcks AckLoser // in the protocol of Queue

	LedgerOutage Outage // for SQLite, which has no Node

	queueAt, ledgerAt Locator

	options Options
	self    string // this program, which also runs the queue and the server
	dir     string
	janitor *janitor
	ports   ports

	opening    sync.Once
	openErr    error
	containers *docker.Group // nil until a part needs it

	mu    sync.Mutex
	nodes []*Node
}

// Start returns once the server is ready for buyers. If it fails, it leaves nothing running.
func Start(ctx context.Context, options Options) (*Stack, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "seckillctl-")
	if err != nil {
		return nil, fmt.Errorf("cannot make a folder for the stack's data: %w", err)
	}
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	s := &Stack{options: options, self: self, dir: dir, Parts: map[string]string{}}
	s.options.OnCrash = func(err error) {
		abort(err)
		options.OnCrash(err)
	}
	if options.LogDir == "" {
		s.options.LogDir = dir
	}
	if s.janitor, err = startJanitor(self, dir); err != nil {
		_ = os.Remove(dir)
		return nil, err
	}

	stores, storesCtx := errgroup.WithContext(ctx)
	stores.Go(func() error { return s.startRedis(storesCtx) })
	stores.Go(func() error { return s.startPart(storesCtx, named(brokers, options.Scenario.Stack.Queue)) })
	stores.Go(func() error { return s.startPart(storesCtx, named(databases, options.Scenario.Stack.DB)) })
	if err = stores.Wait(); err == nil {
		err = s.startServer(ctx)
	}
	if err != nil {
		s.Stop()
		return nil, err
	}
	return s, nil
}

// Stop ends every node and removes their data. The server goes first, and gracefully.
func (s *Stack) Stop() {
	var stopping sync.WaitGroup
	for _, node := range append(slices.Clone(s.Servers), s.Worker) {
		if node != nil {
			stopping.Go(node.terminate)
		}
	}
	stopping.Wait()
	for _, node := range s.Nodes() {
		if _, contained := node.runner.(*container); contained {
			node.expectExit() // closeGroup removes all containers at once, which is quicker
		} else {
			node.Kill()
		}
		if node.Link != nil {
			node.Link.proxy.Stop()
		}
	}
	if s.Redis != nil {
		s.Redis.close()
	}
	s.closeGroup()
	s.janitor.finish()
	s.ports.release()
}

// Nodes lists every node, running or not.
func (s *Stack) Nodes() []*Node {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.nodes)
}

// Healthy returns an error unless every node answers and Redis is healthy.
func (s *Stack) Healthy(ctx context.Context) error {
	for _, node := range append([]*Node{s.Queue, s.DB, s.Worker, s.Gateway}, s.Servers...) {
		if node == nil {
			continue
		}
		if err := node.ping(ctx); err != nil {
			return fmt.Errorf("%s: %w", node.Name, err)
		}
	}
	return s.Redis.Healthy(ctx)
}

// setPart may be called only during Start. After that, callers read Parts without a lock.
func (s *Stack) setPart(part, version string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.Parts[part] = version
}

// startVersioned starts a node that is ready once it tells its version, and records that as the part's.
// The readiness check itself records nothing, because it runs again after each fault.
func (s *Stack) startVersioned(
	ctx context.Context, part string, node *Node, image string, version versionReader,
) error {
	node.ping = func(ctx context.Context) error {
		_, err := version(ctx)
		return err
	}
	if err := node.Start(ctx); err != nil {
		return err
	}
	return Await(ctx, node.Name+" to tell its version", func(ctx context.Context) error {
		name, err := version(ctx)
		if err == nil {
			s.setPart(part, withImage(name, image))
		}
		return err
	})
}

// versionReader asks a node for the name and version of its program.
type versionReader func(context.Context) (string, error)

// CheckDisk returns an error if the nodes have run out of disk space, which would otherwise look like a bug in the
// server.
func (s *Stack) CheckDisk() error {
	const probeBytes = 1 << 20
	if err := os.WriteFile(filepath.Join(s.dir, "space"), make([]byte, probeBytes), 0o600); err != nil {
		return fmt.Errorf("the stack has no disk space for its data: %w; free some space or set TMPDIR", err)
	}
	return nil
}

// Await polls until check passes. It gives up when ctx ends or after startTimeout, with the last reason.
func Await(ctx context.Context, what string, check func(context.Context) error) error {
	return awaitFor(ctx, startTimeout, what, check)
}

func awaitFor(ctx context.Context, timeout time.Duration, what string, check func(context.Context) error) error {
	deadline := time.Now().Add(timeout)
	for {
		attempt, cancel := context.WithTimeout(ctx, time.Second)
		err := check(attempt)
		cancel()
		if err == nil {
			return nil
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("waited %s for %s: %w", timeout, what, err)
		}
		if !wait.Sleep(ctx, pollEvery) {
			return context.Cause(ctx)
		}
	}
}
