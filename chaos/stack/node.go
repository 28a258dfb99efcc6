package stack

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const (
	terminateGrace = 2 * time.Second
	killTimeout    = time.Minute
)

// Node is one process or container of the stack. It keeps its port, data and log over restarts.
type Node struct {
	Name    string
	Address string
	Link    *Link // nil unless the run has link faults

	stack        *Stack
	port         int
	dir          string
	runner       runner
	ping         func(context.Context) error
	startTimeout time.Duration

	outage Outage

	mu      sync.Mutex
	current *execution
}

// runner runs a node as a process or as a container. The node calls one method at a time, and calls the methods other
// than start only while the node is running.
type runner interface {
	// start returns a function that waits for the exit and describes it. log stays open until then.
	start(ctx context.Context, log *os.File) (wait func() string, err error)
	// kill sends SIGKILL, and terminate sends SIGTERM. They do not have to wait for the exit.
	kill() error
	terminate() error
	// pause returns once all the node's processes are frozen.
	pause(context.Context) error
	resume() error
	// pid is 0 if this machine cannot see the process.
	pid() int
}

// execution lasts from one start of a node to its end.
type execution struct {
	pid          int
	exitExpected atomic.Bool // the stack itself is ending it
	paused       atomic.Bool
	ended        chan struct{}
}

// newNode makes a node without a runner. Call runAs or runIn before starting it.
func (s *Stack) newNode(name string) (*Node, error) {
	port, err := s.ports.reserve()
	if err != nil {
		return nil, err
	}
	n := &Node{
		Name: name, Address: net.JoinHostPort(loopback, strconv.Itoa(port)),
		stack: s, port: port, dir: filepath.Join(s.dir, name), startTimeout: startTimeout,
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.nodes = append(s.nodes, n)
	return n, os.Mkdir(n.dir, 0o700)
}

// Start runs the node, unless it is running, and waits until it answers.
func (n *Node) Start(ctx context.Context) error {
	if err := n.spawn(ctx); err != nil {
		return fmt.Errorf("cannot start %s: %w", n.Name, err)
	}
	err := awaitFor(ctx, n.startTimeout, n.Name+" to answer", n.ping)
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("%w\n%s", err, n.logTail())
	}
	return err
}

func (n *Node) spawn(ctx context.Context) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.current.running() {
		return nil
	}
	log, err := n.openLog()
	if err != nil {
		return err
	}
	wait, err := n.runner.start(ctx, log)
	if err != nil {
		_ = log.Close()
		return err
	}
	run := &execution{pid: n.runner.pid(), ended: make(chan struct{})}
	n.current = run
	go func() {
		how := wait()
		_ = log.Close()
		close(run.ended)
		if !run.exitExpected.Load() {
			n.stack.options.OnCrash(fmt.Errorf("%s ended by itself (%s)\n%s", n.Name, how, n.logTail()))
		}
	}()
	return nil
}

func (run *execution) running() bool {
	if run == nil {
		return false
	}
	select {
	case <-run.ended:
		return false
	default:
		return true
	}
}

// ifRunning calls act if the node is running, and returns the current execution. Otherwise it returns nil.
func (n *Node) ifRunning(act func(*execution) error) (*execution, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if !n.current.running() {
		return nil, nil
	}
	return n.current, act(n.current)
}

// PID is the process's id, or 0 if the node is not running or this machine cannot see it.
func (n *Node) PID() int {
	n.mu.Lock()
	defer n.mu.Unlock()
	if !n.current.running() {
		return 0
	}
	return n.current.pid
}

// Kill sends SIGKILL and waits until the node is gone. It reports whether the node was running and has now ended.
func (n *Node) Kill() bool { return n.end(runner.kill, killTimeout) }

func (n *Node) terminate() { n.end(runner.terminate, terminateGrace) }

func (n *Node) end(signal func(runner) error, timeout time.Duration) bool {
	run, _ := n.ifRunning(func(run *execution) error { // the exit is what counts, not this error
		run.exitExpected.Store(true)
		return signal(n.runner)
	})
	if run == nil {
		return false
	}
	select {
	case <-run.ended:
		return true
	case <-time.After(timeout):
		return false
	}
}

// expectExit keeps the node's next exit from being reported as a crash.
func (n *Node) expectExit() {
	_, _ = n.ifRunning(func(run *execution) error {
		run.exitExpected.Store(true)
		return nil
	})
}

// Pause returns once the node is frozen.
func (n *Node) Pause(ctx context.Context) error {
	run, err := n.ifRunning(func(run *execution) error {
		if run.paused.Swap(true) {
			return nil
		}
		return n.runner.pause(ctx)
	})
	if run == nil {
		return fmt.Errorf("%s was not running", n.Name)
	}
	return err
}

// Resume undoes Pause.
func (n *Node) Resume() error {
	_, err := n.ifRunning(func(run *execution) error {
		if !run.paused.Swap(false) {
			return nil
		}
		return n.runner.resume()
	})
	return err
}

// Awake reports whether the node is running and not paused.
func (n *Node) Awake() bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.current.running() && !n.current.paused.Load()
}

func (n *Node) logPath() string { return filepath.Join(n.stack.options.LogDir, n.Name+".log") }

func (n *Node) openLog() (*os.File, error) {
	return os.OpenFile(n.logPath(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
}

func (n *Node) logTail() string {
	const tailBytes, tailLines = 4 << 10, 15
	log, err := os.Open(n.logPath())
	if err != nil {
		return "its log cannot be read: " + err.Error()
	}
	defer log.Close()
	_, _ = log.Seek(-tailBytes, io.SeekEnd) // a shorter log is read from its start
	tail, _ := io.ReadAll(log)
	lines := strings.Split(strings.TrimSpace(string(tail)), "\n")
	return "the end of " + n.logPath() + ":\n  " + strings.Join(lines[max(len(lines)-tailLines, 0):], "\n  ")
}
