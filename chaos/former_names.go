package chaos

import (
	"context"
	"time"

	"seckillctl/chaos/stack"
	"seckillctl/internal/evidence/history"
	"seckillctl/scenarios"
)

// Blow is the former name of Injection.
type Blow = Injection

// Victim is the former name of System, whose Inject was called Strike.
type Victim interface {
	Strike(ctx context.Context, fault scenarios.Fault) (Blow, error)
	Ready(ctx context.Context) error
}

// Bundled is the former name of Parts.
type Bundled = Parts

// NewBundled is the former name of NewParts.
func NewBundled(ctx context.Context, s *stack.Stack) (*Bundled, error) { return NewParts(ctx, s) }

// Strike is the former name of Inject.
func (p *Parts) Strike(ctx context.Context, fault scenarios.Fault) (Blow, error) {
	return p.Inject(ctx, fault)
}

// Run is the former name of Runner, whose ReadyTimeout was called Patience.
type Run struct {
	Victim   Victim
	Clock    history.Clock
	Patience time.Duration
	Wins     func() int64
	Record   func(history.Fault)
	Say      func(format string, args ...any)
}

// Perform does what Runner.Perform does.
func (r *Run) Perform(ctx context.Context, sequences [][]scenarios.Fault) {
	runner := Runner{System: victimSystem{r.Victim}, Clock: r.Clock, ReadyTimeout: r.Patience}
	runner.Wins, runner.Record, runner.Say = r.Wins, r.Record, r.Say
	runner.Perform(ctx, sequences)
}

type victimSystem struct{ Victim }

func (v victimSystem) Inject(ctx context.Context, fault scenarios.Fault) (Injection, error) {
	return v.Strike(ctx, fault)
}
