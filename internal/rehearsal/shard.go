package rehearsal

import (
	"context"
	"fmt"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/platform/input"
	"seckillctl/internal/rehearsal/shards"
)

// lastAsk is how long before the start a shard stops watching the target's clock.
const lastAsk = 100 * time.Millisecond

func (r *rehearsal) part() history.Part {
	if r.Shard == nil {
		return history.Whole
	}
	return r.Shard.Part
}

// leads reports whether this generator does what is done once: the setup, the faults and the watch on the stores.
func (r *rehearsal) leads() bool { return r.part().Index == 0 }

func (r *rehearsal) noteShard() {
	if r.Shard != nil {
		r.history.Note(history.Event{Shard: r.Shard})
	}
}

// setUpShard divides the time where it cannot signal: shard 0 has until the lead to run setup, and the others touch
// neither the target nor the users file before then.
func (r *rehearsal) setUpShard(ctx context.Context) error {
	if !r.Target.HasSetup() {
		return r.Target.AwaitReady(ctx)
	}
	over := r.StartAt.Add(-r.Shard.Lead)
	if !r.leads() {
		if !r.waitUntil(ctx, over, "for shard 0 to run the setup") {
			return context.Cause(ctx)
		}
		r.Target.LearnSecrets()
		return r.Target.AwaitReady(ctx)
	}
	late := fmt.Errorf("it was not over %s before the start, when the other shards go on; set a later --start-at", r.Shard.Lead)
	ctx, cancel := context.WithDeadlineCause(ctx, over.Add(-shards.SkewTolerance), late)
	defer cancel()
	return r.Target.SetUp(ctx)
}

// dealBuyers says whose requests this generator sends.
func (r *rehearsal) dealBuyers() (own func(buyer int) bool, err error) {
	if r.Shard == nil {
		return func(int) bool { return true }, nil
	}
	split := r.Target.Users.Split(r.Shard.Count)
	if split.People < split.Shards {
		return nil, input.Errorf("--shard", "%d people are too few for %d shards; add users, or use fewer shards", split.People, split.Shards)
	}
	r.Shard.Split, r.Shard.Users, r.Shard.Probes = split, r.Target.Users.Fingerprint(), r.Target.Probes.Keys()
	return func(buyer int) bool { return split.Owner(buyer) == r.Shard.Index }, nil
}

// startShard watches the target's clock until the start, which is zero on every shard's.
func (r *rehearsal) startShard(ctx context.Context) {
	now := time.Now()
	r.clock.Start = now.Add(r.StartAt.Sub(now)) // the same moment, with a monotonic reading
	dates := r.Target.NewDateReader()
	ticks, err := shards.WatchTicks(ctx, dates.Read, r.clock, -lastAsk)
	dates.Close()
	if r.Shard.Ticks = ticks; err != nil && ctx.Err() == nil {
		r.Shard.WhyNoTicks = err.Error()
		r.Display.Say("This shard's clock cannot be compared with the others', so the merge will need --trust-clocks: %v", err)
	}
	if pause(ctx, -r.clock.Now()) {
		r.Shard.Started, r.Shard.StartedLate = true, r.clock.Now()
		r.noteShard()
	}
}

// endShard leaves the audit to the merge. Shard 0 first watches the stores come to rest, which the merge may be too
// late to see: the order lag and an early expiry show only then.
func (r *rehearsal) endShard(ctx context.Context, cancellationsSeen func() history.Sightings) {
	var atRest history.Audit
	if r.leads() {
		r.awaitExpiry(ctx, r.clock.Now()) // another shard may have had a win just now
		atRest = r.settle(ctx)
	}
	r.Shard.CancelledBy, r.Shard.Ended, r.Shard.Done = cancellationsSeen(), r.clock.Now(), ctx.Err() == nil
	r.Shard.CancelledBy.Note(atRest.Orders, atRest.At)
	r.noteShard()
}
