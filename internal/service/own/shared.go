package own

import (
	"context"
	"time"

	"seckillctl/internal/service"
	"seckillctl/internal/service/target"
	"seckillctl/internal/service/targetfile"
	"seckillctl/scenarios"
)

// Shared is a service that several shards send load to. The shards cannot signal each other, so they divide the time:
// the leader must finish setup by a deadline, and the others touch neither the service nor the users file before it.
// Only the leader injects faults, and teardown is left to the merge.
type Shared struct {
	*System
	leader bool
}

// NewLeader returns the shared service as shard 0 uses it. If setup is not over at the deadline, Start fails with late.
func NewLeader(file *targetfile.File, deadline time.Time, late error) Shared {
	s := New(file)
	setUp := s.prepare
	s.KeepSale, s.prepare = true, func(ctx context.Context, run service.Run, t *target.Target) error {
		if file.HasSetup() {
			var cancel context.CancelFunc
			ctx, cancel = context.WithDeadlineCause(ctx, deadline, late)
			defer cancel()
		}
		return setUp(ctx, run, t)
	}
	return Shared{System: s, leader: true}
}

// NewFollower returns the shared service as the other shards use it.
func NewFollower(file *targetfile.File, setUpBy time.Time) Shared {
	prepare := func(ctx context.Context, run service.Run, t *target.Target) error {
		if file.HasSetup() {
			if !run.Display.WaitUntil(ctx, setUpBy, "for shard 0 to run the setup") {
				return context.Cause(ctx)
			}
			t.LearnSecrets()
		}
		return t.AwaitReady(ctx)
	}
	return Shared{System: &System{KeepSale: true, file: file, prepare: prepare}}
}

// Schedule implements service.System.
func (s Shared) Schedule(scenario scenarios.Scenario) [][]scenarios.Fault {
	if !s.leader {
		return nil
	}
	return s.System.Schedule(scenario)
}

// Attach returns a service whose sale has had its load already, so that Start must leave it as it is.
func Attach(file *targetfile.File) *System {
	leaveAlone := func(context.Context, service.Run, *target.Target) error { return nil }
	return &System{KeepSale: true, file: file, attached: true, prepare: leaveAlone}
}
