package chaos

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/scenarios"
)

const (
	readyPoll       = 50 * time.Millisecond
	sellingPatience = 5 * time.Second
	readyAttempt    = 5 * time.Second
)

// Victim is what faults strike. Its methods may be called concurrently.
type Victim interface {
	// Strike returns once the fault is in effect.
	Strike(ctx context.Context, fault scenarios.Fault) (Blow, error)
	// Ready fails until all is whole again. It is asked only while no fault is in effect.
	Ready(ctx context.Context) error
}

// Run is the faults of one rehearsal.
type Run struct {
	Victim   Victim
	Clock    history.Clock
	Patience time.Duration // for the victim to be ready after a healing
	Wins     func() int64  // so far
	Record   func(history.Fault)
	Say      func(format string, args ...any)

	mu       sync.Mutex
	inEffect int
}

// Perform strikes each fault at its time, and returns when all are healed.
// If ctx ends, no more strike, and those in effect are healed at once.
func (r *Run) Perform(ctx context.Context, sequences [][]scenarios.Fault) {
	var running sync.WaitGroup
	for _, sequence := range sequences {
		running.Go(func() {
			for i, fault := range sequence {
				if i > 0 {
					r.awaitWin(ctx)
				}
				if sleep(ctx, fault.At.Std()-r.Clock.Now()) {
					r.Record(r.perform(ctx, fault))
				}
			}
		})
	}
	running.Wait()
}

func (r *Run) perform(ctx context.Context, fault scenarios.Fault) history.Fault {
	record := history.Fault{Kind: fault.Kind, Start: r.Clock.Now()}
	var problems []string
	note := func(what string, err error) bool {
		if err != nil && ctx.Err() == nil {
			problems = append(problems, what+err.Error())
		}
		return err == nil
	}
	r.count(+1)
	blow, err := r.Victim.Strike(ctx, fault)
	record.Node, record.Struck, record.Confirmed = blow.Node, r.Clock.Now(), note("", err)
	record.Unchecked = blow.Unchecked
	r.say(record.Struck, "inject", record)

	if blow.Promotion != nil && record.Confirmed && note("", blow.Promotion(ctx)) {
		record.Promoted = new(r.Clock.Now())
	}
	if record.Confirmed {
		sleep(ctx, record.Struck+fault.For.Std()-r.Clock.Now())
		record.Confirmed = blow.Confirm == nil || note("", blow.Confirm())
	}

	record.Healed = r.Clock.Now()
	r.say(record.Healed, "heal", record)
	if blow.Heal != nil {
		if err := blow.Heal(context.WithoutCancel(ctx)); err != nil { // said at once, and on an interrupt too: something may be left broken
			r.Say("%s could not be healed: %v", fault.Kind, err)
			problems = append(problems, "it could not be healed: "+err.Error())
		}
	}
	r.count(-1)
	note(history.NotReady, r.awaitReady(ctx))
	record.Ready, record.Problem = r.Clock.Now(), strings.Join(problems, "; ")
	return record
}

func (r *Run) awaitReady(ctx context.Context) error {
	for deadline := time.Now().Add(r.Patience); ; {
		if r.count(0) > 0 {
			deadline = time.Now().Add(r.Patience)
		} else {
			attempt, cancel := context.WithTimeout(ctx, readyAttempt)
			err := r.Victim.Ready(attempt)
			cancel()
			if err == nil || time.Now().After(deadline) {
				return err
			}
		}
		if !sleep(ctx, readyPoll) {
			return ctx.Err()
		}
	}
}

// awaitWin lets the selling resume, so that the next fault of a sequence has a live sale to strike.
func (r *Run) awaitWin(ctx context.Context) {
	before, deadline := r.Wins(), time.Now().Add(sellingPatience)
	for r.Wins() == before && time.Now().Before(deadline) && sleep(ctx, readyPoll) {
	}
}

func (r *Run) count(change int) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.inEffect += change
	return r.inEffect
}

func (r *Run) say(at time.Duration, what string, fault history.Fault) {
	r.Say("%-11s %5.1fs  %s", what, at.Seconds(), strings.TrimSpace(fmt.Sprint(fault.Kind, " ", fault.Node)))
}

// sleep reports whether ctx is still live.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err() == nil
}
