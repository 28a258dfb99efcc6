package rehearsal

import (
	"context"
	"errors"
	"fmt"
	"time"

	"seckillctl/internal/evidence/history"
)

// The last moments before a start that was set in advance.
const (
	warmUp = 5 * time.Second // the connections are dialled no sooner, or they would have gone idle
	// ShardReady is how long before the start a shard must be ready. It leaves time to see the target's second turn.
	ShardReady = 2 * time.Second
)

// inTimeForStart ends the preparations if they would delay a start that was set in advance.
func (r *rehearsal) inTimeForStart(ctx context.Context) (context.Context, context.CancelFunc) {
	if r.StartAt.IsZero() {
		return ctx, func() {}
	}
	deadline, late := r.StartAt, errors.New("the run was not ready by --start-at, so no load was sent; set a later start")
	if r.Shard != nil {
		deadline = deadline.Add(-ShardReady)
		late = fmt.Errorf("shard %s was not ready %s before the start, so it sent no load; set a later --start-at or, if the target has a setup, a longer --lead", r.Shard.Part, ShardReady)
	}
	return context.WithDeadlineCause(ctx, deadline, late)
}

// waitUntil reports whether ctx is still live.
func (r *rehearsal) waitUntil(ctx context.Context, moment time.Time, what string) bool {
	if time.Until(moment) > 0 {
		r.Display.Phase("wait", time.Until(moment), func() string { return what })
	}
	return pause(ctx, time.Until(moment)) && ctx.Err() == nil
}

// startClock waits for the start that the user chose or that the target was told of, if any. Should that have passed,
// the window is recorded where it really lies. A shard keeps to the clock that it shares with the others instead.
func (r *rehearsal) startClock(ctx context.Context) {
	var slip time.Duration
	if r.Shard != nil {
		r.startShard(ctx)
	} else {
		pause(ctx, time.Until(r.loadStart))
		if r.clock.Start = time.Now(); !r.loadStart.IsZero() {
			slip = r.clock.Start.Sub(r.loadStart)
		}
	}
	if opens := r.Scenario.Sale.Opens.Std(); opens > 0 {
		r.clock.Opens = new(opens - slip)
	}
	if closes := r.Scenario.Sale.Closes.Std(); closes > 0 {
		r.clock.Closes = new(closes - slip)
	}
	r.history.Note(history.Event{Clock: &r.clock})
}
