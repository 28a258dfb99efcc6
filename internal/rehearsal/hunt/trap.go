package hunt

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"seckillctl/internal/judge/finding"
	"seckillctl/internal/platform/wait"
)

const (
	// inFlight lets what the caller has already sent arrive before a crash: an answer to the buyer, or a call that has
	// no reply.
	inFlight = 25 * time.Millisecond
	// A hold ends when the rival is done. It also ends when the rival waits, since it may be waiting for a lock.
	rivalIsDone, rivalWaits, longestHold = 60 * time.Millisecond, 400 * time.Millisecond, 3 * time.Second
)

// trap breaks one call.
type trap struct {
	call   finding.Call
	after  bool        // it springs once the call has run
	spring func() bool // reports whether the connection goes on

	passes   atomic.Int64
	sprung   atomic.Bool
	sprungAt time.Time     // valid once sprung is set
	done     chan struct{} // closed when spring has returned
	dying    atomic.Bool   // the caller is being killed, and none of its further calls may run

	holdsRival atomic.Bool // a rival's earlier call came on the connection that is held
}

// pass is told of every call, before it runs and after. counts says that the call belongs to a buyer.
func (t *trap) pass(signature finding.Signature, after, counts bool) (proceed bool) {
	switch {
	case t == nil || signature.From != t.call.From:
		return true
	case t.dying.Load():
		<-t.done
		return false
	case !counts || after != t.after || signature != t.call.Signature || t.passes.Add(1) != int64(t.call.Occurrence):
		return true
	}
	t.sprungAt = time.Now()
	t.sprung.Store(true)
	defer close(t.done)
	return t.spring()
}

func (t *trap) isDone() bool {
	select {
	case <-t.done:
		return true
	default:
		return false
	}
}

// setTrap prepares what the trial does at its call.
func (r *run) setTrap(ctx context.Context) *trap {
	t := &trap{call: r.call, done: make(chan struct{}), spring: func() bool { return false }}
	t.after = r.trial.Kind != finding.RequestLost && r.trial.Variant != finding.Before && !r.trial.HoldsCall
	switch r.trial.Kind {
	case finding.Crash:
		node := r.system.Stack().Member(r.call.From).Node()
		t.spring = func() bool {
			if !t.after {
				time.Sleep(inFlight)
			}
			t.dying.Store(true)
			restart, err := node.KillUntilHealed(node.Start)
			t.dying.Store(false)
			r.busy(func() error { return errors.Join(err, restart(context.WithoutCancel(ctx))) })
			return false
		}
	case finding.Race:
		began := time.Now()
		t.spring = func() bool {
			r.holdForRival(ctx, time.Since(began))
			return true
		}
	}
	return t
}

// holdForRival is told how long the victim took to reach the call. A rival is not waiting until it has had as long.
func (r *run) holdForRival(ctx context.Context, lead time.Duration) {
	var answered atomic.Bool
	began := time.Now()
	r.busy(func() error {
		defer answered.Store(true)
		r.sendRival(ctx)
		return nil
	})
	for due := began.Add(lead); time.Since(due) < longestHold && wait.Sleep(ctx, tick); {
		quiet := r.watch.quietFor()
		if !answered.Load() || r.call.Background {
			quiet = min(quiet, time.Since(due))
		}
		if quiet > rivalWaits || answered.Load() && quiet > rivalIsDone {
			break
		}
	}
	r.answeredInHold.Store(r.answered.Load())
	held := time.Since(began)
	r.rivalWaited.Store(!answered.Load() && r.watch.quietFor() > held)
}
