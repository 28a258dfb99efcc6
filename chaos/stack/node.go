package stack

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	ps "github.com/shirou/gopsutil/v4/process"
)

const (
	terminateGrace = 2 * time.Second
	prepareTimeout = 2 * time.Minute
)

// Node is one process of the stack. It keeps its port, data folder and log over restarts.
type Node struct {
	Name    string
	Address string
	Link    *Link // nil unless the run has link faults

	stack    *Stack
	port     int
	dir      string
	program  string
	args     []string
	env      []string
	answers  func(context.Context) error
	patience time.Duration // for its start

	// confine, if set, changes how each of the node's commands is run. What it adds to ExtraFiles is closed for it.
	confine func(*exec.Cmd) error
	// scatters says that its children leave its process group, so that a kill must seek them out.
	scatters bool

	mu      sync.Mutex
	process *process
}

type process struct {
	pid     int
	doomed  atomic.Bool // its exit was ordered
	paused  atomic.Bool
	stopped chan struct{}
	exit    *os.ProcessState // once stopped
}

func (s *Stack) newNode(name, program string) (*Node, error) {
	port, err := s.ports.reserve()
	if err != nil {
		return nil, err
	}
	n := &Node{
		Name: name, Address: net.JoinHostPort(loopback, strconv.Itoa(port)),
		stack: s, port: port, dir: filepath.Join(s.dir, name), program: program, patience: startTimeout,
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.nodes = append(s.nodes, n)
	return n, os.Mkdir(n.dir, 0o700)
}

// Start runs the node, unless it is running, and waits until it answers.
func (n *Node) Start(ctx context.Context) error {
	if err := n.spawn(); err != nil {
		return fmt.Errorf("cannot start %s: %w", n.Name, err)
	}
	err := awaitFor(ctx, n.patience, n.Name+" to answer", n.answers)
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("%w\n%s", err, n.logTail())
	}
	return err
}

func (n *Node) spawn() error {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.process.alive() {
		return nil
	}
	p := &process{stopped: make(chan struct{})}
	err := n.launch(p, familyKilled, n.program, n.args)
	if err == nil {
		n.process = p
	}
	return err
}

// prepare runs a program that fills the node's folder, under the same watch as the node itself.
func (n *Node) prepare(ctx context.Context, program string, args ...string) error {
	p := &process{stopped: make(chan struct{})}
	p.doomed.Store(true)
	if err := n.launch(p, leaderKilled, program, args); err != nil {
		return fmt.Errorf("cannot prepare %s: %w", n.Name, err)
	}
	ctx, cancel := context.WithTimeout(ctx, prepareTimeout)
	defer cancel()
	select {
	case <-p.stopped:
	case <-ctx.Done():
		killLeader(p.pid)
		<-p.stopped
		return fmt.Errorf("cannot prepare %s: %w", n.Name, context.Cause(ctx))
	}
	if !p.exit.Success() {
		return fmt.Errorf("cannot prepare %s: %s ended with %s\n%s", n.Name, program, p.exit, n.logTail())
	}
	return nil
}

func (n *Node) launch(p *process, ifOrphaned fate, program string, args []string) error {
	log, err := os.OpenFile(n.logPath(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	defer log.Close()
	command := exec.Command(program, args...)
	command.Dir, command.Env, command.Stdout, command.Stderr = n.dir, append(os.Environ(), n.env...), log, log
	command.SysProcAttr = childAttributes()
	if n.confine != nil {
		if err := n.confine(command); err != nil {
			return err
		}
	}

	started := make(chan error)
	go func() {
		runtime.LockOSThread() // Linux ties the death signal to the thread that forked
		err := command.Start()
		for _, file := range command.ExtraFiles {
			_ = file.Close()
		}
		if err != nil {
			started <- err
			return
		}
		p.pid = command.Process.Pid
		n.stack.janitor.order(p.pid, ifOrphaned)
		started <- nil
		_ = command.Wait() // the state says more than the error
		n.stack.janitor.order(p.pid, forgotten)
		p.exit = command.ProcessState
		close(p.stopped)
		if !p.doomed.Load() {
			n.stack.options.OnCrash(fmt.Errorf("%s ended by itself (%s)\n%s", n.Name, p.exit, n.logTail()))
		}
	}()
	return <-started
}

func (p *process) alive() bool {
	if p == nil {
		return false
	}
	select {
	case <-p.stopped:
		return false
	default:
		return true
	}
}

// PID is the process's id, or 0 if the node is not running.
func (n *Node) PID() int {
	n.mu.Lock()
	defer n.mu.Unlock()
	if !n.process.alive() {
		return 0
	}
	return n.process.pid
}

// signal goes to the process group, which holds the forks that Redis makes too. It returns nil if nothing is running.
func (n *Node) signal(signal syscall.Signal) *process {
	n.mu.Lock()
	defer n.mu.Unlock()
	if !n.process.alive() {
		return nil
	}
	if signal == syscall.SIGKILL || signal == syscall.SIGTERM {
		n.process.doomed.Store(true)
	}
	if signal == syscall.SIGKILL && n.scatters {
		killFamily(n.process.pid)
	} else {
		_ = syscall.Kill(-n.process.pid, signal) // fails only if it has just ended
	}
	return n.process
}

// Kill sends SIGKILL and waits until the process is gone. It reports whether there was one.
func (n *Node) Kill() bool {
	p := n.signal(syscall.SIGKILL)
	if p != nil {
		<-p.stopped
	}
	return p != nil
}

// Pause sends SIGSTOP, and returns once the system shows the process as stopped.
func (n *Node) Pause(ctx context.Context) error {
	p := n.signal(syscall.SIGSTOP)
	if p == nil {
		return fmt.Errorf("%s was not running", n.Name)
	}
	p.paused.Store(true)
	return Await(ctx, n.Name+" to stop", func(ctx context.Context) error {
		status, err := (&ps.Process{Pid: int32(p.pid)}).StatusWithContext(ctx)
		if err == nil && !slices.Contains(status, ps.Stop) {
			err = fmt.Errorf("it is in the state %v", status)
		}
		return err
	})
}

// Resume sends SIGCONT.
func (n *Node) Resume() {
	if p := n.signal(syscall.SIGCONT); p != nil {
		p.paused.Store(false)
	}
}

// Awake reports whether the node is running and not paused.
func (n *Node) Awake() bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.process.alive() && !n.process.paused.Load()
}

func (n *Node) terminate() {
	if p := n.signal(syscall.SIGTERM); p != nil {
		select {
		case <-p.stopped:
		case <-time.After(terminateGrace):
		}
	}
}

func (n *Node) logPath() string { return filepath.Join(n.stack.options.LogDir, n.Name+".log") }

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
