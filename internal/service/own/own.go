// Package own is a user's service as a service.System. The service keeps running from one rehearsal to the next. Its
// target file names its parts, and the commands that reset the sale and inject further faults.
package own

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"seckillctl/chaos"
	"seckillctl/chaos/stack"
	"seckillctl/internal/evidence/history"
	"seckillctl/internal/platform/input"
	"seckillctl/internal/service"
	"seckillctl/internal/service/target"
	"seckillctl/internal/service/targetfile"
)

// windowLead is the time that setup and login get, when the service must be told its opening time in advance.
const windowLead = 2 * time.Second

// System runs the target file's setup before each sale, and its teardown after it.
type System struct {
	// KeepSale leaves teardown out, since the stores will be audited later.
	KeepSale bool

	file     *targetfile.File
	attached bool // to a sale that has had its load
	prepare  func(context.Context, service.Run, *target.Target) error

	observers stack.Observers
	parts     *parts // nil unless the file has parts, and a rehearsal has started them

	run      service.Run
	target   *target.Target
	faults   map[string]*faultUse
	heals    atomic.Int64
	builtIn  *chaos.Parts  // nil if there are no parts
	hitParts []*stack.Part // by the built-in faults of the scenario
}

// New returns the service that the file describes.
func New(file *targetfile.File) *System {
	return &System{file: file, prepare: func(ctx context.Context, _ service.Run, t *target.Target) error {
		return t.SetUp(ctx)
	}}
}

// Start implements service.System.
func (s *System) Start(ctx context.Context, run service.Run) (service.Sale, error) {
	if !s.attached {
		run.Display.Phase("start", 0, func() string { return s.file.Path })
	}
	if _, err := s.Open(ctx, run, true); err != nil {
		return service.Sale{Target: s.target}, err
	}
	if s.file.WarmUp == 0 || s.observers != nil { // single calls are not timed
		return s.setUp(ctx, run.LoadStart)
	}
	// The warm-up needs a sale that has just opened.
	sale, err := s.setUp(ctx, time.Now().Add(-run.Scenario.Sale.Opens.Std()))
	sale.AfterWarmUp = func(ctx context.Context) (service.Sale, error) { return s.setUp(ctx, run.LoadStart) }
	return sale, err
}

// Open is the first half of Start. It starts the parts and, if asked to, resets them. It does not run setup.
func (s *System) Open(ctx context.Context, run service.Run, reset bool) (*target.Target, error) {
	s.run, s.faults, s.builtIn, s.hitParts = run, map[string]*faultUse{}, nil, nil
	for _, name := range s.file.FaultNames() {
		s.faults[name] = &faultUse{}
	}
	if s.file.Parts == nil {
		s.target = target.Open(s.file, run.Run)
		return s.target, nil
	}
	if s.parts == nil {
		s.parts = &parts{observers: s.observers}
	}
	if s.parts.serve(&run); s.parts.file == nil {
		if err := s.parts.place(ctx, s.file, run); err != nil {
			return nil, err
		}
	}
	s.target = target.Open(s.parts.file, run.Run)
	if err := s.parts.start(ctx, run, s.target, reset); err != nil {
		return s.target, err
	}
	for _, fault := range slices.Concat(s.Schedule(run.Scenario)...) {
		if isBuiltIn(s.file, fault) {
			hit, err := chaos.CanInject(ctx, s.parts.stack, fault)
			if err != nil {
				return s.target, input.Bad(err)
			}
			s.hitParts = append(s.hitParts, hit)
		}
	}
	return s.target, nil
}

// setUp makes the sale fresh. loadStart is zero if any moment will do.
func (s *System) setUp(ctx context.Context, loadStart time.Time) (sale service.Sale, err error) {
	run := s.run
	if window := run.Scenario.Sale; loadStart.IsZero() && s.file.HasSetup() && window.Opens+window.Closes > 0 {
		loadStart = time.Now().Add(windowLead)
	}
	run.LoadStart = loadStart
	s.target.Tell(run.Run)
	if err = s.prepare(ctx, run, s.target); err == nil && s.parts != nil {
		s.builtIn, err = chaos.NewParts(ctx, s.parts.stack)
	}
	return service.Sale{File: s.target.File, Target: s.target, LoadStart: loadStart}, err
}

// Describe implements service.System.
func (s *System) Describe(run *history.Run) {
	run.Cookies, run.Sessions = s.file.Cookies, s.file.Sessions
	if run.Target, run.Polls = s.file.Path, s.file.HasPoll(); s.parts != nil && s.parts.stack != nil {
		run.Parts = s.parts.stack.Parts
	}
}

// Processes returns those of the parts.
func (s *System) Processes() map[string]int {
	if s.parts == nil {
		return nil
	}
	return s.parts.stack.Processes()
}

// Check implements service.System.
func (s *System) Check(ctx context.Context) (doubt string, err error) {
	if s.builtIn == nil {
		return "", nil
	}
	doubts := s.Bypassed()
	if doubt, err = s.builtIn.Check(ctx); doubt != "" {
		doubts = append(doubts, doubt)
	}
	return strings.Join(doubts, "; "), err
}

// Bypassed returns a sentence for each store whose proxy the service has not used so far. The parts must be running.
func (s *System) Bypassed() []string { return s.parts.bypassed(s.hitParts) }

// Stop comes after the audit, so a teardown that fails is shown but cannot change the verdict.
func (s *System) Stop(ctx context.Context) (err error) {
	if s.parts != nil {
		s.parts.serve(nil) // the evidence is complete, and teardown may well end a part
	}
	if t := s.target; t != nil {
		if s.target = nil; !s.KeepSale {
			if err := t.Teardown.Run(context.WithoutCancel(ctx)); err != nil {
				s.run.Display.Say("%v", err)
			}
		}
		err = t.WriteLogs(s.run.LogDir)
		t.Close()
	}
	if s.parts != nil && s.parts.stack != nil {
		err = errors.Join(err, s.parts.stack.SaveLogs(s.run.LogDir))
	}
	return err
}

// Close stops the parts.
func (s *System) Close() {
	if s.parts != nil && s.parts.stack != nil {
		s.parts.stack.Stop()
	}
	s.parts = nil
}

// Observe implements service.Dissected.
func (s *System) Observe(observers stack.Observers) { s.observers = observers }

// Stack implements service.Dissected.
func (s *System) Stack() *stack.Stack { return s.parts.stack }

// RestartNext implements service.Dissected.
func (s *System) RestartNext() { s.parts.restart = true }
