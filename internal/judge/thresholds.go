package judge

import (
	"fmt"
	"math"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/judge/invariant"
	"seckillctl/internal/judge/measure"
	"seckillctl/internal/judge/phrase"
	"seckillctl/scenarios"
)

// How a threshold ends.
const (
	Met           = "met"
	Missed        = "missed"
	Unjudged      = string(invariant.Unknown)
	NotApplicable = string(invariant.Skipped) // the scenario has no such thing, as with recovery and no faults
)

const neverRecovered = "never"

// reading is a figure compared with its limit.
type reading struct {
	actual         string
	within         bool
	lacking        string // why there is no figure; nothing passes on zero samples
	idle           string // why there could be none
	maybeGenerator bool   // the generator could have caused the miss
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

func (a *analysis) thresholds(r *Report) []Threshold {
	limits := a.Scenario.Thresholds
	if limits.MinRate == nil && a.rate.Target > 0 && len(a.Scenario.Faults) == 0 { // faults are meant to get in the way
		limits.MinRate = new(scenarios.Percent(measure.RateHeld))
	}
	list := scope{a, r, "", &a.figures.Total, a.rate, 0, math.MaxInt64}.judge(limits, []Threshold{})
	var start time.Duration
	for i, stage := range a.Scenario.Load {
		tally, end := &a.figures.Stages[i], start+stage.For.Std()
		if stage.Thresholds != nil {
			prefix, until := fmt.Sprintf("stage-%d.", i+1), max(end, tally.LastAnswered+1)
			list = scope{a, r, prefix, tally, a.stageRates[i], start, until}.judge(*stage.Thresholds, list)
		}
		start = end
	}
	return list
}

func (s scope) judge(limits scenarios.Thresholds, list []Threshold) []Threshold {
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
		add("error_rate_outside_faults", limit,
			s.readErrorRate(s.tally.OutsideFaults.Errors, s.tally.OutsideFaults.Requests, *limit))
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

func (s scope) conclude(id string, limit fmt.Stringer, found reading) Threshold {
	t := Threshold{ID: id, Status: Missed, Limit: limit.String(), Actual: found.actual}
	switch {
	case found.idle != "":
		t.Status, t.Note = NotApplicable, found.idle
	case s.generator.Interrupted || !s.Complete:
		t.Status, t.Note = Unjudged, "the load did not run to its end"
	case !s.shardsInStep():
		t.Status, t.Note = Unjudged, "the shards did not all send their part of the load at the same time"
	case found.lacking != "":
		t.Status, t.Actual, t.Note = Unjudged, "", found.lacking
	case found.within:
		t.Status = Met
	case found.maybeGenerator && s.generatorWasBottleneck():
		t.Status, t.Note = Unjudged, "the generator may be the cause: "+s.report.Load.BottleneckNote
	case found.maybeGenerator:
		t.Status, t.Note = Unjudged,
			fmt.Sprintf("the generator may be the cause: it got no CPU time for %s", ms(s.generator.LongestStall))
	}
	return t
}

func (s scope) generatorWasBottleneck() bool {
	return s.report.Load.Bottleneck == string(measure.Generator)
}

func (s scope) readLatency(found Latency, limit scenarios.Duration) reading {
	if found.Count == 0 {
		return reading{lacking: "there were no requests of this kind to measure"}
	}
	most := ms(limit.Std())
	return reading{
		actual: found.P99.String(), within: found.P99 <= most,
		maybeGenerator: s.generatorWasBottleneck() || found.P99-ms(s.generator.LongestStall) <= most,
	}
}

func (s scope) readErrorRate(errors, requests int64, limit scenarios.Percent) reading {
	scheduled, failed := float64(requests), float64(errors)
	if scheduled == 0 {
		return reading{lacking: "there were no requests of this kind to measure"}
	}
	ours := s.figures.Causes[history.OutOfDescriptors]
	if s.generatorWasBottleneck() {
		ours += s.figures.Causes[history.NoFreeConnection] + s.figures.Causes[history.TimedOut]
	}
	allowed := float64(limit) * scheduled / 100
	return reading{
		actual: fmt.Sprintf("%.3g%%", 100*failed/scheduled), within: failed <= allowed,
		maybeGenerator: failed-float64(ours) <= allowed,
	}
}

func (s scope) readRate(floor scenarios.Percent) reading {
	if s.rate.Target == 0 {
		return reading{idle: "the scenario sets no rate"}
	}
	percent, stalled := oneDecimal(s.rate.Percent()), s.rate.Overrun > 0 && s.generator.LongestStall >= s.rate.Overrun/2
	return reading{
		actual: fmt.Sprintf("%g%%", percent), within: percent >= float64(floor),
		maybeGenerator: s.generatorWasBottleneck() || stalled && s.tally.Errors() == 0,
	}
}

func (s scope) readRecovery(limit scenarios.Duration) reading {
	if len(s.Scenario.Faults) == 0 {
		return reading{idle: "the scenario has no faults"}
	}
	var slowest Milliseconds
	injected, undecided := false, ""
	for i, f := range s.report.Faults {
		if s.Faults[i].Start < s.from || s.Faults[i].Start >= s.to {
			continue
		}
		switch injected = true; {
		case f.Recovery != nil && *f.Recovery > ms(limit.Std()) && *f.Recovery <= ms(limit.Std()+s.effects[i].Idle):
			undecided = "no buy was sent when the time limit for " + f.Kind + " passed; " +
				"inject the fault while the load has no pause"
		case f.Recovery != nil:
			slowest = max(slowest, *f.Recovery)
		case s.Audit.Down != "" || s.askedUntil()-s.Faults[i].Start > limit.Std():
			return reading{actual: neverRecovered}
		default:
			undecided = "the service had not recovered from " + f.Kind +
				" when the load ended, but the time limit had not passed yet; make the load longer"
		}
	}
	switch {
	case !injected:
		return reading{lacking: "no fault was injected"}
	case slowest > ms(limit.Std()):
		return reading{
			actual: slowest.String(), maybeGenerator: slowest-ms(s.generator.LongestStall) <= ms(limit.Std()),
		}
	}
	return reading{actual: slowest.String(), within: true, lacking: undecided}
}

// askedUntil leaves out a closing pause and the wait for the last replies, when nobody would have seen a recovery.
func (a *analysis) askedUntil() time.Duration {
	var end, lastAsking time.Duration
	for _, stage := range a.Scenario.Load {
		if end += stage.For.Std(); stage.Requests() > 0 || stage.QPS == scenarios.MaxRate {
			lastAsking = end
		}
	}
	return max(min(lastAsking, a.generator.Ended), a.figures.Total.LastSent)
}

func (s scope) readOrderLag(limit scenarios.Duration) reading {
	switch flow := measure.FollowOrdersWithin(s.findings.Wins, s.from, s.to, s.Samples, s.Audit); {
	case flow.LeastLag > limit.Std():
		return reading{actual: "at least " + ms(flow.LeastLag).String()}
	case s.findings.Missing > 0:
		return reading{lacking: phrase.Comma(int64(s.findings.Missing)) + " of the wins were never stored as orders"}
	case flow.Lag == nil:
		return reading{lacking: "no win was seen to become a stored order"}
	case *flow.Lag > limit.Std():
		return reading{
			lacking: fmt.Sprintf("the orders were read too rarely to tell; the lag is between %s and %s",
				ms(flow.LeastLag), ms(*flow.Lag)),
		}
	default:
		return reading{actual: ms(*flow.Lag).String(), within: true}
	}
}

func (s scope) readPeopleRefused(limit scenarios.Percent) reading {
	people := s.figures.Crowds.People
	percent := percentOf(people.Refused, people.Accounts)
	found := reading{actual: fmt.Sprintf("%.3g%%", percent), within: percent <= float64(limit)}
	if found.within && unanswered(people) {
		found.lacking = "most of the people's buys got no usable answer"
	}
	return found
}

const fewestWins = 30

func (s scope) readBotWins(limit scenarios.Ratio) reading {
	people, bots := s.figures.Crowds.People, s.figures.Crowds.Bots
	switch {
	case unanswered(people) || unanswered(bots):
		return reading{lacking: "most buys of the people, or of the bots, got no usable answer"}
	case people.Wins+bots.Wins == 0:
		return reading{lacking: "neither people nor bots were told won"}
	case people.Wins+bots.Wins < fewestWins:
		return reading{
			lacking: fmt.Sprintf("with fewer than %d wins, the result depends mostly on luck; raise the stock",
				fewestWins),
		}
	case people.Wins == 0:
		return reading{actual: "unbounded (only bots won)"}
	}
	// one division, so that a tie is exactly 100
	percent := percentOf(bots.Wins*people.Accounts, people.Wins*bots.Accounts)
	return reading{actual: fmt.Sprintf("%g%%", oneDecimal(percent)), within: percent <= float64(limit)}
}

// unanswered reports a crowd with so many errors that its figures say little about the defences against bots.
func unanswered(c measure.Crowd) bool { return c.Accounts == 0 || 2*c.Errors > c.Requests }
