// Package rehearsal runs the sequence: start, load and faults, heal, expiry, settle, late buyers, audit, check, report.
package rehearsal

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"time"

	"seckillctl/chaos"
	"seckillctl/chaos/stack"
	"seckillctl/internal/evidence/history"
	"seckillctl/internal/evidence/runfolder"
	"seckillctl/internal/load"
	"seckillctl/internal/platform/progress"
	"seckillctl/internal/rehearsal/shards"
	"seckillctl/internal/service/target"
	"seckillctl/reports"
	"seckillctl/scenarios"
)

// Plan is a rehearsal whose files and flags have been checked.
type Plan struct {
	Scenario      scenarios.Scenario
	Target        *target.Target // the user's own service; nil starts the bundled stack
	StockKey      string         // where the bundled strategy keeps its stock in Redis
	ExactCrowd    bool           // the user chose the size of the crowd, so having fewer users is an error
	FewLateBuyers bool           // for the bundled sale too, where a large stock would keep a slow design busy for minutes
	Folder        runfolder.Folder
	Repeat        string // the command that repeats the run
	Version       string
	Display       *progress.Display

	StartAt time.Time      // zero starts the load as soon as all is ready
	Shard   *history.Shard // nil sends the whole load; otherwise Target and StartAt are set
}

type rehearsal struct {
	Plan
	id        string
	abort     context.CancelCauseFunc
	history   *history.Writer
	stack     *stack.Stack
	bundled   *chaos.Bundled
	victim    chaos.Victim
	loadStart time.Time // as the user chose it, or as told to the target; zero if neither
	generator *load.Generator
	clock     history.Clock
	stores    storeWatch
	downtime  downtime
	joined    *shards.Joined // only in a merge
	keepSale  bool           // teardown is left to a merge
}

// Run rehearses, and leaves the evidence and the report in the plan's folder. Cancelling ctx makes the run
// inconclusive. An error means that something outside the sale went wrong, and then there is no verdict to trust.
func Run(ctx context.Context, plan Plan) (*reports.Report, error) {
	r := &rehearsal{Plan: plan, id: strings.ToLower(rand.Text()[:10])}
	if plan.Shard != nil {
		r.id, r.keepSale = shards.RunID(plan.Scenario.Name, plan.Shard.Count, plan.StartAt), true
	}
	return r.record(ctx, r.perform)
}

// record keeps the history of the steps, and then judges it.
func (r *rehearsal) record(ctx context.Context, steps func(context.Context) error) (*reports.Report, error) {
	interruptible := ctx
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	r.abort = abort
	var err error
	if r.history, err = r.Folder.Begin(r.Scenario, abort); err != nil {
		return nil, err
	}

	failure := cmp.Or(steps(ctx), context.Cause(ctx))
	if r.Shard == nil {
		r.Display.Phase("check", 0, func() string { return "stopping and checking the books" })
	}
	failure = cmp.Or(failure, r.tearDown(ctx))
	if interruptible.Err() != nil {
		failure = nil
		r.doubt("the run was interrupted")
	} else if failure != nil {
		r.doubt("the run broke off: " + strings.SplitN(failure.Error(), "\n", 2)[0])
	}
	r.doubtCaptures()
	if err := r.history.Close(); err != nil {
		return nil, err
	}
	report, err := reports.Recheck(r.Folder.Dir)
	if err == nil {
		err = report.Save(r.Folder.Dir)
	}
	return report, errors.Join(failure, err)
}

func (r *rehearsal) perform(ctx context.Context) error {
	r.noteShard()
	if r.Target != nil {
		r.Target.ForgetCaptures()
	}
	if err := r.setUp(ctx); err != nil {
		return err
	}
	stopScraping := r.watchMetrics(ctx)
	defer stopScraping()
	if r.startClock(ctx); r.clock.Now() < 0 {
		return nil // a shard was interrupted, and has no time to record anything at
	}
	stopSampling := r.sampleStores(ctx)
	defer stopSampling()
	cancellationsSeen := r.watchCancellations(ctx)

	r.Display.Phase("load", r.Scenario.Length(), r.loadStatus())
	awaitHealing := r.startFaults(ctx)
	r.generator.Run(ctx, r.clock)
	awaitHealing()
	r.followUp(ctx)
	if r.Shard != nil {
		r.endShard(ctx, cancellationsSeen)
		return nil
	}
	r.awaitExpiry(ctx, r.generator.Meter.LastOrder())
	cancelledBy := cancellationsSeen()

	audit := r.settle(ctx)
	audit = r.sellWhatIsLeft(ctx, audit)
	if err := r.checkStack(ctx); err != nil {
		return err
	}
	audit.CancelledBy = cancelledBy
	return r.Folder.WriteAudit(audit)
}

func (r *rehearsal) followUp(ctx context.Context) {
	if r.Target.Poll != nil || r.Scenario.Crowd.FollowsUp() {
		r.Display.Phase("follow up", 0, r.followUpStatus())
	}
	r.generator.FollowUp(ctx, r.settleLimits(ctx).Timeout.Std())
}

func (r *rehearsal) doubt(reason string) { r.history.Note(history.Event{Doubt: reason}) }

// doubtCaptures keeps a run from passing if a capture never matched, since whatever needs its value went unchecked.
func (r *rehearsal) doubtCaptures() {
	if r.Target == nil { // the bundled stack did not start
		return
	}
	for _, sentence := range r.Target.CapturesNeverFound() {
		r.doubt(sentence + "; see a reply with doctor --try, then correct the capture or remove it")
	}
}

// pause sleeps, and reports whether ctx is still live.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
