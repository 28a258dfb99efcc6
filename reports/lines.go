package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/judge"
	"seckillctl/internal/judge/measure"
	"seckillctl/internal/judge/phrase"
)

const emulatedWarning = "Redis was emulated (miniredis), so the timings do not show real performance"

func (r *Report) subject() string {
	subject := r.Run.Scenario + " on " + cmp.Or(r.Run.Target, r.Run.Strategy)
	if r.Shard != nil {
		subject += fmt.Sprintf(", shard %d/%d", r.Shard.Index, r.Shard.Count)
	}
	if r.Run.Work > 0 {
		subject += fmt.Sprintf(", with %s of work per win", r.Run.Work)
	}
	return subject
}

func (r *Report) targetLine() string {
	switch {
	case !r.Run.Audited:
		return "not checked"
	case r.Run.TargetDown != "":
		return "not alive: " + r.Run.TargetDown
	}
	return "alive"
}

func (r *Report) ordersLine() string {
	o := r.Orders
	if !o.Read {
		return phrase.Comma(o.Won) + " won; the orders were not read"
	}
	line := fmt.Sprintf("%s won, %s stored, %s missing",
		phrase.Comma(o.Won), phrase.Comma(o.Stored), phrase.Comma(o.Missing))
	if o.Recovered > 0 {
		line += fmt.Sprintf(", %s stored without a clear answer to the buyer", phrase.Comma(o.Recovered))
	}
	if o.Stored > o.Live {
		line += fmt.Sprintf(", %s cancelled", phrase.Comma(o.Stored-o.Live))
	}
	if o.Backlog != nil {
		line += "; backlog " + phrase.Comma(*o.Backlog)
	}
	return line
}

func (r *Report) loadLines() []string {
	l := r.Load
	line := fmt.Sprintf("%s requests from %s buyers at %s/s",
		phrase.Comma(l.Sent), phrase.Comma(l.Buyers), phrase.Comma(l.AchievedQPS))
	if l.TargetQPS > 0 {
		line += fmt.Sprintf(" (planned %s/s)", phrase.Comma(l.TargetQPS))
	}
	if l.NotSent > 0 {
		line += fmt.Sprintf("; %s more were not sent", phrase.Comma(l.NotSent))
	}
	lines := []string{line, outcomesLine(r.Outcomes)}
	if l.Bottleneck == string(measure.Neither) {
		lines = append(lines, "bottleneck: neither generator nor target")
	} else {
		lines = append(lines, fmt.Sprintf("bottleneck: the %s (%s)", l.Bottleneck, l.BottleneckNote))
	}
	lines = append(lines, r.mergeLines()...)
	if late := r.LateBuyers; late.Requests > 0 {
		lines = append(lines,
			fmt.Sprintf("late buyers: %s requests, %s won (at most %s buyers)",
				phrase.Comma(late.Requests), phrase.Comma(late.Won), phrase.Comma(late.Cap)))
	}
	return slices.DeleteFunc(lines, func(line string) bool { return line == "" })
}

func outcomesLine(counts map[string]int64) string {
	var parts []string
	for _, outcome := range history.OutcomeNames() {
		if counts[outcome] > 0 {
			parts = append(parts, phrase.Comma(counts[outcome])+" "+outcome)
		}
	}
	return strings.Join(parts, ", ")
}

func (r *Report) mergeLines() []string {
	if r.Merge == nil {
		return nil
	}
	var whole int
	var latest judge.Milliseconds
	for _, shard := range r.Merge.Shards {
		if latest = max(latest, shard.StartedLate); shard.History == string(history.Present) {
			whole++
		}
	}
	clocks := "the clock difference was not measured"
	if r.Merge.ClocksTrusted {
		clocks = "the clocks were assumed to agree"
	} else if r.Merge.ClockSkew != nil {
		clocks = fmt.Sprintf("the clocks differ by at most %s", r.Merge.ClockSkew)
	}
	return []string{
		fmt.Sprintf("merged from %d of %d shards; %s; the last shard started %s late",
			whole, len(r.Merge.Shards), clocks, latest),
	}
}

func (r *Report) crowdLines() []string {
	if r.Crowds == nil {
		return nil
	}
	lines := []string{"people: " + r.Crowds.People.String()}
	if r.Crowds.Bots != nil {
		lines = append(lines, "bots: "+r.Crowds.Bots.String())
	}
	return lines
}

// shownRoutes is none if there is only the buy, which the other figures cover.
func (r *Report) shownRoutes() []judge.Route {
	if len(r.Routes) == 1 && r.Routes[0].Name == history.Buy.String() {
		return nil
	}
	return r.Routes
}

func (r *Report) routeLines() []string {
	if len(r.shownRoutes()) == 0 {
		return nil
	}
	rows := [][]string{{"route", "requests", "p50", "p99", "max", "outcomes"}}
	for _, route := range r.Routes {
		l := route.Latency
		rows = append(rows, []string{
			route.Name, phrase.Comma(route.Count), l.P50.String(), l.P99.String(), l.Max.String(), route.Told(),
		})
	}
	return aligned(rows)
}

const metricsNote = "the server's own metrics, which no check relies on"

func (r *Report) serverLines() []string {
	moved := slices.DeleteFunc(slices.Clone(r.Diagnosis), judge.Metric.IsRoutine)
	if len(moved) == 0 {
		return nil
	}
	return append([]string{metricsNote + ":"}, phrase.Each(moved, judge.Metric.String)...)
}

func (r *Report) baselineLines() []string {
	if r.Baseline == nil {
		return nil
	}
	rows := [][]string{{"figure", "baseline", "this run", "change", ""}}
	for _, d := range r.Baseline.Differences {
		rows = append(rows, []string{d.Figure, d.Was, d.Is, d.Change, map[bool]string{true: "worse"}[d.Regressed]})
	}
	lines := []string{fmt.Sprintf("run %s (%s), tolerance %s", r.Baseline.ID, r.Baseline.Verdict, r.Baseline.Tolerance)}
	for _, warning := range r.Baseline.Warnings {
		lines = append(lines, "warning, not comparable: "+warning)
	}
	return append(lines, aligned(rows)...)
}
