package own

import (
	"context"
	"fmt"
	"sync"
	"time"

	"seckillctl/chaos"
	"seckillctl/internal/platform/wait"
	"seckillctl/internal/service/target"
	"seckillctl/scenarios"
)

const (
	confirmFor   = 5 * time.Second
	confirmEvery = 100 * time.Millisecond
)

// faultUse lets overlapping uses of one fault share it: the first injects it, and the last heals it.
type faultUse struct {
	sync.Mutex
	count int
}

// Schedule implements service.System.
func (*System) Schedule(scenario scenarios.Scenario) [][]scenarios.Fault {
	return chaos.ScheduleOwn(scenario)
}

// Ready implements service.System.
func (s *System) Ready(ctx context.Context) error { return s.target.Ready(ctx) }

// Inject runs the fault's inject command, and waits until its confirm command succeeds.
func (s *System) Inject(ctx context.Context, fault scenarios.Fault) (chaos.Injection, error) {
	commands, use, healsBefore := s.target.Faults[fault.Kind], s.faults[fault.Kind], s.heals.Load()
	injection := chaos.Injection{
		Unchecked: commands.Confirm == nil,
		Confirm: func() error {
			if s.heals.Load() == healsBefore {
				return nil
			}
			if err := commands.Confirm.Run(ctx); err != nil && ctx.Err() == nil {
				return fmt.Errorf("it was no longer in effect after another fault was healed: %w", err)
			}
			return nil
		},
		Heal: func(ctx context.Context) error {
			use.Lock()
			defer use.Unlock()
			if use.count--; use.count > 0 || commands.Heal == nil {
				return nil
			}
			s.heals.Add(1)
			return commands.Heal.Run(ctx)
		},
	}
	if err := use.inject(ctx, commands); err != nil {
		return injection, err
	}
	for deadline := time.Now().Add(confirmFor); ; {
		err := commands.Confirm.Run(ctx)
		if err == nil || time.Now().After(deadline) || !wait.Sleep(ctx, confirmEvery) {
			return injection, err
		}
	}
}

func (use *faultUse) inject(ctx context.Context, commands target.Fault) error {
	use.Lock()
	defer use.Unlock()
	// A fault with no heal command ends by itself, so each use needs its own inject.
	if use.count++; use.count > 1 && commands.Heal != nil {
		return nil
	}
	// An interrupt lets the command finish, so that the healing finds the state that it was written for.
	return commands.Inject.Run(context.WithoutCancel(ctx))
}
