package chaos

import (
	"context"
	"sync"

	"seckillctl/chaos/stack"
	"seckillctl/scenarios"
)

// Bundled is the bundled stack as a Victim. It also watches for failovers that no fault ordered.
type Bundled struct {
	stack *stack.Stack

	mu        sync.Mutex
	epoch     int64
	ordered   bool // a fault that may cause a failover has struck since the stack was last whole
	strikes   int
	unordered bool
}

// NewBundled takes a stack that is whole.
func NewBundled(ctx context.Context, s *stack.Stack) (*Bundled, error) {
	_, epoch, err := s.Redis.Master(ctx)
	return &Bundled{stack: s, epoch: epoch}, err
}

// Strike implements Victim.
func (b *Bundled) Strike(ctx context.Context, fault scenarios.Fault) (Blow, error) {
	kind, _ := findKind(fault.Kind)
	if !kind.failsOver {
		return kind.strike(ctx, b.stack, fault)
	}
	b.FailedOverUnasked(ctx)
	b.mu.Lock()
	alone := !b.ordered
	b.ordered, b.strikes = true, b.strikes+1
	strikes := b.strikes
	b.mu.Unlock()

	blow, err := kind.strike(ctx, b.stack, fault)
	if promotion := blow.Promotion; promotion != nil && alone { // it has ordered this one failover, and no second
		blow.Promotion = func(ctx context.Context) error {
			if err := promotion(ctx); err != nil {
				return err
			}
			return b.acceptMaster(ctx, strikes)
		}
	}
	return blow, err
}

// Ready implements Victim.
func (b *Bundled) Ready(ctx context.Context) error {
	b.mu.Lock()
	strikes := b.strikes
	b.mu.Unlock()
	if err := b.stack.Healthy(ctx); err != nil {
		return err
	}
	return b.acceptMaster(ctx, strikes)
}

// acceptMaster takes the present master as the one that the faults have ordered, unless another has struck since.
func (b *Bundled) acceptMaster(ctx context.Context, strikes int) error {
	_, epoch, err := b.stack.Redis.Master(ctx)
	b.mu.Lock()
	defer b.mu.Unlock()
	if err == nil && b.ordered && b.strikes == strikes {
		b.epoch, b.ordered = epoch, false
	}
	return err
}

// FailedOverUnasked reports whether the master has ever changed while no fault could account for it.
func (b *Bundled) FailedOverUnasked(ctx context.Context) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.ordered {
		_, epoch, err := b.stack.Redis.Master(ctx)
		b.unordered = b.unordered || err == nil && epoch != b.epoch
	}
	return b.unordered
}
