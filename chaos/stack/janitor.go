package stack

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"sync"
	"syscall"
	"time"
)

// janitor is a process that cleans up when its input closes, which happens even if this process gets SIGKILL.
// It reads one order a line: the id of a process that leads a group, and its fate.
type janitor struct {
	command *exec.Cmd
	orders  io.WriteCloser
}

func startJanitor(self, dir string) (*janitor, error) {
	command := exec.Command(self, ChildCommand, "janitor", dir)
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	orders, err := command.StdinPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("cannot start the janitor: %w", err)
	}
	return &janitor{command, orders}, nil
}

// fate is what the janitor is to do about a process.
type fate int

const (
	forgotten    fate = iota
	familyKilled      // see killFamily
	leaderKilled      // see killLeader
)

func (j *janitor) order(pid int, f fate) { fmt.Fprintln(j.orders, pid, f) }

func (j *janitor) finish() {
	_ = j.orders.Close()
	_ = j.command.Wait()
}

func runJanitor(dir string) error {
	signal.Ignore(syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	groups := map[int]fate{}
	for orders := bufio.NewScanner(os.Stdin); orders.Scan(); {
		var pid int
		var f fate
		if _, err := fmt.Sscan(orders.Text(), &pid, &f); err == nil && pid > 1 && f != forgotten {
			groups[pid] = f
		} else {
			delete(groups, pid)
		}
	}
	var killing sync.WaitGroup
	for pid, f := range groups {
		if f == leaderKilled {
			killing.Go(func() { killLeader(pid) })
		} else {
			killing.Go(func() { killFamily(pid) })
		}
	}
	killing.Wait()
	if len(groups) > 0 {
		time.Sleep(200 * time.Millisecond) // a dying node may still create a file
	}
	freePostgresMemory(dir)
	removeOrphanedGroup(dir)
	return os.RemoveAll(dir)
}
