package rehearsal

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/platform/progress"
	"seckillctl/internal/service"
	"seckillctl/internal/service/target"
)

// Steps produce the evidence of a run.
type Steps func(ctx context.Context, run *Recorder) error

// Recorder is a run whose history is being written.
type Recorder struct {
	Plan
	History *history.Writer
	Display *progress.Display

	abort  context.CancelCauseFunc
	target *target.Target // nil until the system has started
	exits  exits
}

// record keeps the history of the steps. failure is why they stopped early, and err why no history could be stored.
func (r *Recorder) record(ctx context.Context, system service.System, steps Steps) (failure, err error) {
	r.ID = cmp.Or(r.ID, strings.ToLower(rand.Text()[:10]))
	running, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	r.abort = abort
	if r.History, err = r.Folder.Begin(r.Scenario, abort); err != nil {
		return nil, err
	}

	failure = cmp.Or(steps(running, r), context.Cause(running))
	failure = cmp.Or(failure, system.Stop(running))
	if ctx.Err() != nil {
		failure = nil
		r.Doubt("the run was interrupted")
	} else if failure != nil {
		r.Doubt("the run stopped early: " + strings.SplitN(failure.Error(), "\n", 2)[0])
	}
	if r.target != nil {
		// Whatever needs the value of such a capture has gone unchecked.
		for _, sentence := range r.target.CapturesNeverFound() {
			r.Doubt(sentence + "; see a reply with doctor --try, then correct the capture or remove it")
		}
		for _, sentence := range r.target.Mistakes() {
			r.Doubt(sentence)
		}
	}
	return failure, r.History.Close()
}

// Doubt records a reason why the run cannot pass.
func (r *Recorder) Doubt(reason string) { r.History.Note(history.Event{Doubt: reason}) }

// StartSystem starts a system for this run. loadStart is zero unless it is known in advance.
func (r *Recorder) StartSystem(ctx context.Context, system service.System, loadStart time.Time) (service.Sale, error) {
	sale, err := system.Start(ctx, service.Run{
		Run:    target.Run{ID: r.ID, Scenario: r.Scenario, LoadStart: loadStart},
		LogDir: r.Folder.Logs(), Display: r.Display, Abort: r.abort, Exited: r.noteExit,
	})
	r.target = sale.Target
	return sale, err
}

// LogIn logs in the buyers that chosen selects.
func (r *Recorder) LogIn(ctx context.Context, chosen func(buyer int) bool) error {
	const atOnce = 32 // a login is often slow on purpose, and is not what is being rehearsed
	var done atomic.Int64
	if len(r.target.Login) > 0 {
		count := 0
		for buyer := range r.target.Users.Roster.Count {
			if chosen(buyer) {
				count++
			}
		}
		r.Display.Phase("log in", 0, func() string { return fmt.Sprintf("%d of %d buyers", done.Load(), count) })
	}
	client := r.Scenario.Client
	return r.target.LogIn(ctx, r.ID, chosen, min(atOnce, client.Connections), client.Timeout.Std(), &done)
}
