package chaos

import (
	"context"
	"sync"

	"seckillctl/chaos/stack"
	"seckillctl/scenarios"
)

// Bundled is the reference stack as a System. It also watches for failovers that no fault caused.
type Bundled struct {
	stack *stack.Stack

	mu          sync.Mutex
	epoch       int64
	expected    bool // a fault that may cause a failover was injected since the stack was last healthy
	injections  int
	unexplained bool
}

// NewBundled takes a stack that is healthy.
func NewBundled(ctx context.Context, s *stack.Stack) (*Bundled, error) {
	_, epoch, err := s.Redis.Master(ctx)
	return &Bundled{stack: s, epoch: epoch}, err
}

// Inject implements System.
func (b *Bundled) Inject(ctx context.Context, fault scenarios.Fault) (Injection, error) {
	kind, _ := findKind(fault.Kind)
	if !kind.failsOver {
		return kind.inject(ctx, b.stack, fault)
	}
	b.FailedOverUnasked(ctx)
	b.mu.Lock()
	alone := !b.expected
	b.expected, b.injections = true, b.injections+1
	injections := b.injections
	b.mu.Unlock()

	injection, err := kind.inject(ctx, b.stack, fault)
	if promotion := injection.Promotion; promotion != nil && alone {
		// The fault explains this one failover, and no second.
		injection.Promotion = func(ctx context.Context) error {
			if err := promotion(ctx); err != nil {
				return err
			}
			return b.acceptMaster(ctx, injections)
		}
	}
	return injection, err
}

// Ready implements System.
func (b *Bundled) Ready(ctx context.Context) error {
	b.mu.Lock()
	injections := b.injections
	b.mu.Unlock()
	if err := b.stack.Healthy(ctx); err != nil {
		return err
	}
	return b.acceptMaster(ctx, injections)
}

// acceptMaster takes the present master as the one that the faults explain, unless another was injected since.
func (b *Bundled) acceptMaster(ctx context.Context, injections int) error {
	_, epoch, err := b.stack.Redis.Master(ctx)
	b.mu.Lock()
	defer b.mu.Unlock()
	if err == nil && b.expected && b.injections == injections {
		b.epoch, b.expected = epoch, false
	}
	return err
}

// FailedOverUnasked reports whether the master has ever changed while no fault could account for it.
func (b *Bundled) FailedOverUnasked(ctx context.Context) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.expected {
		_, epoch, err := b.stack.Redis.Master(ctx)
		b.unexplained = b.unexplained || err == nil && epoch != b.epoch
	}
	return b.unexplained
}
