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

	stack    *Stack
	port     int
	dir      string
	body     body
	answers  func(context.Context) error
	patience time.Duration // for its start

	outage Outage

	mu   sync.Mutex
	life *life
}

// body is what a node runs as. Its node calls one method at a time, and all but start only while it runs.
type body interface {
	// start returns a function that waits for the end and says how it came. log stays open until then.
	start(ctx context.Context, log *os.File) (wait func() string, err error)
	// kill is SIGKILL, and terminate SIGTERM. Neither need wait.
	kill() error
	terminate() error
	// pause returns once nothing of the body runs.
	pause(context.Context) error
	resume() error
	// pid is 0 if this machine cannot see the process.
	pid() int
}

// life lasts from one start of a node to its end.
type life struct {
	pid    int
	doomed atomic.Bool // its end was ordered
	paused atomic.Bool
	ended  chan struct{}
}

// newNode makes a node that still needs its body.
func (s *Stack) newNode(name string) (*Node, error) {
	port, err := s.ports.reserve()
	if err != nil {
		return nil, err
	}
	n := &Node{
		Name: name, Address: net.JoinHostPort(loopback, strconv.Itoa(port)),
		stack: s, port: port, dir: filepath.Join(s.dir, name), patience: startTimeout,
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
	err := awaitFor(ctx, n.patience, n.Name+" to answer", n.answers)
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("%w\n%s", err, n.logTail())
	}
	return err
}

func (n *Node) spawn(ctx context.Context) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.life.lasts() {
		return nil
	}
	log, err := n.openLog()
	if err != nil {
		return err
	}
	wait, err := n.body.start(ctx, log)
	if err != nil {
		_ = log.Close()
		return err
	}
	l := &life{pid: n.body.pid(), ended: make(chan struct{})}
	n.life = l
	go func() {
		how := wait()
		_ = log.Close()
		close(l.ended)
		if !l.doomed.Load() {
			n.stack.options.OnCrash(fmt.Errorf("%s ended by itself (%s)\n%s", n.Name, how, n.logTail()))
		}
	}()
	return nil
}

func (l *life) lasts() bool {
	if l == nil {
		return false
	}
	select {
	case <-l.ended:
		return false
	default:
		return true
	}
}

// ifRunning acts on a running node, and returns its life. It returns nil if there is none.
func (n *Node) ifRunning(act func(*life) error) (*life, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if !n.life.lasts() {
		return nil, nil
	}
	return n.life, act(n.life)
}

// PID is the process's id, or 0 if the node is not running or this machine cannot see it.
func (n *Node) PID() int {
	n.mu.Lock()
	defer n.mu.Unlock()
	if !n.life.lasts() {
		return 0
	}
	return n.life.pid
}

// Kill sends SIGKILL and waits until the node is gone. It reports whether it ended one.
func (n *Node) Kill() bool { return n.end(body.kill, killTimeout) }

func (n *Node) terminate() { n.end(body.terminate, terminateGrace) }

func (n *Node) end(signal func(body) error, patience time.Duration) bool {
	l, _ := n.ifRunning(func(l *life) error { // whether it ends says more than the error
		l.doomed.Store(true)
		return signal(n.body)
	})
	if l == nil {
		return false
	}
	select {
	case <-l.ended:
		return true
	case <-time.After(patience):
		return false
	}
}

// excuse says that the node is about to be ended by other means.
func (n *Node) excuse() {
	_, _ = n.ifRunning(func(l *life) error {
		l.doomed.Store(true)
		return nil
	})
}

// Pause returns once the node is frozen.
func (n *Node) Pause(ctx context.Context) error {
	l, err := n.ifRunning(func(l *life) error {
		if l.paused.Swap(true) {
			return nil
		}
		return n.body.pause(ctx)
	})
	if l == nil {
		return fmt.Errorf("%s was not running", n.Name)
	}
	return err
}

// Resume undoes Pause.
func (n *Node) Resume() error {
	_, err := n.ifRunning(func(l *life) error {
		if !l.paused.Swap(false) {
			return nil
		}
		return n.body.resume()
	})
	return err
}

// Awake reports whether the node is running and not paused.
func (n *Node) Awake() bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.life.lasts() && !n.life.paused.Load()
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
