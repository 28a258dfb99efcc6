package judge

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/judge/measure"
	"seckillctl/internal/judge/phrase"
	"seckillctl/scenarios"
)

// Baseline is the comparison of a run with an earlier one.
type Baseline struct {
	ID          string       `json:"id"`
	Verdict     Verdict      `json:"verdict"`
	Tolerance   string       `json:"tolerance"`
	Warnings    []string     `json:"warnings"` // why the two runs are not comparable
	Differences []Difference `json:"differences"`
}

// Difference is one figure in the baseline and in this run.
type Difference struct {
	Figure    string `json:"figure"`
	Was       string `json:"baseline"`
	Is        string `json:"current"`
	Change    string `json:"change,omitempty"`
	Regressed bool   `json:"regressed"`
}

// comparedFigure is a figure that two runs are compared by.
type comparedFigure struct {
	name           string
	read           func(*Report) (value float64, measured bool)
	show           func(float64) string
	higherIsBetter bool
	noise          float64 // a smaller change fails nothing, however large its share: 0.2 ms can double by chance
}

func showTime(value float64) string {
	if math.IsInf(value, 1) {
		return "never"
	}
	return Milliseconds(value).String()
}

func showRate(value float64) string    { return phrase.Comma(value) + "/s" }
func showPercent(value float64) string { return fmt.Sprintf("%.2f%%", value) }

var comparedFigures = []comparedFigure{
	{name: "achieved rate", show: showRate, higherIsBetter: true, read: func(r *Report) (float64, bool) {
		return r.Load.AchievedQPS, r.Load.Sent > 0
	}},
	{name: "p50", show: showTime, noise: 2, read: func(r *Report) (float64, bool) {
		return float64(r.Latency.P50), r.Latency.Count > 0
	}},
	{name: "p99", show: showTime, noise: 20, read: func(r *Report) (float64, bool) {
		return float64(r.Latency.P99), r.Latency.Count > 0
	}},
	{name: "p99 of wins", show: showTime, noise: 50, read: func(r *Report) (float64, bool) {
		won := r.LatencyByOutcome[history.Won.String()]
		return float64(won.P99), won.Count > 0
	}},
	{name: "error rate", show: showPercent, noise: 0.1, read: (*Report).ErrorPercent},
	{name: "order lag", show: showTime, noise: 500, read: func(r *Report) (float64, bool) {
		return float64(*cmp.Or(r.Orders.Lag, new(Milliseconds))), r.Orders.Lag != nil
	}},
	{name: "recovery", show: showTime, noise: 1000, read: (*Report).slowestRecovery},
}

// errorCount counts the scheduled buys that got no usable answer.
func (r *Report) errorCount() int64 { return r.Load.NotSent + r.Outcomes[history.Unknown.String()] }

// ErrorPercent is the share of the scheduled buys that got no usable answer.
func (r *Report) ErrorPercent() (percent float64, measured bool) {
	return percentOf(r.errorCount(), r.Load.Scheduled), r.Load.Scheduled > 0
}

func (r *Report) slowestRecovery() (slowest float64, measured bool) {
	for _, f := range r.Faults {
		if f.Recovery == nil {
			return math.Inf(1), true
		}
		slowest = max(slowest, float64(*f.Recovery))
	}
	return slowest, len(r.Faults) > 0
}

// Compare adds the differences from a baseline, and fails a pass if a figure is worse by more than the tolerance.
func (r *Report) Compare(baseline *Report, tolerance scenarios.Percent) {
	c := &Baseline{
		ID: baseline.Run.ID, Verdict: baseline.Verdict, Tolerance: tolerance.String(),
		Warnings: r.whyNotComparable(baseline), Differences: []Difference{},
	}
	var regressions []string
	for _, figure := range comparedFigures {
		d, shown := figure.compare(baseline, r, float64(tolerance)/100)
		if shown {
			c.Differences = append(c.Differences, d)
		}
		if d.Regressed {
			regressions = append(regressions,
				fmt.Sprintf("%s went from %s in the baseline to %s, which is worse by more than the tolerance of %s",
					d.Figure, d.Was, d.Is, tolerance))
		}
	}
	for _, is := range r.Invariants {
		for _, was := range baseline.Invariants {
			if was.ID == is.ID && was.Status != is.Status {
				c.Differences = append(c.Differences, Difference{Figure: is.ID, Was: was.Status, Is: is.Status})
			}
		}
	}
	// An inconclusive run stays inconclusive: its figures are not reliable enough to fail it.
	if r.Baseline = c; regressions != nil && r.Verdict == Pass {
		r.Verdict, r.Reasons = Fail, nil
	}
	r.Reasons = append(r.Reasons, regressions...)
}

func (figure comparedFigure) compare(baseline, current *Report, tolerance float64) (d Difference, shown bool) {
	was, measuredBefore := figure.read(baseline)
	is, measuredNow := figure.read(current)
	d = Difference{Figure: figure.name, Was: "none", Is: "none"}
	if measuredBefore {
		d.Was = figure.show(was)
	}
	if measuredNow {
		d.Is = figure.show(is)
	}
	if measuredBefore && measuredNow {
		worse := is - was
		if figure.higherIsBetter {
			worse = -worse
		}
		if d.Regressed = worse > figure.noise && worse > tolerance*was; was > 0 && !math.IsInf(is+was, 1) {
			d.Change = fmt.Sprintf("%+d%%", int64(math.Round(100*(is-was)/was)))
		}
	}
	return d, measuredBefore || measuredNow
}

func (r *Report) whyNotComparable(baseline *Report) []string {
	warnings := []string{}
	differ := func(what, was, is string) {
		if was != is {
			warnings = append(warnings,
				fmt.Sprintf("%s was %s in the baseline, and is %s in this run",
					what, cmp.Or(was, "none"), cmp.Or(is, "none")))
		}
	}
	for _, setting := range slices.Sorted(maps.Keys(r.Run.Settings)) {
		differ("the "+setting, baseline.Run.Settings[setting], r.Run.Settings[setting])
	}
	differ("the machine", baseline.Run.Machine, r.Run.Machine)
	for i, run := range []*Report{baseline, r} {
		which := [...]string{"the baseline", "this run"}[i]
		if run.Run.Emulated {
			warnings = append(warnings, "Redis was emulated in "+which)
		}
		if run.Load.Bottleneck == string(measure.Generator) {
			warnings = append(warnings, "the generator was the bottleneck in "+which)
		}
		if run.Verdict == Inconclusive {
			warnings = append(warnings, which+" is inconclusive")
		}
	}
	return warnings
}
