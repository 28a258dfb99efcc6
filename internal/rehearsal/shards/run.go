package shards

import (
	"context"
	"fmt"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/evidence/runfolder"
	"seckillctl/internal/platform/input"
	"seckillctl/internal/platform/wait"
	"seckillctl/internal/rehearsal"
	"seckillctl/internal/rehearsal/plan"
	"seckillctl/internal/service"
	"seckillctl/internal/service/own"
	"seckillctl/reports"
)

// lastAsk is how long before the start a shard stops reading the target's clock.
const lastAsk = 100 * time.Millisecond

// Shard is one generator's part of a rehearsal.
type Shard struct {
	plan   plan.Plan
	record history.Shard
}

// Run sends the shard's part of the load. It leaves the audit to the merge, and fails as rehearsal.Run does.
func (s *Shard) Run(ctx context.Context, folder runfolder.Folder) (*reports.Report, error) {
	p := s.plan.In(folder, "--shard", s.Part().String(), "--start-at", "TIME")
	p.ID = RunID(p.Scenario.Name, s.record.Count, p.StartAt)
	system := s.system()
	return rehearsal.Perform(ctx, system, p, func(ctx context.Context, run *rehearsal.Recorder) error {
		s.note(run)
		sale, err := rehearsal.Start(ctx, run, system, s)
		if err != nil {
			return err
		}
		defer sale.Close()
		if sale.Clock.Now() >= 0 { // or it was interrupted before the start
			sale.Drive(ctx)
			s.end(ctx, sale)
		}
		return nil
	})
}

func (s *Shard) system() service.System {
	setUpBy := s.plan.StartAt.Add(-s.record.Lead)
	if s.record.Index > 0 {
		return own.NewFollower(s.plan.File, setUpBy)
	}
	late := fmt.Errorf("it had not finished %s before the start, when the other shards continue; set a later --start-at",
		s.record.Lead)
	return own.NewLeader(s.plan.File, setUpBy.Add(-SkewTolerance), late)
}

func (s *Shard) note(run *rehearsal.Recorder) { run.History.Note(history.Event{Shard: &s.record}) }

// Part implements rehearsal.Share.
func (s *Shard) Part() history.Part { return s.record.Part }

// ReadyBy implements rehearsal.Share.
func (s *Shard) ReadyBy(startAt time.Time) (time.Time, error) {
	return startAt.Add(-readyLead), fmt.Errorf("shard %s was not ready %s before the start, so it sent no load; "+
		"set a later --start-at or, if the target has a setup, a longer --lead", s.record.Part, readyLead)
}

// Buyers implements rehearsal.Share.
func (s *Shard) Buyers(sale service.Sale) (func(buyer int) bool, error) {
	split := sale.Target.Users.Split(s.record.Count)
	if split.People < split.Shards {
		return nil, input.Errorf("--shard", "%d people are too few for %d shards; add users, or use fewer shards",
			split.People, split.Shards)
	}
	s.record.Split, s.record.Users, s.record.Probes = split, sale.Target.Users.Fingerprint(), sale.File.ProbeKeys()
	return func(buyer int) bool { return split.Owner(buyer) == s.record.Index }, nil
}

// AwaitStart reads the target's clock until the start, which is zero on the clock of every shard.
func (s *Shard) AwaitStart(ctx context.Context, run *rehearsal.Recorder, sale service.Sale) time.Time {
	now := time.Now()
	clock := history.Clock{Start: now.Add(run.StartAt.Sub(now))} // the same moment, with a monotonic reading
	dates := sale.Target.NewDateReader()
	ticks, err := WatchTicks(ctx, dates.Read, clock, -lastAsk)
	dates.Close()
	if s.record.Ticks = ticks; err != nil && ctx.Err() == nil {
		s.record.WhyNoTicks = err.Error()
		run.Display.Say("This shard's clock cannot be compared with the others', "+
			"so the merge will need --trust-clocks: %v", err)
	}
	if wait.Sleep(ctx, -clock.Now()) {
		s.record.Started, s.record.StartedLate = true, clock.Now()
		s.note(run)
	}
	return clock.Start
}

// end has shard 0 watch the stores until they stop changing, which the merge may be too late to see. The order lag and
// an early expiry show only then.
func (s *Shard) end(ctx context.Context, sale *rehearsal.Sale) {
	var settled history.Audit
	if s.record.Index == 0 {
		sale.AwaitExpiry(ctx, sale.Clock.Now()) // another shard may have had a win just now
		settled = sale.Settle(ctx)
	}
	s.record.CancelledBy = sale.Watch.EndCancellations()
	s.record.CancelledBy.Note(settled.Orders, settled.At)
	s.record.Ended, s.record.Done = sale.Clock.Now(), ctx.Err() == nil
	s.note(sale.Recorder)
}
