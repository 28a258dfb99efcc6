package judge

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/judge/invariant"
)

// Violated is the status of a violated invariant, and the result of a capacity step that has one.
const Violated = string(invariant.Violated)

const (
	// mostDrift is how fast the latency may grow, in seconds per second.
	// That is also the share by which the rate of the load exceeds the rate at which the service answers.
	mostDrift = 0.02
	// noiseShare is the share of the limit of p99 below which a growth is taken for noise.
	noiseShare = 0.1
)

// CapacityStep is one run of a capacity search, at one rate.
type CapacityStep struct {
	QPS        int              `json:"qps"`
	Folder     string           `json:"folder"`
	Result     string           `json:"result"` // met, missed, violated or unknown
	Reason     string           `json:"reason,omitempty"`
	Achieved   float64          `json:"achieved_qps"`
	Latency    Latency          `json:"latency_ms"`
	Scheduled  int64            `json:"scheduled"`
	Errors     int64            `json:"errors"`
	TurnedAway int64            `json:"turned_away"` // throttled, rejected or closed out, at once or after polling
	Outcomes   map[string]int64 `json:"outcomes"`
}

// judge asks more than the run's verdict: a service that keeps its thresholds by refusing buyers, or only because
// the step was short, has not held the rate.
func (c *Capacity) judge(qps int, folder string, r *Report) (CapacityStep, error) {
	s := CapacityStep{
		QPS: qps, Folder: folder, Result: Met, Achieved: r.Load.AchievedQPS, Latency: r.Latency, Outcomes: r.Outcomes,
		Scheduled: r.Load.Scheduled, Errors: r.errorCount(),
	}
	line, err := c.followQueued(r)
	for _, outcome := range history.Outcomes() {
		if c.isRefusal(outcome) {
			s.TurnedAway += r.Outcomes[outcome.String()] + line.ended[outcome]
		}
	}
	s.Errors += line.ended[history.Unknown]
	unserved := 100 * float64(s.Errors+s.TurnedAway) / float64(max(s.Scheduled, 1))
	answering := r.Series.growth(r.DuringLoad(r.Series.Latency["p50"]))
	switch {
	case slices.ContainsFunc(r.Invariants, func(i Invariant) bool { return i.Status == Violated }):
		s.Result, s.Reason = Violated, r.Reasons[0]
	case r.Verdict == Fail:
		s.Result, s.Reason = Missed, r.Reasons[0]
	case r.Verdict != Pass:
		s.Result, s.Reason = Unjudged, r.Reasons[0]
	case unserved > c.ErrorLimit:
		s.Result, s.Reason = Missed, fmt.Sprintf("%.3g%% of the buys were refused or got no answer", unserved)
	case c.isFallingBehind(answering):
		s.Result, s.Reason = Missed,
			fmt.Sprintf("the service could not keep up: the latency grew by %s in %s", answering.by, answering.over)
	case c.isFallingBehind(line.growth):
		s.Result, s.Reason = Missed,
			fmt.Sprintf("the service could not keep up: the wait of a queued buy grew by %s in %s", line.by, line.over)
	}
	if restarted := r.exitSummaries(true); s.Reason == "" {
		s.Reason = strings.Join(restarted, "; ")
	} else if restarted != nil {
		s.Reason += "; " + strings.Join(restarted, "; ")
	}
	return s, err
}

func (c *Capacity) isRefusal(outcome history.Outcome) bool {
	sale := c.question.Scenario.Sale
	return outcome == history.Throttled || outcome == history.Rejected ||
		outcome == history.Closed && sale.Opens == 0 && sale.Closes == 0
}

// growth is how a wait changed from the first third of a step to the last.
type growth struct{ by, over Milliseconds }

func (c *Capacity) isFallingBehind(g growth) bool {
	return g.by > mostDrift*g.over && g.by > noiseShare*c.P99Limit
}

// queuedBuys is what became of the buys that were first answered queued, which takes a service no time.
type queuedBuys struct {
	growth
	ended [history.OutcomeLimit]int64
}

func (c *Capacity) followQueued(r *Report) (line queuedBuys, _ error) {
	if r.Outcomes[history.Queued.String()] == 0 {
		return line, nil
	}
	run, err := r.Evidence()
	if err != nil {
		return line, err
	}
	length := c.question.Scenario.Length()
	var waited, buys [3]time.Duration
	err = run.Requests(func(buy *history.Request) {
		if buy.Action == history.Buy && buy.Outcome == history.Queued && !buy.Late && !buy.Bot {
			third := min(3*buy.Scheduled/length, 2)
			waited[third], buys[third] = waited[third]+buy.Resolved-buy.Scheduled, buys[third]+1
			line.ended[buy.Final]++
		}
	})
	if buys[0] > 0 && buys[2] > 0 {
		line.growth = growth{ms(waited[2]/buys[2] - waited[0]/buys[0]), ms(2 * length / 3)}
	}
	return line, err
}

func (s CapacityStep) throttled() int64 { return s.Outcomes[history.Throttled.String()] }

// Summary is the result with its reason.
func (s CapacityStep) Summary() string {
	if s.Reason == "" {
		return s.Result
	}
	return s.Result + ": " + s.Reason
}

// growth compares the medians of a curve's first and last thirds, which a passing stall does not move.
func (s Series) growth(latency Curve) growth {
	third := len(latency) / 3
	first, last := latency[:third].values(), latency[len(latency)-third:].values()
	if len(first) == 0 || len(last) == 0 {
		return growth{}
	}
	return growth{Milliseconds(last[len(last)/2] - first[len(first)/2]), Milliseconds(len(latency)-third) * s.Step}
}

// values are what was measured, sorted.
func (c Curve) values() (sorted []float64) {
	for _, value := range c {
		if value != nil {
			sorted = append(sorted, *value)
		}
	}
	slices.Sort(sorted)
	return sorted
}
