// Package own is a user's service as a service.System. The service keeps running from one rehearsal to the next, and
// the commands in its target file reset the sale and inject the faults.
package own

import (
	"context"
	"sync/atomic"
	"time"

	"seckillctl/internal/evidence/history"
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

	file    *targetfile.File
	prepare func(context.Context, service.Run, *target.Target) error

	run    service.Run
	target *target.Target
	faults map[string]*faultUse
	heals  atomic.Int64
}

// New returns the service that the file describes.
func New(file *targetfile.File) *System {
	return &System{file: file, prepare: func(ctx context.Context, run service.Run, t *target.Target) error {
		run.Display.Phase("start", 0, func() string { return file.Path })
		return t.SetUp(ctx)
	}}
}

// Start implements service.System.
func (s *System) Start(ctx context.Context, run service.Run) (service.Sale, error) {
	if sale := run.Scenario.Sale; run.LoadStart.IsZero() && s.file.HasSetup() && sale.Opens+sale.Closes > 0 {
		run.LoadStart = time.Now().Add(windowLead)
	}
	s.run, s.target, s.faults = run, target.Open(s.file, run.Run), map[string]*faultUse{}
	for _, name := range s.file.FaultNames() {
		s.faults[name] = &faultUse{}
	}
	return service.Sale{File: s.file, Target: s.target, LoadStart: run.LoadStart}, s.prepare(ctx, run, s.target)
}

// Describe implements service.System.
func (s *System) Describe(run *history.Run) { run.Target, run.Polls = s.file.Path, s.file.HasPoll() }

// Processes returns none, since the user started them.
func (*System) Processes() map[string]int { return nil }

// Check has nothing to look at.
func (*System) Check(context.Context) (doubt string, err error) { return "", nil }

// Stop comes after the audit, so a teardown that fails is shown but cannot change the verdict.
func (s *System) Stop(ctx context.Context) error {
	t := s.target
	if s.target = nil; t == nil {
		return nil
	}
	defer t.Close()
	if !s.KeepSale {
		if err := t.Teardown.Run(context.WithoutCancel(ctx)); err != nil {
			s.run.Display.Say("%v", err)
		}
	}
	return t.WriteLogs(s.run.LogDir)
}
