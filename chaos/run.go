package chaos

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"seckillctl/chaos/stack"
	"seckillctl/internal/evidence/history"
	"seckillctl/internal/platform/wait"
	"seckillctl/scenarios"
)

const (
	readyPoll      = 50 * time.Millisecond
	sellingTimeout = 5 * time.Second
	readyAttempt   = 5 * time.Second
)

// System is what faults are injected into. Its methods may be called concurrently.
type System interface {
	// Inject returns once the fault is in effect.
	Inject(ctx context.Context, fault scenarios.Fault) (Injection, error)
	// Ready fails until every part works again. It is asked only while no fault is in effect.
	Ready(ctx context.Context) error
}

// Runner injects and heals the faults of one rehearsal.
type Runner struct {
	System       System
	Clock        history.Clock
	ReadyTimeout time.Duration // for the system to be ready after a fault is healed
	Wins         func() int64  // so far
	Record       func(history.Fault)
	Say          func(format string, args ...any)

	mu       sync.Mutex
	inEffect int
}

// Perform injects each fault at its time, and returns when all are healed.
// If ctx ends, no more are injected, and those in effect are healed at once.
func (r *Runner) Perform(ctx context.Context, sequences [][]scenarios.Fault) {
	var running sync.WaitGroup
	for _, sequence := range sequences {
		running.Go(func() {
			for i, fault := range sequence {
				if i > 0 {
					r.awaitWin(ctx)
				}
				if wait.Sleep(ctx, fault.At.Std()-r.Clock.Now()) {
					r.Record(r.perform(ctx, fault))
				}
			}
		})
	}
	running.Wait()
}

func (r *Runner) perform(ctx context.Context, fault scenarios.Fault) history.Fault {
	record := history.Fault{Kind: fault.Kind, Start: r.Clock.Now()}
	var problems []string
	note := func(what string, err error) bool {
		if err != nil && ctx.Err() == nil {
			problems = append(problems, what+err.Error())
		}
		return err == nil
	}
	r.count(+1)
	injection, err := r.System.Inject(ctx, fault)
	record.Node, record.Struck, record.Confirmed = injection.Node, r.Clock.Now(), note("", err)
	record.Unchecked = injection.Unchecked
	r.say(record.Struck, "inject", record)

	if injection.Promotion != nil && record.Confirmed && note("", injection.Promotion(ctx)) {
		record.Promoted = new(r.Clock.Now())
	}
	if record.Confirmed {
		wait.Sleep(ctx, record.Struck+fault.For.Std()-r.Clock.Now())
		record.Confirmed = injection.Confirm == nil || note("", injection.Confirm())
	}

	record.Healed = r.Clock.Now()
	r.say(record.Healed, "heal", record)
	if injection.Heal != nil {
		if err := injection.Heal(context.WithoutCancel(ctx)); err != nil {
			// This is said at once, and on an interrupt too, since something may be left broken.
			r.Say("%s could not be healed: %v", fault.Kind, err)
			cause, _, _ := strings.Cut(err.Error(), "\n") // a log may follow
			problems = append(problems, "it could not be healed: "+cause)
		}
	}
	r.count(-1)
	note(history.NotReady, r.awaitReady(ctx))
	record.Ready, record.Problem = r.Clock.Now(), strings.Join(problems, "; ")
	return record
}

func (r *Runner) awaitReady(ctx context.Context) error {
	for deadline := time.Now().Add(r.ReadyTimeout); ; {
		if r.count(0) > 0 {
			deadline = time.Now().Add(r.ReadyTimeout)
		} else {
			attempt, cancel := context.WithTimeout(ctx, readyAttempt)
			err := r.System.Ready(attempt)
			cancel()
			if err == nil || errors.Is(err, stack.ErrGone) || time.Now().After(deadline) {
				return err
			}
		}
		if !wait.Sleep(ctx, readyPoll) {
			return ctx.Err()
		}
	}
}

// awaitWin lets the selling resume, so that the next fault of a sequence meets a live sale.
func (r *Runner) awaitWin(ctx context.Context) {
	before, deadline := r.Wins(), time.Now().Add(sellingTimeout)
	for r.Wins() == before && time.Now().Before(deadline) && wait.Sleep(ctx, readyPoll) {
	}
}

func (r *Runner) count(change int) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.inEffect += change
	return r.inEffect
}

func (r *Runner) say(at time.Duration, what string, fault history.Fault) {
	r.Say("%-11s %5.1fs  %s", what, at.Seconds(), strings.TrimSpace(fmt.Sprint(fault.Kind, " ", fault.Node)))
}
