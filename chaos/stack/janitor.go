package stack

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"syscall"
	"time"
)

// janitor is a process that cleans up when its input closes, which happens even if this process gets SIGKILL.
// It reads one number a line: a node to kill with all its processes or, if negative, one to forget.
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

func (j *janitor) watch(pid int)  { fmt.Fprintln(j.orders, pid) }
func (j *janitor) forget(pid int) { fmt.Fprintln(j.orders, -pid) }

func (j *janitor) finish() {
	_ = j.orders.Close()
	_ = j.command.Wait()
}

func runJanitor(dir string) error {
	signal.Ignore(syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	groups := map[int]bool{}
	for orders := bufio.NewScanner(os.Stdin); orders.Scan(); {
		if pid, _ := strconv.Atoi(orders.Text()); pid > 1 {
			groups[pid] = true
		} else {
			delete(groups, -pid)
		}
	}
	for pid := range groups {
		killFamily(pid)
	}
	if len(groups) > 0 {
		time.Sleep(200 * time.Millisecond) // a dying node may still create a file
	}
	freePostgresMemory(dir)
	return os.RemoveAll(dir)
}
