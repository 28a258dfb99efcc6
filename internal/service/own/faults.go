package own

import (
	"context"
	"fmt"
	"sync"
	"time"

	"seckillctl/chaos"
	"seckillctl/internal/platform/wait"
	"seckillctl/internal/service/target"
	"seckillctl/internal/service/targetfile"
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
func (s *System) Schedule(scenario scenarios.Scenario) [][]scenarios.Fault {
	sequences := chaos.ScheduleOwn(scenario)
	for i, fault := range scenario.Faults {
		if isBuiltIn(s.file, fault) {
			sequences[i] = chaos.Sequence(fault, scenario.Seed, s.file.Parts)
		}
	}
	return sequences
}

// Ready implements service.System.
func (s *System) Ready(ctx context.Context) error {
	if s.builtIn != nil {
		if err := s.builtIn.Ready(ctx); err != nil {
			return err
		}
	}
	return s.target.Ready(ctx)
}

// isBuiltIn lets a fault that the target file defines win over a built-in one of the same name, unless it names a part.
func isBuiltIn(file *targetfile.File, fault scenarios.Fault) bool {
	return !file.Defines(fault.Kind) || fault.Part != ""
}

// Inject implements service.System.
func (s *System) Inject(ctx context.Context, fault scenarios.Fault) (chaos.Injection, error) {
	if isBuiltIn(s.file, fault) {
		return s.builtIn.Inject(ctx, fault)
	}
	if s.builtIn != nil {
		s.builtIn.ExpectFailover(ctx)
	}
	return s.injectByCommand(ctx, fault)
}

// injectByCommand runs the fault's inject command, and waits until its confirm command succeeds.
func (s *System) injectByCommand(ctx context.Context, fault scenarios.Fault) (chaos.Injection, error) {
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
