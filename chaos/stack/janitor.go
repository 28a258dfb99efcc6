package stack

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"sync"
	"syscall"
	"time"
)

// janitor is a process that cleans up when its input closes, which happens even if this process gets SIGKILL. Each
// input line holds the id of a process group's leader, and the cleanup for that group.
type janitor struct {
	command *exec.Cmd
	input   io.WriteCloser
}

func startJanitor(self, dir string) (*janitor, error) {
	command := exec.Command(self, ChildCommand, "janitor", dir)
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	input, err := command.StdinPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("cannot start the janitor: %w", err)
	}
	return &janitor{command, input}, nil
}

// cleanup is what the janitor is to do about a process.
type cleanup int

const (
	noCleanup     cleanup = iota
	cleanUpTree           // see killProcessTree
	cleanUpLeader         // see killLeader
)

func (j *janitor) register(pid int, f cleanup) { fmt.Fprintln(j.input, pid, f) }

// Guard ends a process group if this program is killed before release is called.
func (s *Stack) Guard(leader int) (release func()) {
	s.janitor.register(leader, cleanUpTree)
	return func() { s.janitor.register(leader, noCleanup) }
}

func (j *janitor) finish() {
	_ = j.input.Close()
	_ = j.command.Wait()
}

func runJanitor(dir string) error {
	signal.Ignore(syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	groups := map[int]cleanup{}
	for input := bufio.NewScanner(os.Stdin); input.Scan(); {
		var pid int
		var f cleanup
		if _, err := fmt.Sscan(input.Text(), &pid, &f); err == nil && pid > 1 && f != noCleanup {
			groups[pid] = f
		} else {
			delete(groups, pid)
		}
	}
	var killing sync.WaitGroup
	for pid, f := range groups {
		if f == cleanUpLeader {
			killing.Go(func() { killLeader(pid) })
		} else {
			killing.Go(func() { killProcessTree(pid) })
		}
	}
	killing.Wait()
	if len(groups) > 0 {
		time.Sleep(200 * time.Millisecond) // a dying node may still create a file
	}
	entries, _ := os.ReadDir(dir) // RemoveAll reports a folder that cannot be read
	for _, entry := range entries {
		freePostgresMemory(filepath.Join(dir, entry.Name()))
	}
	restoreBorrowed(dir)
	removeOrphanedGroup(dir)
	return os.RemoveAll(dir)
}
