// Package doctor checks what can be read of a sale before any load is sent, and says what to do about it.
package doctor

import (
	"context"
	"io"
	"time"

	"seckillctl/internal/service/target"
	"seckillctl/scenarios"
)

// Options say what to examine.
type Options struct {
	Target   *target.Target // nil to check only this machine
	Scenario scenarios.Scenario
	RunID    string
	SetUp    bool // run the target's setup first, and its teardown last
	Try      bool // make one purchase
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
	out io.Writer
}

// Examine writes each finding to out as it is made. If ctx ends, the result is incomplete.
func Examine(ctx context.Context, out io.Writer, options Options) Result {
	e := &exam{Options: options, out: out}
	if e.Target == nil {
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
	e.Target.LearnSecrets()
	if e.SetUp {
		defer e.tearDown(context.WithoutCancel(ctx))
	}
	checks := []func(context.Context){e.checkService, e.checkBooks, e.checkKeys, e.checkPrimary, e.checkRedis}
	for _, check := range checks {
		if ctx.Err() != nil {
			return
		}
		check(ctx)
	}
	if e.checkDescriptors(); e.Try && ctx.Err() == nil {
		e.tryPurchase(ctx)
	}
}

// setupPending reports whether a rehearsal would run a setup command that this examination has not.
func (e *exam) setupPending() bool { return e.Target.HasSetup() && !e.SetUp }

// stale is a failure that the setup command may be there to mend.
func (e *exam) stale(subject, found, advice string) {
	if e.setupPending() {
		e.add(subject, warn(found, "setup has not run, and may mend this; add --setup to check what it leaves"))
	} else {
		e.add(subject, fail(found, advice))
	}
}
