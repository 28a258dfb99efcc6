package reports

import (
	"fmt"
	"slices"

	"seckillctl/internal/check"
	"seckillctl/internal/history"
)

// violated is how a step ends that broke an invariant. The others end as a threshold does.
const violated = string(check.Violated)

const (
	// mostDrift is how fast the latency may grow, in seconds a second: the share by which a rate exceeds the service's own.
	mostDrift = 0.02
	// noiseShare is the share of the limit of p99 below which a growth is taken for noise.
	noiseShare = 0.1
)

type step struct {
	QPS       int              `json:"qps"`
	Folder    string           `json:"folder"`
	Result    string           `json:"result"` // met, missed, violated or unknown
	Reason    string           `json:"reason,omitempty"`
	Achieved  float64          `json:"achieved_qps"`
	Latency   latency          `json:"latency_ms"`
	Scheduled int64            `json:"scheduled"`
	Errors    int64            `json:"errors"`
	Outcomes  map[string]int64 `json:"outcomes"`

	report *Report // nil in a search that was read from its file
}

// judge asks more than the run's verdict: a service that keeps its thresholds by refusing buyers, or only because
// the step was short, has not held the rate.
func (c *Capacity) judge(qps int, folder string, r *Report) step {
	s := step{
		QPS: qps, Folder: folder, Result: met, Achieved: r.Load.AchievedQPS, Latency: r.Latency, Outcomes: r.Outcomes, report: r,
		Scheduled: r.Load.Scheduled, Errors: r.Load.NotSent + r.Outcomes[history.Unknown.String()],
	}
	unserved := 100 * float64(s.Errors+s.throttled()) / float64(max(s.Scheduled, 1))
	growth, over := r.Series.growth(r.duringLoad(r.Series.Latency["p50"]))
	switch {
	case slices.ContainsFunc(r.Invariants, func(i invariant) bool { return i.Status == violated }):
		s.Result, s.Reason = violated, r.Reasons[0]
	case r.Verdict == Fail:
		s.Result, s.Reason = missed, r.Reasons[0]
	case r.Verdict != Pass:
		s.Result, s.Reason = unjudged, r.Reasons[0]
	case unserved > c.ErrorLimit:
		s.Result, s.Reason = missed, fmt.Sprintf("%.3g%% of the buys were throttled or got no answer", unserved)
	case growth > mostDrift*over && growth > noiseShare*c.P99Limit:
		s.Result, s.Reason = missed, fmt.Sprintf("it fell behind: the latency grew by %s in %s", growth, over)
	}
	return s
}

func (s step) throttled() int64 { return s.Outcomes[history.Throttled.String()] }

func (s step) summary() string {
	if s.Reason == "" {
		return s.Result
	}
	return s.Result + ": " + s.Reason
}

// growth compares the medians of a curve's first and last thirds, which a passing stall does not move.
func (s series) growth(latency curve) (by, over milliseconds) {
	third := len(latency) / 3
	first, last := latency[:third].values(), latency[len(latency)-third:].values()
	if len(first) == 0 || len(last) == 0 {
		return 0, 0
	}
	return milliseconds(last[len(last)/2] - first[len(first)/2]), milliseconds(len(latency)-third) * s.Step
}

// values are what was measured, sorted.
func (c curve) values() (sorted []float64) {
	for _, value := range c {
		if value != nil {
			sorted = append(sorted, *value)
		}
	}
	slices.Sort(sorted)
	return sorted
}
