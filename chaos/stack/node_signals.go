package stack

import (
	"context"
	"fmt"
	"time"
)

// Kill sends SIGKILL and waits until the node is gone. It reports whether the node was running and has now ended.
func (n *Node) Kill() bool { return n.end(runner.kill, killTimeout) }

func (n *Node) terminate() { n.end(runner.terminate, terminateGrace) }

func (n *Node) end(signal func(runner) error, timeout time.Duration) bool {
	n.expectExit()
	run, _ := n.ifRunning(func(*execution) error { return signal(n.runner) }) // the exit is what counts, not this error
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

// expectExit keeps the node's next exit from being reported as a crash, and keeps the node from being restarted.
func (n *Node) expectExit() {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.wanted = false; n.current != nil {
		n.current.exitExpected.Store(true)
	}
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
	run := n.execution()
	return run != nil && !run.paused.Load()
}
