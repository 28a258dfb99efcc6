package stack

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"seckillctl/internal/platform/wait"
	"seckillctl/internal/service/proxy"
)

const (
	terminateGrace = 2 * time.Second
	killTimeout    = time.Minute
	restartPause   = 200 * time.Millisecond
	// mostFailedStarts ends the wait for a node that is restarted, and exits again each time before it is ready.
	mostFailedStarts = 10
)

// ErrGone says that a node has ended by itself, and that nothing will start it again.
var ErrGone = errors.New("has ended by itself")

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
	logSaved     int64  // how much of the log SaveLogs has stored
	advice       string // for a node that does not start
	// onExit is told when the node ends by itself, and reports whether to start it again.
	onExit func(how string) (restart bool)

	outage Outage

	mu      sync.Mutex
	current *execution
	wanted  bool  // it has been started, and not ended since
	exits   int   // by itself, since it was last told to start
	failure error // why it is gone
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
	logFrom      int64 // the size of the log at its start
	began        time.Time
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
	n.onExit = func(how string) bool {
		s.options.OnCrash(n.endedError(how))
		return false
	}
	if s.options.Links {
		n.Link = proxy.NewLink()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if slices.ContainsFunc(s.nodes, func(other *Node) bool { return other.Name == name }) {
		return nil, fmt.Errorf("two parts have a node called %s; rename one of the parts", name)
	}
	s.nodes = append(s.nodes, n)
	return n, os.Mkdir(n.dir, 0o700)
}

// Start runs the node, unless it is running, and waits until it answers.
func (n *Node) Start(ctx context.Context) error {
	n.mu.Lock()
	n.wanted, n.exits, n.failure = true, 0, nil
	n.mu.Unlock()
	if err := n.spawn(ctx); err != nil {
		return fmt.Errorf("cannot start %s: %w", n.Name, err)
	}
	waiting, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	err := awaitFor(waiting, n.startTimeout, n.Name+" to be ready", func(ctx context.Context) error {
		if err := n.cannotStart(); err != nil {
			giveUp(err)
			return err
		}
		return n.ping(ctx)
	})
	if err != nil && waiting.Err() == nil {
		return fmt.Errorf("%w%s%s", err, n.advice, n.logEnd())
	}
	return err
}

func (n *Node) spawn(ctx context.Context) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.runner == nil || !n.wanted || n.current.running() {
		return nil
	}
	log, err := n.openLog()
	if err != nil {
		return err
	}
	logFrom, _ := log.Seek(0, io.SeekEnd) // it is a regular file
	wait, err := n.runner.start(ctx, log)
	if err != nil {
		_ = log.Close()
		return err
	}
	run := &execution{pid: n.runner.pid(), logFrom: logFrom, began: time.Now(), ended: make(chan struct{})}
	n.current = run
	go func() {
		how := wait()
		_ = log.Close()
		if run.exitExpected.Load() {
			close(run.ended)
		} else {
			n.supervise(run, how)
		}
	}()
	return nil
}

// supervise deals with an exit that the stack did not cause.
func (n *Node) supervise(run *execution, how string) {
	restart := n.onExit(how)
	n.mu.Lock()
	if n.exits++; !restart {
		n.failure = n.endedError(how)
	}
	n.mu.Unlock()
	close(run.ended)
	if restart && wait.Sleep(n.stack.running, restartPause) {
		if err := n.spawn(n.stack.running); err != nil && n.stack.running.Err() == nil {
			n.stack.options.OnCrash(fmt.Errorf("cannot start %s again: %w", n.Name, err))
		}
	}
}

func (n *Node) endedError(how string) error {
	return fmt.Errorf("%s ended by itself (%s)%s", n.Name, how, n.logEnd())
}

// gone returns why the node is not running, if it ended by itself for good.
func (n *Node) gone() error {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.failure
}

func (n *Node) cannotStart() error {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.exits >= mostFailedStarts {
		return fmt.Errorf("%s exited %d times before it was ready; fix what its log shows, or start it later with after%s",
			n.Name, n.exits, n.logEnd())
	}
	return n.failure
}

// execution returns the present one, or nil if the node is not running.
func (n *Node) execution() *execution {
	run, _ := n.ifRunning(func(*execution) error { return nil })
	return run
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
	if run := n.execution(); run != nil {
		return run.pid
	}
	return 0
}
