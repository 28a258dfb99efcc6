package rehearsal

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"seckillctl/chaos"
	"seckillctl/internal/service/target"
	"seckillctl/scenarios"
)

const (
	confirmFor   = 5 * time.Second
	confirmEvery = 100 * time.Millisecond
)

// ownFaults is the user's service as a chaos.Victim. The commands in its target file inject and heal the faults.
type ownFaults struct {
	*target.Target
	uses  map[string]*faultUse
	heals atomic.Int64
}

// faultUse lets overlapping uses of one fault share it: the first injects it, and the last heals it.
type faultUse struct {
	sync.Mutex
	count int
}

func newOwnFaults(t *target.Target) *ownFaults {
	faults := &ownFaults{Target: t, uses: map[string]*faultUse{}}
	for name := range t.Faults {
		faults.uses[name] = &faultUse{}
	}
	return faults
}

func (t *ownFaults) Strike(ctx context.Context, fault scenarios.Fault) (chaos.Blow, error) {
	commands, use, healsBefore := t.Faults[fault.Kind], t.uses[fault.Kind], t.heals.Load()
	blow := chaos.Blow{
		Unchecked: commands.Confirm == nil,
		Confirm: func() error {
			if t.heals.Load() == healsBefore || ctx.Err() != nil {
				return nil
			}
			if err := commands.Confirm.Run(ctx); err != nil {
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
			t.heals.Add(1)
			return commands.Heal.Run(ctx)
		},
	}
	if err := use.inject(ctx, commands); err != nil {
		return blow, err
	}
	for deadline := time.Now().Add(confirmFor); ; {
		err := commands.Confirm.Run(ctx)
		if err == nil || time.Now().After(deadline) || !pause(ctx, confirmEvery) {
			return blow, err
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
