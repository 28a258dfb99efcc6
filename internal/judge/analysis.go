package judge

import (
	"cmp"

	"golang.org/x/sync/errgroup"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/evidence/runfolder"
	"seckillctl/internal/judge/invariant"
	"seckillctl/internal/judge/measure"
)

// analysis is the evidence, checked and measured.
type analysis struct {
	runfolder.Evidence
	findings   invariant.Findings
	figures    *measure.Figures
	effects    []measure.FaultEffect
	generator  history.Generator
	rate       measure.Rate
	stageRates []measure.Rate
	flow       measure.OrderFlow
}

func analyse(e runfolder.Evidence) (*analysis, error) {
	a := &analysis{Evidence: e}
	var passes errgroup.Group
	passes.Go(func() (err error) {
		if a.findings, err = invariant.Check(e.History, e.Audit); err == nil {
			a.effects, err = measure.FaultEffects(e.History, e.Audit, a.findings)
		}
		return err
	})
	passes.Go(func() (err error) {
		a.figures, err = measure.Measure(e.History, e.Scenario)
		return err
	})
	if err := passes.Wait(); err != nil {
		return nil, err
	}
	a.generator = *cmp.Or(e.Generator, &history.Generator{
		Interrupted: true, Scheduled: a.figures.Total.Scheduled(), Ended: a.figures.Total.LastAnswered,
	})
	a.rate, a.stageRates = a.figures.Rates(e.Scenario.Load, a.generator.Ended)
	if e.Shard != nil {
		a.scaleToShard()
	}
	a.flow = measure.FollowOrders(a.findings.Wins, e.Samples, e.Audit)
	return a, nil
}

func (a *analysis) report() *Report {
	total := &a.figures.Total
	r := &Report{
		FormatVersion: runfolder.FormatVersion,
		Run:           a.runInfo(), Merge: a.mergeInfo(), Load: a.loadFigures(), Outcomes: outcomeCounts(total),
		Latency: summarise(total.AllLatency()), LatencyByOutcome: latencyByOutcome(total),
		ServiceTime: summarise(a.figures.Service), SendLag: summarise(a.figures.SendLag),
		Routes: a.routes(), Crowds: a.crowds(), Diagnosis: a.diagnosis(),
		Stages: a.stageFigures(), Stock: a.stockFigures(), Orders: a.orderFigures(),
		LateBuyers: LateFigures{
			Requests: a.figures.LateRequests, Won: a.figures.LateWon, Unknown: a.figures.LateUnknown,
			NotSent: a.figures.LateNotSent,
		},
		Invariants: a.invariants(), Faults: a.faults(), Timeline: a.timeline(), Errors: a.errorGroups(),
		Exits: a.exits(), Series: a.series(), source: source{analysis: a},
	}
	r.Causes = a.causes(r.Exits)
	if a.Late != nil {
		r.LateBuyers.Cap = a.Late.Cap
	}
	if a.Shard != nil {
		a.asShard(r)
		return r
	}
	r.Thresholds = a.thresholds(r)
	r.Verdict, r.Reasons = a.verdict(r)
	r.Reasons = append(r.Reasons, r.exitSummaries(true)...)
	return r
}
