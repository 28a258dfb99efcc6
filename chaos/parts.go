package chaos

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/redis/go-redis/v9"

	"seckillctl/chaos/stack"
	"seckillctl/internal/platform/input"
	"seckillctl/internal/service/part"
	"seckillctl/scenarios"
)

// Parts is a stack as a System. It also watches for failovers that no fault caused.
type Parts struct {
	stack *stack.Stack

	mu          sync.Mutex
	epoch       int64
	expected    bool // a fault that may cause a failover was injected since the stack was last healthy
	injections  int
	unexplained bool
}

// NewParts takes a stack that is healthy.
func NewParts(ctx context.Context, s *stack.Stack) (*Parts, error) {
	epoch, err := s.Failovers(ctx)
	return &Parts{stack: s, epoch: epoch}, err
}

// partFor returns the part that a built-in fault, other than a storm, hits.
func partFor(s *stack.Stack, fault scenarios.Fault) (*stack.Part, error) {
	kind, known := findKind(fault.Kind)
	if !known {
		return nil, errors.New(input.Unknown("fault", fault.Kind, namesOf(Kinds)))
	}
	var parts []part.Spec
	for _, p := range s.Members() {
		parts = append(parts, p.Spec)
	}
	found, err := kind.partFor(fault, parts)
	if err != nil {
		return nil, err
	}
	return s.Member(found.Name), nil
}

// CanInject returns the part that a built-in fault will hit. It fails for what shows only once the parts are running.
func CanInject(ctx context.Context, s *stack.Stack, fault scenarios.Fault) (*stack.Part, error) {
	p, err := partFor(s, fault)
	if err != nil {
		return nil, err
	}
	switch kind, _ := findKind(fault.Kind); {
	case kind.kills && p.VanishesIfKilled():
		err = fmt.Errorf("the container %s was started with --rm, so %s would delete it; "+
			"start it without --rm, or pause it instead", p.Container, kind.Name)
	case kind.needs == aProcess && p.IsOutOfReach(ctx):
		err = fmt.Errorf("the program that listens for %s is not among the processes of its command, so %s would not "+
			"reach it; run that program itself in the foreground, or name its container", p.Name, kind.Name)
	case kind.needs == aProcess && slices.Equal(kind.on, redisOnly) && !p.IsMaster():
		err = fmt.Errorf("%s is a sentinel or a replica, so %s would miss the master; "+
			"name the master as a part, or use kill:%[1]s", p.Name, kind.Name)
	case kind.needs == anAddress && p.Start == "":
		_, err = p.OnMaster(ctx, func(client *redis.Client) error { return client.Ping(ctx).Err() })
		if err != nil {
			err = fmt.Errorf("%s must send a command to the master of %s, and cannot: %w", kind.Name, p.Name, err)
		}
	}
	return p, err
}

// Inject implements System.
func (p *Parts) Inject(ctx context.Context, fault scenarios.Fault) (Injection, error) {
	hit, err := partFor(p.stack, fault)
	if err != nil {
		return Injection{}, err
	}
	kind, _ := findKind(fault.Kind)
	if !kind.failsOver || hit.Is != part.Redis {
		return kind.inject(ctx, hit, fault)
	}
	injections, alone := p.ExpectFailover(ctx)
	injection, err := kind.inject(ctx, hit, fault)
	if promotion := injection.Promotion; promotion != nil && alone {
		// The fault explains this one failover, and no second.
		injection.Promotion = func(ctx context.Context) error {
			if err := promotion(ctx); err != nil {
				return err
			}
			return p.acceptMaster(ctx, injections)
		}
	}
	return injection, err
}

// ExpectFailover notes a fault that may cause failovers until the stack is next ready. It returns how many such faults
// there have been, and whether no other is in effect.
func (p *Parts) ExpectFailover(ctx context.Context) (injections int, alone bool) {
	p.FailedOverUnasked(ctx)
	p.mu.Lock()
	defer p.mu.Unlock()
	alone = !p.expected
	p.expected, p.injections = true, p.injections+1
	return p.injections, alone
}

// Ready implements System.
func (p *Parts) Ready(ctx context.Context) error {
	p.mu.Lock()
	injections := p.injections
	p.mu.Unlock()
	if err := p.stack.Healthy(ctx); err != nil {
		return err
	}
	return p.acceptMaster(ctx, injections)
}

// acceptMaster takes the present master as the one that the faults explain, unless another was injected since.
func (p *Parts) acceptMaster(ctx context.Context, injections int) error {
	epoch, err := p.stack.Failovers(ctx)
	p.mu.Lock()
	defer p.mu.Unlock()
	if err == nil && p.expected && p.injections == injections {
		p.epoch, p.expected = epoch, false
	}
	return err
}

// FailedOverUnasked reports whether the master has ever changed while no fault could account for it.
func (p *Parts) FailedOverUnasked(ctx context.Context) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.expected {
		epoch, err := p.stack.Failovers(ctx)
		p.unexplained = p.unexplained || err == nil && epoch != p.epoch
	}
	return p.unexplained
}

// Check looks, after the audit, for trouble that the machine caused and that would be blamed on the sale.
func (p *Parts) Check(ctx context.Context) (doubt string, err error) {
	if p.FailedOverUnasked(ctx) {
		doubt = "Redis failed over although no fault had caused it; the machine is probably too busy"
	}
	return doubt, p.stack.CheckDisk()
}
