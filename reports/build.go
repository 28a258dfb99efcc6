package reports

import (
	"cmp"
	"fmt"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"
	"golang.org/x/sync/errgroup"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/judge/check"
	"seckillctl/internal/judge/measure"
	"seckillctl/scenarios"
)

const maxErrorGroups = 20

// analysis is the evidence, checked and measured.
type analysis struct {
	evidence
	findings   check.Findings
	figures    *measure.Figures
	effects    []measure.FaultEffect
	generator  history.Generator
	rate       measure.Rate
	stageRates []measure.Rate
	flow       measure.OrderFlow
}

func analyse(e evidence) (*analysis, error) {
	a := &analysis{evidence: e}
	var passes errgroup.Group
	passes.Go(func() (err error) {
		if a.findings, err = check.Check(e.History, e.audit); err == nil {
			a.effects, err = measure.FaultEffects(e.History, e.audit, a.findings)
		}
		return err
	})
	passes.Go(func() (err error) {
		a.figures, err = measure.Measure(e.History, e.scenario)
		return err
	})
	if err := passes.Wait(); err != nil {
		return nil, err
	}
	a.generator = *cmp.Or(e.Generator, &history.Generator{
		Interrupted: true, Scheduled: a.figures.Total.Scheduled(), Ended: a.figures.Total.LastAnswered,
	})
	a.rate, a.stageRates = a.figures.Rates(e.scenario.Load, a.generator.Ended)
	if e.Shard != nil {
		a.scaleToShard()
	}
	a.flow = measure.FollowOrders(a.findings.Wins, e.Samples, e.audit)
	return a, nil
}

func build(e evidence) (*Report, error) {
	a, err := analyse(e)
	if err != nil {
		return nil, err
	}
	return a.report(), nil
}

func (a *analysis) report() *Report {
	total := &a.figures.Total
	r := &Report{
		FormatVersion: FormatVersion,
		Run:           a.runInfo(), Merge: a.mergeInfo(), Load: a.loadFigures(), Outcomes: outcomeCounts(total),
		Latency: summarise(total.AllLatency()), LatencyByOutcome: latencyByOutcome(total),
		ServiceTime: summarise(a.figures.Service), SendLag: summarise(a.figures.SendLag),
		Routes: a.routes(), Crowds: a.crowds(), Diagnosis: a.diagnosis(),
		Stages: a.stageFigures(), Stock: a.stockFigures(), Orders: a.orderFigures(),
		LateBuyers: lateFigures{Requests: a.figures.LateRequests, Won: a.figures.LateWon, Unknown: a.figures.LateUnknown, NotSent: a.figures.LateNotSent},
		Invariants: a.invariants(), Faults: a.faults(), Timeline: a.timeline(), Errors: a.errorGroups(),
		Series: a.series(), intervals: a.figures.Intervals, pace: a.pace, evidence: func() (evidence, error) { return a.evidence, nil },
	}
	if a.Late != nil {
		r.LateBuyers.Cap = a.Late.Cap
	}
	if a.Shard != nil {
		a.asShard(r)
		return r
	}
	r.Thresholds = a.thresholds(r)
	r.Verdict, r.Reasons = a.verdict(r)
	return r
}

func (a *analysis) runInfo() runInfo {
	info := runInfo{
		ID: a.Run.ID, Scenario: a.scenario.Name, About: a.scenario.About, Target: a.Run.Target, Started: a.Clock.Start, Version: a.Run.Version,
		Parts: a.Run.Parts, Emulated: a.Run.Emulated, Audited: a.audited, TargetDown: a.audit.Down, Repeat: a.Run.Repeat,
		Machine: a.Run.Machine, Settings: a.settings(), Checksum: a.checksum,
	}
	if info.Target == "" {
		info.Strategy, info.Work = a.scenario.Stack.Strategy, ms(a.scenario.Stack.Work.Std())
	}
	return info
}

