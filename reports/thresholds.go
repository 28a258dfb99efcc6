package reports

import (
	"fmt"

	"seckillctl/internal/history"
	"seckillctl/internal/measure"
	"seckillctl/scenarios"
)

// How a threshold ends.
const (
	met      = "met"
	missed   = "missed"
	unjudged = "unknown"
)

// reading is a figure held against its limit.
type reading struct {
	actual  string
	within  bool
	lacking string // why there is no figure; nothing passes on zero samples
	excused bool   // the generator could have caused the miss
}

func (a *analysis) thresholds(r *Report) []threshold {
	list := []threshold{}
	judge := func(id string, limit fmt.Stringer, found reading) {
		t := threshold{ID: id, Status: missed, Limit: limit.String(), Actual: found.actual}
		switch {
		case a.generator.Interrupted || !a.Complete:
			t.Status, t.Note = unjudged, "the load did not run to its end"
		case found.lacking != "":
			t.Status, t.Actual, t.Note = unjudged, "", found.lacking
		case found.within:
			t.Status = met
		case found.excused:
			t.Status, t.Note = unjudged, "the generator may be the cause: "+a.generatorTrouble(r)
		}
		list = append(list, t)
	}
	limits, starved := a.scenario.Thresholds, r.Load.Bottleneck == string(measure.Generator)
	if limits.P99 != nil {
		judge("p99", limits.P99, a.readLatency(r.Latency.P99, r.Latency.Count, *limits.P99, starved))
	}
	if limits.ErrorRate != nil {
		judge("error_rate", limits.ErrorRate, a.readErrorRate(&a.figures.Total, *limits.ErrorRate, starved))
	}
	if floor := a.minRate(); floor > 0 && a.rate.Target > 0 {
		judge("min_rate", floor, readRate(a.rate, floor, starved))
	}
	if limits.Recovery != nil && len(a.scenario.Faults) > 0 {
		judge("recovery", limits.Recovery, a.readRecovery(r.Faults, *limits.Recovery))
	}
	if limits.OrderLag != nil {
		judge("order_lag", limits.OrderLag, readOrderLag(a.flow, *limits.OrderLag))
	}
	return list
}

func (a *analysis) generatorTrouble(r *Report) string {
	if r.Load.Bottleneck == string(measure.Generator) {
		return r.Load.BottleneckNote
	}
	return fmt.Sprintf("it was kept from running for %s", ms(a.generator.LongestStall))
}

// minRate defaults to 95%, except under faults, which are meant to get in the way.
func (a *analysis) minRate() scenarios.Percent {
	switch {
	case a.scenario.Thresholds.MinRate != nil:
		return *a.scenario.Thresholds.MinRate
	case len(a.scenario.Faults) > 0:
		return 0
	}
	return measure.RateHeld
}

func (a *analysis) readLatency(actual milliseconds, samples int64, limit scenarios.Duration, starved bool) reading {
	if samples == 0 {
		return reading{lacking: "there is no such request to measure"}
	}
	most := ms(limit.Std())
	return reading{actual: actual.String(), within: actual <= most, excused: starved || actual-ms(a.generator.LongestStall) <= most}
}

func (a *analysis) readErrorRate(tally *measure.Tally, limit scenarios.Percent, starved bool) reading {
	if tally.Scheduled() == 0 {
		return reading{lacking: "no request was scheduled"}
	}
	allowed := float64(limit) * float64(tally.Scheduled()) / 100
	ours := a.figures.Causes[history.OutOfDescriptors]
	if starved {
		ours += a.figures.Causes[history.NoFreeConnection] + a.figures.Causes[history.TimedOut]
	}
	return reading{
		actual: fmt.Sprintf("%.3g%%", 100*float64(tally.Errors())/float64(tally.Scheduled())),
		within: float64(tally.Errors()) <= allowed, excused: float64(tally.Errors()-ours) <= allowed,
	}
}

func readRate(rate measure.Rate, floor scenarios.Percent, starved bool) reading {
	percent := oneDecimal(rate.Percent())
	return reading{actual: fmt.Sprintf("%g%%", percent), within: percent >= float64(floor), excused: starved}
}

func (a *analysis) readRecovery(faults []fault, limit scenarios.Duration) reading {
	if len(faults) == 0 {
		return reading{lacking: "no fault struck"}
	}
	var slowest milliseconds
	var undecided string
	for i, f := range faults {
		switch {
		case f.Recovery != nil:
			slowest = max(slowest, *f.Recovery)
		case a.generator.Ended-a.Faults[i].Struck > limit.Std():
			return reading{actual: "never"}
		default:
			undecided = "the load ended before " + f.Kind + " was recovered from or the limit had passed"
		}
	}
	if slowest > ms(limit.Std()) {
		return reading{actual: slowest.String()}
	}
	return reading{actual: slowest.String(), within: true, lacking: undecided}
}

func readOrderLag(flow measure.OrderFlow, limit scenarios.Duration) reading {
	switch {
	case flow.LeastLag > limit.Std():
		return reading{actual: "at least " + ms(flow.LeastLag).String()}
	case flow.Lag == nil:
		return reading{lacking: "no win was seen to reach the ledger"}
	case *flow.Lag > limit.Std():
		return reading{lacking: fmt.Sprintf("the samples of the ledger only place it between %s and %s", ms(flow.LeastLag), ms(*flow.Lag))}
	}
	return reading{actual: ms(*flow.Lag).String(), within: true}
}
