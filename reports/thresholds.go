package reports

import (
	"fmt"
	"math"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/judge/check"
	"seckillctl/internal/judge/measure"
	"seckillctl/scenarios"
)

// How a threshold ends.
const (
	met      = "met"
	missed   = "missed"
	unjudged = string(check.Unknown)
	idle     = string(check.Skipped) // the scenario has no such thing, as with recovery and no faults
)

// reading is a figure held against its limit.
type reading struct {
	actual  string
	within  bool
	lacking string // why there is no figure; nothing passes on zero samples
	idle    string // why there could be none
	excused bool   // the generator could have caused the miss
}

// scope is the part of a run that some thresholds are for: all of it, or one stage.
type scope struct {
	*analysis
	report   *Report
	prefix   string
	tally    *measure.Tally
	rate     measure.Rate
	from, to time.Duration
}

func (a *analysis) thresholds(r *Report) []threshold {
	limits := a.scenario.Thresholds
	if limits.MinRate == nil && a.rate.Target > 0 && len(a.scenario.Faults) == 0 { // faults are meant to get in the way
		limits.MinRate = new(scenarios.Percent(measure.RateHeld))
	}
	list := scope{a, r, "", &a.figures.Total, a.rate, 0, math.MaxInt64}.judge(limits, []threshold{})
	var start time.Duration
	for i, stage := range a.scenario.Load {
		tally, end := &a.figures.Stages[i], start+stage.For.Std()
		if stage.Thresholds != nil {
			list = scope{a, r, fmt.Sprintf("stage-%d.", i+1), tally, a.stageRates[i], start, max(end, tally.LastAnswered+1)}.judge(*stage.Thresholds, list)
		}
		start = end
	}
	return list
}

func (s scope) judge(limits scenarios.Thresholds, list []threshold) []threshold {
	add := func(id string, limit fmt.Stringer, found reading) {
		list = append(list, s.conclude(s.prefix+id, limit, found))
	}
	if limits.P99 != nil {
		add("p99", limits.P99, s.readLatency(summarise(s.tally.AllLatency()), *limits.P99))
	}
	for _, outcome := range history.OutcomeNames() {
		if limit := limits.Outcomes[outcome].P99; limit != nil {
			add(outcome+".p99", limit, s.readLatency(latencyByOutcome(s.tally)[outcome], *limit))
		}
	}
	if limits.ErrorRate != nil {
		add("error_rate", limits.ErrorRate, s.readErrorRate(s.tally.Errors(), s.tally.Scheduled(), *limits.ErrorRate))
	}
	if limit := limits.ErrorRateOutsideFaults; limit != nil {
		add("error_rate_outside_faults", limit, s.readErrorRate(s.tally.Unexcused.Errors, s.tally.Unexcused.Requests, *limit))
	}
	if limits.MinRate != nil && *limits.MinRate > 0 {
		add("min_rate", limits.MinRate, s.readRate(*limits.MinRate))
	}
	if limits.Recovery != nil {
		add("recovery", limits.Recovery, s.readRecovery(*limits.Recovery))
	}
	if limits.OrderLag != nil {
		add("order_lag", limits.OrderLag, s.readOrderLag(*limits.OrderLag))
	}
	if limits.PeopleRefused != nil {
		add("people_refused", limits.PeopleRefused, s.readPeopleRefused(*limits.PeopleRefused))
	}
	if limits.BotWins != nil {
		add("bot_wins", limits.BotWins, s.readBotWins(*limits.BotWins))
	}
	return list
}

func (s scope) conclude(id string, limit fmt.Stringer, found reading) threshold {
	t := threshold{ID: id, Status: missed, Limit: limit.String(), Actual: found.actual}
	switch {
	case found.idle != "":
		t.Status, t.Note = idle, found.idle
	case s.generator.Interrupted || !s.Complete:
		t.Status, t.Note = unjudged, "the load did not run to its end"
	case !s.shardsInStep():
		t.Status, t.Note = unjudged, "the shards did not all send their parts in step"
	case found.lacking != "":
		t.Status, t.Actual, t.Note = unjudged, "", found.lacking
	case found.within:
		t.Status = met
	case found.excused && s.starved():
		t.Status, t.Note = unjudged, "the generator may be the cause: "+s.report.Load.BottleneckNote
	case found.excused:
		t.Status, t.Note = unjudged, fmt.Sprintf("the generator may be the cause: it was kept from running for %s", ms(s.generator.LongestStall))
	}
	return t
}

