// Package doctor checks what can be read of a sale before any load is sent, and says what to do about it.
package doctor

import (
	"context"
	"io"
	"time"

	"seckillctl/internal/service/own"
	"seckillctl/internal/service/target"
	"seckillctl/internal/service/targetfile"
	"seckillctl/scenarios"
)

// Options say what to examine.
type Options struct {
	File  *targetfile.File // nil to check only this machine
	SetUp bool             // run the target's setup first, and its teardown last
	Try   bool             // make one purchase
}

// Result is what an examination found.
type Result struct {
	Findings    []Finding
	Unreachable bool // the service, or its setup failed
	BadUsers    bool // the users file has a mistake
}

// Count is the number of findings with that status.
func (r Result) Count(status Status) (count int) {
	for _, finding := range r.Findings {
		if finding.Status == status {
			count++
		}
	}
	return count
}

// readTimeout bounds each read of a store, so that one that hangs is a finding.
const readTimeout = 30 * time.Second

type exam struct {
	Options
	Result
	out      io.Writer
	scenario scenarios.Scenario
	runID    string
	system   *own.System
	target   *target.Target // nil without a File
}

// Examine writes each finding to out as it is made. If ctx ends, the result is incomplete.
func Examine(ctx context.Context, out io.Writer, options Options) Result {
	return examine(ctx, out, options, scenarios.Default())
}

// examine takes its timeouts and its number of connections from scenario.
func examine(ctx context.Context, out io.Writer, options Options, scenario scenarios.Scenario) Result {
	e := &exam{Options: options, out: out, scenario: scenario}
	if e.File == nil {
		e.checkDescriptors()
		e.checkInstalledRedis()
	} else {
		e.checkTarget(ctx)
	}
	if ctx.Err() == nil {
		e.printTotals()
	}
	return e.Result
}

func (e *exam) checkTarget(ctx context.Context) {
	now := time.Now()
	e.scenario.Sale, e.runID = e.File.Sale, "doctor-"+now.Format("20060102-150405.000")
	run := target.Run{ID: e.runID, Scenario: e.scenario, LoadStart: now}
	e.system = own.New(e.File)
	defer e.system.Close()
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	defer e.noteFailedPart(ctx)
	if !e.open(ctx, run, abort) {
		return
	}
	defer e.target.Close()
	e.target.LearnSecrets()
	if e.SetUp {
		defer e.tearDown(context.WithoutCancel(ctx))
	}
	checks := []func(context.Context){e.checkService, e.checkProbes, e.checkKeys, e.checkPrimary, e.checkRedis}
	for _, check := range checks {
		if ctx.Err() != nil {
			return
		}
		check(ctx)
	}
	if e.checkDescriptors(); e.Try && ctx.Err() == nil {
		e.tryPurchase(ctx)
	}
	if e.File.Parts != nil && ctx.Err() == nil {
		e.checkProxies()
	}
}

// setupPending reports whether a rehearsal would run a setup command that this examination has not.
func (e *exam) setupPending() bool { return (e.File.HasSetup() || e.File.Reset != nil) && !e.SetUp }

// failUnlessSetupPending is for a failure that the setup command may be there to fix.
func (e *exam) failUnlessSetupPending(subject, found, advice string) {
	if e.setupPending() {
		e.add(subject,
			warn(found, "the setup command has not run, and it may fix this; add --setup to run it before the checks"))
	} else {
		e.add(subject, fail(found, advice))
	}
}
