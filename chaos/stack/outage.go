package stack

import (
	"context"
	"fmt"
	"sync"
)

// Heal ends one fault.
type Heal func(context.Context) error

// Outage keeps one part out of service until the last of the faults on it has ended. Its zero value is ready for use.
type Outage struct {
	mu       sync.Mutex // held while the part stops or returns, so that a new fault waits for that
	faults   int
	inEffect bool
	restore  Heal
}

// Begin adds a fault. The Heal that it returns must be called once, even after an error. stop is told whether the part
// is out of service already. If stop returns a restore function, that replaces any earlier one.
func (o *Outage) Begin(stop func(already bool) (restore Heal, err error)) (Heal, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	restore, err := stop(o.inEffect)
	if restore != nil {
		o.restore = restore
	}
	o.faults, o.inEffect = o.faults+1, o.inEffect || err == nil
	return o.end, err
}

func (o *Outage) end(ctx context.Context) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.faults--; o.faults > 0 {
		return nil
	}
	restore := o.restore
	if o.restore, o.inEffect = nil, false; restore == nil {
		return nil
	}
	return restore(ctx)
}

// KillUntilHealed is Kill as a fault. restart runs when no fault is left on the node, not even a pause: a node that
// started only to be frozen again would serve in between.
func (n *Node) KillUntilHealed(restart Heal) (Heal, error) {
	return n.outage.Begin(func(already bool) (Heal, error) {
		if !n.Kill() && !already {
			return restart, fmt.Errorf("%s was not running", n.Name)
		}
		return restart, nil
	})
}

// PauseUntilHealed is Pause as a fault. A node that another fault has killed or frozen stays so until both have ended.
func (n *Node) PauseUntilHealed(ctx context.Context) (Heal, error) {
	return n.outage.Begin(func(already bool) (Heal, error) {
		if already {
			return nil, nil
		}
		return func(context.Context) error { return n.Resume() }, n.Pause(ctx)
	})
}
