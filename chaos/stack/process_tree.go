package stack

import (
	"context"
	"errors"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	ps "github.com/shirou/gopsutil/v4/process"
)

const signalTimeout = 5 * time.Second

// killProcessTree sends SIGKILL to the processes of freezeTree, and returns once they have ended.
func killProcessTree(leader int) {
	tree := freezeTree(leader)
	signalAll(tree, syscall.SIGKILL)
	_ = syscall.Kill(-leader, syscall.SIGKILL) // the whole group may have ended
	for _, member := range tree {
		awaitStatus(member, ps.Zombie)
	}
}

// freezeTree stops the leader's process group and its tree, so that none of them can start another process.
func freezeTree(leader int) (tree []*ps.Process) {
	if syscall.Kill(-leader, syscall.SIGSTOP) == nil {
		awaitStatus(&ps.Process{Pid: int32(leader)}, ps.Stop, ps.Zombie)
	}
	for known := -1; len(tree) > known; {
		known = len(tree)
		for _, p := range treeOf(leader) { // a list lacks those whose parent has ended since the last one
			if !slices.ContainsFunc(tree, func(member *ps.Process) bool { return member.Pid == p.Pid }) {
				tree = append(tree, p)
			}
		}
		signalAll(tree, syscall.SIGSTOP)
		for _, member := range tree {
			awaitStatus(member, ps.Stop, ps.Zombie)
		}
	}
	return tree
}

func signalAll(processes []*ps.Process, signal syscall.Signal) {
	for _, p := range processes {
		_ = syscall.Kill(int(p.Pid), signal) // fails only if it has just ended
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

// treeOf lists the processes of the group and of the session that leader leads or led, and their descendants.
// A session outlasts its leader, and keeps a program such as timeout, which makes a group of its own.
func treeOf(leader int) (tree []*ps.Process) {
	pids, _ := ps.Pids() // without the list, the group is still signalled
	children := map[int32][]*ps.Process{}
	for _, pid := range pids {
		p := &ps.Process{Pid: pid}
		session, _ := unix.Getsid(int(pid)) // one that has ended is in none
		if group, _ := syscall.Getpgid(int(pid)); group == leader || session == leader {
			tree = append(tree, p)
		} else if parent, err := p.Ppid(); err == nil {
			children[parent] = append(children[parent], p)
		}
	}
	for i := 0; i < len(tree); i++ {
		tree = append(tree, children[tree[i].Pid]...)
	}
	return tree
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
