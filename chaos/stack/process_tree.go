package stack

import (
	"context"
	"errors"
	"slices"
	"syscall"
	"time"

	ps "github.com/shirou/gopsutil/v4/process"
)

const signalTimeout = 5 * time.Second

// killProcessTree sends SIGKILL to the process group that pid leads, and to the descendants that have left it.
// It returns once they have ended.
func killProcessTree(pid int) {
	if syscall.Kill(-pid, syscall.SIGSTOP) != nil { // stop it first, so that it cannot fork or restart children
		return
	}
	leader := &ps.Process{Pid: int32(pid)}
	awaitStatus(leader, ps.Stop, ps.Zombie)
	tree := descendants(leader)
	for _, member := range tree {
		_ = syscall.Kill(int(member.Pid), syscall.SIGKILL) // fails only if it has just ended
	}
	_ = syscall.Kill(-pid, syscall.SIGKILL)
	for _, member := range tree {
		awaitStatus(member, ps.Zombie)
	}
}

// killLeader kills a group's leader, and gives the rest of the group time to end by itself. The backends of initdb end
// once their input closes, and only then remove their files from /dev/shm.
func killLeader(pid int) {
	_ = syscall.Kill(pid, syscall.SIGKILL) // it may have ended already
	_ = awaitFor(context.Background(), signalTimeout, "a group to end", func(context.Context) error {
		if syscall.Kill(-pid, 0) == nil {
			return errors.New("it is still running")
		}
		return nil
	})
	killProcessTree(pid)
}

func descendants(parent *ps.Process) (all []*ps.Process) {
	pids, _ := ps.Pids() // without the list, the group is still killed
	children := map[int32][]*ps.Process{}
	for _, pid := range pids {
		p := &ps.Process{Pid: pid}
		if parent, err := p.Ppid(); err == nil {
			children[parent] = append(children[parent], p)
		}
	}
	all = children[parent.Pid]
	for i := 0; i < len(all); i++ {
		all = append(all, children[all[i].Pid]...)
	}
	return all
}

// awaitStatus returns once the process is in one of the states, or gone.
func awaitStatus(p *ps.Process, states ...string) {
	_ = awaitFor(context.Background(), signalTimeout, "a signal to arrive", func(context.Context) error {
		if status, err := p.Status(); err == nil && !slices.Contains(states, status[0]) {
			return errors.New("it is still running")
		}
		return nil
	})
}
