// Package stack starts, kills and restarts the parts of a service: those of the reference stack, or those that a target
// file names. Each part has nodes, which are processes or containers. None that it starts outlives this program.
package stack

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/platform/docker"
	"seckillctl/internal/platform/wait"
	"seckillctl/internal/service/part"
	"seckillctl/internal/service/secrets"
	"seckillctl/scenarios"
)

const (
	startTimeout = 30 * time.Second
	pollEvery    = 20 * time.Millisecond
)

// Options say which stack to start.
type Options struct {
	Scenario  scenarios.Scenario
	StockKey  string                           // the stock's Redis key, which decides the sale's shard
	Links     bool                             // put a proxy between the service and each of its stores
	LogDir    string                           // "" keeps the logs with the data, which Stop removes
	OnCrash   func(error)                      // called when a node exits unexpectedly
	Say       func(format string, args ...any) // prints a progress message or a warning
	Observers Observers                        // of the calls through the proxies; usually nil

	// These are for the parts of a target file.
	OnExit       func(history.Exit)       // called in place of OnCrash for a part whose program is the user's
	Dir          string                   // the folder of the target file
	Compose      string                   // the path of the Compose file
	StartTimeout time.Duration            // for a part whose program is the user's
	OnSetting    func(name, value string) // is told each setting of the Compose file, since some are secrets
	Printable    func(string) string      // hides the secrets in a log
}

// Stack is a running set of parts.
type Stack struct {
	Parts    map[string]string // program and version, by part
	Emulated bool
	Warning  string // about a part, for the terminal; usually ""

	// These are set only for the reference stack.
	TargetFile string
	// LoadStart is the moment that the sale's opening and closing count from. It is zero if the sale has neither.
	LoadStart    time.Time
	Redis        *Redis
	Queue        *Node
	DB           *Node // nil for SQLite
	Worker       *Node
	Servers      []*Node
	Gateway      *Node    // nil if there is none
	LoseAcks     AckLoser // in the protocol of Queue
	LedgerOutage Outage   // for SQLite, which has no Node

	options     Options
	isReference bool
	members     []*Part
	self        string // this program, which also runs the queue and the server
	dir         string
	janitor     *janitor
	ports       ports
	running     context.Context // ends at Stop
	end         context.CancelFunc

	opening    sync.Once
	openErr    error
	containers *docker.Group // nil until a part needs it
	compose    *compose      // nil unless a part comes from a Compose file

	mu    sync.Mutex
	nodes []*Node
}

// New returns a stack whose parts have not started. Call StartStores next, and Stop at the end.
func New(options Options, parts []part.Spec) (*Stack, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "seckillctl-")
	if err != nil {
		return nil, fmt.Errorf("cannot make a folder for the stack's data: %w", err)
	}
	s := &Stack{options: options, self: self, dir: dir, Parts: map[string]string{}}
	if s.options.LogDir = cmp.Or(options.LogDir, dir); options.Printable == nil {
		s.options.Printable = new(secrets.Set).Printable
	}
	if s.janitor, err = startJanitor(self, dir); err != nil {
		_ = os.Remove(dir)
		return nil, err
	}
	s.running, s.end = context.WithCancel(context.Background())
	for _, spec := range parts {
		s.members = append(s.members, newPart(s, spec))
	}
	return s, nil
}

// Members lists the parts.
func (s *Stack) Members() []*Part { return s.members }

// Member returns the part of that name, or nil.
func (s *Stack) Member(name string) *Part {
	if at := slices.IndexFunc(s.members, func(p *Part) bool { return p.Name == name }); at >= 0 {
		return s.members[at]
	}
	return nil
}

// Stop ends every node that the stack started, and removes their data. The service goes first, and gracefully.
func (s *Stack) Stop() {
	s.StopService()
	s.end()
	for _, node := range s.Nodes() {
		if _, isProcess := node.runner.(*process); isProcess {
			node.Kill()
		} else {
			node.expectExit() // closeGroup removes all of our containers at once, which is quicker
		}
	}
	for _, p := range s.members {
		p.close()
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

// Processes returns the id of each node's process, or 0, by the node's name.
func (s *Stack) Processes() map[string]int {
	ids := map[string]int{}
	for _, node := range s.Nodes() {
		ids[node.Name] = node.PID()
	}
	return ids
}

// Healthy returns an error unless every node answers and Redis is healthy.
func (s *Stack) Healthy(ctx context.Context) error {
	for _, node := range s.Nodes() {
		if err := node.gone(); err != nil {
			return fmt.Errorf("%s %w", node.Name, ErrGone)
		}
	}
	var checks errgroup.Group
	for _, p := range s.members {
		checks.Go(func() error { return p.healthy(ctx) })
	}
	return checks.Wait()
}

// CheckDisk returns an error if the nodes have run out of disk space, which would otherwise look like a bug in the
// server.
func (s *Stack) CheckDisk() error {
	const probeBytes = 1 << 20
	if err := os.WriteFile(filepath.Join(s.dir, "space.probe"), make([]byte, probeBytes), 0o600); err != nil {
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