func (a *analysis) loadFigures() loadFigures {
	total := &a.figures.Total
	side, note := measure.Neither, ""
	if a.Generator != nil {
		side, note = a.figures.Bottleneck(a.generator, a.rate)
	}
	return loadFigures{
		Scheduled: total.Scheduled(), Sent: total.Sent(), NotSent: total.Outcomes[history.NotSent],
		TargetQPS: oneDecimal(a.rate.Target), AchievedQPS: oneDecimal(a.rate.Achieved),
		Buyers: a.figures.Buyers, Connections: a.generator.Connections, Duration: ms(a.generator.Ended), GeneratorCPU: ms(a.generator.CPU),
		Bottleneck: string(side), BottleneckNote: note,
	}
}

func (a *analysis) stageFigures() []stageFigures {
	stages := make([]stageFigures, len(a.scenario.Load))
	for i, stage := range a.scenario.Load {
		tally := &a.figures.Stages[i]
		stages[i] = stageFigures{
			Shape: shape(stage), Scheduled: tally.Scheduled(), NotSent: tally.Outcomes[history.NotSent],
			TargetQPS: oneDecimal(a.stageRates[i].Target), AchievedQPS: oneDecimal(a.stageRates[i].Achieved),
			Outcomes: outcomeCounts(tally), Latency: summarise(tally.AllLatency()), LatencyByOutcome: latencyByOutcome(tally),
		}
	}
	return stages
}

func shape(stage scenarios.Stage) string {
	switch {
	case stage.Burst > 0:
		return comma(stage.Burst) + " at once"
	case stage.QPS == scenarios.MaxRate:
		return fmt.Sprintf("max for %s", stage.For)
	case stage.To != nil:
		return fmt.Sprintf("%s to %s/s for %s", comma(int(stage.QPS)), comma(*stage.To), stage.For)
	}
	return fmt.Sprintf("%s/s for %s", comma(int(stage.QPS)), stage.For)
}

func (a *analysis) stockFigures() stockFigures {
	stock := stockFigures{Initial: int64(a.Run.Sale.Stock), Remaining: map[string]int64{}}
	for _, reading := range a.audit.Stock {
		if reading.Error == "" {
			stock.Remaining[reading.Store] = reading.Value
		}
	}
	return stock
}

func (a *analysis) orderFigures() orderFigures {
	orders := orderFigures{
		Read: a.audit.Orders.Readable(), Won: int64(len(a.findings.Wins)),
		Missing: int64(a.findings.Missing), Recovered: int64(a.findings.Recovered),
	}
	if orders.Read {
		orders.Stored = int64(len(a.audit.Orders.Rows))
		orders.Live, orders.LiveUnits = a.audit.Orders.Live()
	}
	if backlog := a.audit.Backlog; backlog != nil && backlog.Error == "" {
		orders.Backlog = &backlog.Value
	}
	if a.flow.Lag != nil && orders.Missing == 0 { // no time bounds the wait of a win that never arrived
		orders.Lag = new(ms(*a.flow.Lag))
	}
	return orders
}

func (a *analysis) errorGroups() []errorGroup {
	groups := []errorGroup{}
	for _, group := range a.figures.Errors[:min(len(a.figures.Errors), maxErrorGroups)] {
		groups = append(groups, errorGroup{
			Count: group.Count, Action: group.Asked(), Outcome: group.Outcome.String(),
			Cause: group.Cause.String(), Status: group.Status, Reply: group.Example,
		})
	}
	return groups
}

func outcomeCounts(tally *measure.Tally) map[string]int64 {
	counts := map[string]int64{}
	for outcome := range history.NotSent {
		counts[outcome.String()] = tally.Outcomes[outcome]
	}
	return counts
}

func latencyByOutcome(tally *measure.Tally) map[string]latency {
	summaries := map[string]latency{}
	for outcome, histogram := range tally.Latency {
		if histogram != nil {
			summaries[history.Outcome(outcome).String()] = summarise(histogram)
		}
	}
	return summaries
}

func summarise(microseconds *hdrhistogram.Histogram) latency {
	if microseconds.TotalCount() == 0 {
		return latency{}
	}
	at := func(percentile float64) milliseconds {
		return ms(time.Duration(microseconds.ValueAtPercentile(percentile)) * time.Microsecond)
	}
	return latency{
		Count: microseconds.TotalCount(), Mean: ms(time.Duration(microseconds.Mean() * float64(time.Microsecond))),
		P50: at(50), P90: at(90), P99: at(99), P999: at(99.9), Max: at(100),
	}
}
