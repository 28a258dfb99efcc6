package stack

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"syscall"
	"time"

	ps "github.com/shirou/gopsutil/v4/process"
)

const prepareTimeout = 2 * time.Minute

// process runs a node as a child of this program. Signals go to its process group, so they reach its children too.
type process struct {
	node    *Node
	program string
	args    []string
	env     []string

	// customize, if set, changes each command before it runs. launch closes any files that it adds to ExtraFiles.
	customize func(*exec.Cmd) error
	// childrenLeaveGroup means that a signal to the process group misses the children, so a kill or a pause must find them.
	childrenLeaveGroup bool
	isShell            bool
	prepareTimeout     time.Duration

	leader       int
	frozenGroups []int // the children's own groups, while paused
}

// runAs makes the node a process.
func (n *Node) runAs(program string, args ...string) *process {
	p := &process{node: n, program: program, args: args, prepareTimeout: prepareTimeout}
	n.runner = p
	return p
}

func (p *process) start(_ context.Context, log *os.File) (func() string, error) {
	pid, exit, err := p.launch(log, cleanUpTree, p.program, p.args)
	p.leader = pid
	return func() string { return (<-exit).String() }, err
}

// prepare runs a program that initializes the node's folder. The janitor cleans up after it, as after the node.
func (p *process) prepare(ctx context.Context, program string, args ...string) error {
	log, err := p.node.openLog()
	if err != nil {
		return err
	}
	defer log.Close()
	pid, exit, err := p.launch(log, cleanUpLeader, program, args)
	if err != nil {
		return fmt.Errorf("cannot prepare %s: %w", p.node.Name, err)
	}
	ctx, cancel := context.WithTimeout(ctx, p.prepareTimeout)
	defer cancel()
	select {
	case state := <-exit:
		if !state.Success() {
			return fmt.Errorf("cannot prepare %s: %s ended with %s%s", p.node.Name, program, state, p.node.logEnd())
		}
		return nil
	case <-ctx.Done():
		killLeader(pid)
		<-exit
		return fmt.Errorf("cannot prepare %s: %w", p.node.Name, context.Cause(ctx))
	}
}

func (p *process) launch(
	log *os.File, ifOrphaned cleanup, program string, args []string,
) (pid int, _ <-chan *os.ProcessState, _ error) {
	command := exec.Command(program, args...)
	command.Dir, command.Env, command.Stdout, command.Stderr = p.node.dir, append(os.Environ(), p.env...), log, log
	command.SysProcAttr = childAttributes()
	if p.isShell {
		command.SysProcAttr.Setpgid, command.SysProcAttr.Setsid = false, true
	}
	if p.customize != nil {
		if err := p.customize(command); err != nil {
			return 0, nil, err
		}
	}

	started, exit, janitor := make(chan error), make(chan *os.ProcessState, 1), p.node.stack.janitor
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
		janitor.register(command.Process.Pid, ifOrphaned)
		started <- nil
		_ = command.Wait() // the exit is what counts, not this error
		if p.isShell {     // what it left in the background must not outlive it
			killProcessTree(command.Process.Pid)
		}
		janitor.register(command.Process.Pid, noCleanup)
		exit <- command.ProcessState
	}()
	if err := <-started; err != nil {
		return 0, nil, err
	}
	return command.Process.Pid, exit, nil
}

func (p *process) kill() error {
	if p.childrenLeaveGroup {
		killProcessTree(p.leader)
		p.releaseFrozen()
		return nil
	}
	return syscall.Kill(-p.leader, syscall.SIGKILL)
}

func (p *process) terminate() error { return p.signal(syscall.SIGTERM) }
func (p *process) pid() int         { return p.leader }

func (p *process) resume() error {
	defer p.releaseFrozen()
	return p.signal(syscall.SIGCONT)
}

func (p *process) signal(signal syscall.Signal) error {
	if !p.childrenLeaveGroup {
		return syscall.Kill(-p.leader, signal)
	}
	signalAll(treeOf(p.leader), signal)
	return nil
}

func (p *process) pause(ctx context.Context) error {
	if p.childrenLeaveGroup {
		p.guardFrozen(treeOf(p.leader))
		p.guardFrozen(freezeTree(p.leader))
	} else if err := syscall.Kill(-p.leader, syscall.SIGSTOP); err != nil {
		return err
	}
	return Await(ctx, p.node.Name+" to stop", func(ctx context.Context) error {
		status, err := (&ps.Process{Pid: int32(p.leader)}).StatusWithContext(ctx)
		if err == nil && !slices.Contains(status, ps.Stop) {
			err = fmt.Errorf("it is in the state %v", status)
		}
		return err
	})
}

// guardFrozen tells the janitor of the children's groups. If this program is killed, so is the leader. Its children
// then cannot be found from it, and frozen ones cannot end by themselves.
func (p *process) guardFrozen(tree []*ps.Process) {
	for _, member := range tree {
		if group, err := syscall.Getpgid(int(member.Pid)); err == nil && group != p.leader {
			p.node.stack.janitor.register(group, cleanUpTree)
			p.frozenGroups = append(p.frozenGroups, group)
		}
	}
}

func (p *process) releaseFrozen() {
	for _, group := range p.frozenGroups {
		p.node.stack.janitor.register(group, noCleanup)
	}
	p.frozenGroups = nil
}