func (s scope) starved() bool { return s.report.Load.Bottleneck == string(measure.Generator) }

func (s scope) readLatency(found latency, limit scenarios.Duration) reading {
	if found.Count == 0 {
		return reading{lacking: "there is no such request to measure"}
	}
	most := ms(limit.Std())
	return reading{actual: found.P99.String(), within: found.P99 <= most, excused: s.starved() || found.P99-ms(s.generator.LongestStall) <= most}
}

func (s scope) readErrorRate(errors, requests int64, limit scenarios.Percent) reading {
	scheduled, failed := float64(requests), float64(errors)
	if scheduled == 0 {
		return reading{lacking: "there is no such request to measure"}
	}
	ours := s.figures.Causes[history.OutOfDescriptors]
	if s.starved() {
		ours += s.figures.Causes[history.NoFreeConnection] + s.figures.Causes[history.TimedOut]
	}
	allowed := float64(limit) * scheduled / 100
	return reading{actual: fmt.Sprintf("%.3g%%", 100*failed/scheduled), within: failed <= allowed, excused: failed-float64(ours) <= allowed}
}

func (s scope) readRate(floor scenarios.Percent) reading {
	if s.rate.Target == 0 {
		return reading{idle: "no rate was asked for"}
	}
	percent, stalled := oneDecimal(s.rate.Percent()), s.rate.Overrun > 0 && s.generator.LongestStall >= s.rate.Overrun/2
	return reading{actual: fmt.Sprintf("%g%%", percent), within: percent >= float64(floor), excused: s.starved() || stalled && s.tally.Errors() == 0}
}

func (s scope) readRecovery(limit scenarios.Duration) reading {
	if len(s.scenario.Faults) == 0 {
		return reading{idle: "the scenario has no faults"}
	}
	var slowest milliseconds
	struck, undecided := false, ""
	for i, f := range s.report.Faults {
		if s.Faults[i].Start < s.from || s.Faults[i].Start >= s.to {
			continue
		}
		switch struck = true; {
		case f.Recovery != nil:
			slowest = max(slowest, *f.Recovery)
		case s.audit.Down != "" || s.askedUntil()-s.Faults[i].Start > limit.Std():
			return reading{actual: "never"}
		default:
			undecided = "the load ended before " + f.Kind + " was recovered from or the limit had passed"
		}
	}
	switch {
	case !struck:
		return reading{lacking: "no fault struck"}
	case slowest > ms(limit.Std()):
		return reading{actual: slowest.String(), excused: slowest-ms(s.generator.LongestStall) <= ms(limit.Std())}
	}
	return reading{actual: slowest.String(), within: true, lacking: undecided}
}

// askedUntil leaves out a closing pause and the wait for the last replies, when nobody would have seen a recovery.
func (a *analysis) askedUntil() time.Duration {
	var end, lastAsking time.Duration
	for _, stage := range a.scenario.Load {
		if end += stage.For.Std(); stage.Requests() > 0 || stage.QPS == scenarios.MaxRate {
			lastAsking = end
		}
	}
	return max(min(lastAsking, a.generator.Ended), a.figures.Total.LastSent)
}

func (s scope) readOrderLag(limit scenarios.Duration) reading {
	switch flow := measure.FollowOrdersWithin(s.findings.Wins, s.from, s.to, s.Samples, s.audit); {
	case flow.LeastLag > limit.Std():
		return reading{actual: "at least " + ms(flow.LeastLag).String()}
	case s.findings.Missing > 0:
		return reading{lacking: comma(int64(s.findings.Missing)) + " of the wins never reached the ledger"}
	case flow.Lag == nil:
		return reading{lacking: "no win was seen to reach the ledger"}
	case *flow.Lag > limit.Std():
		return reading{lacking: fmt.Sprintf("the samples of the ledger only place it between %s and %s", ms(flow.LeastLag), ms(*flow.Lag))}
	default:
		return reading{actual: ms(*flow.Lag).String(), within: true}
	}
}
