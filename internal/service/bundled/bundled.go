// Package bundled is the reference server and its stores as a service.System.
package bundled

import (
	"context"
	"fmt"
	"sync/atomic"

	"seckillctl/chaos"
	"seckillctl/chaos/stack"
	"seckillctl/internal/evidence/history"
	"seckillctl/internal/platform/input"
	"seckillctl/internal/service"
	"seckillctl/internal/service/target"
	"seckillctl/internal/service/targetfile"
	"seckillctl/scenarios"
)

// System starts a stack of its own for each sale, since not every strategy can reset one. Only the many equal sales of
// a hunt share a stack. The zero value is ready.
type System struct {
	*chaos.Parts

	stack     *stack.Stack
	target    *target.Target
	observers stack.Observers
	run       atomic.Pointer[service.Run]
}

// Start implements service.System.
func (s *System) Start(ctx context.Context, run service.Run) (sale service.Sale, err error) {
	parts := run.Scenario.Stack
	run.Display.Phase("start", 0, func() string {
		return fmt.Sprintf("%s on %s Redis, %s and %s", parts.Strategy, parts.Redis, parts.Queue, parts.DB)
	})
	options := stack.Options{
		Scenario: run.Scenario, StockKey: stockKey(run.Scenario), Say: run.Display.Say,
		Links: s.observers != nil || chaos.NeedsLinks(run.Scenario), Observers: s.observers,
		OnCrash: func(err error) { s.run.Load().Abort(err) },
	}
	if s.run.Store(&run); s.observers == nil {
		options.LogDir = run.LogDir
	}
	if s.stack != nil {
		err = s.stack.Renew(ctx)
	} else {
		s.stack, err = stack.Start(ctx, options)
	}
	if err != nil {
		return sale, err
	}
	if s.Parts, err = chaos.NewParts(ctx, s.stack); err != nil {
		return sale, err
	}
	if s.stack.Emulated {
		run.Display.Say("Redis is not installed, so it is emulated. The verdict is valid, but the timings are not.")
	}
	if s.stack.Warning != "" {
		run.Display.Say("%s", s.stack.Warning)
	}
	file, err := targetfile.Load(s.stack.TargetFile, nil)
	if err != nil {
		return sale, err
	}
	s.target = target.Open(file, run.Run)
	return service.Sale{File: file, Target: s.target, LoadStart: s.stack.LoadStart}, requireSteps(file, run.Scenario)
}

// requireSteps checks the server's target file against the scenario, which was validated before that file existed.
func requireSteps(file *targetfile.File, scenario scenarios.Scenario) error {
	crowd, source := scenario.Crowd, input.NewSource(scenario.Name)
	crowd.ValidateViews(source, "the reference server", file.ViewNames())
	if pays(crowd) && !file.HasPay() || crowd.Cancels+crowd.PaysAndCancels > 0 && !file.HasCancel() {
		source.Problemf("crowd", "this server takes no payments or cancellations; "+
			"remove pays, pays_late, cancels and pays_and_cancels")
	}
	return source.Err()
}

// Describe implements service.System.
func (s *System) Describe(run *history.Run) {
	if s.stack != nil {
		run.Parts, run.Emulated = s.stack.Parts, s.stack.Emulated
	}
}

// Processes implements service.System.
func (s *System) Processes() map[string]int { return s.stack.Processes() }

// Schedule implements service.System.
func (*System) Schedule(scenario scenarios.Scenario) [][]scenarios.Fault {
	return chaos.Schedule(scenario)
}

// Stop implements service.System.
func (s *System) Stop(context.Context) (err error) {
	if s.target != nil {
		s.target.Close()
	}
	if s.target = nil; s.stack != nil && s.observers != nil {
		if err = s.stack.SaveLogs(s.run.Load().LogDir); s.stack.CanRenew() {
			return err
		}
	}
	s.Close()
	return err
}

// Close implements service.System.
func (s *System) Close() {
	if s.stack != nil {
		s.stack.Stop()
	}
	s.stack, s.Parts = nil, nil
}

// Observe implements service.Dissected.
func (s *System) Observe(observers stack.Observers) { s.observers = observers }

// Stack implements service.Dissected.
func (s *System) Stack() *stack.Stack { return s.stack }

// RestartNext has nothing to do, since every sale gets new servers and empty stores.
func (*System) RestartNext() {}
