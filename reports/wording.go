package reports

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/judge/measure"
)

// The sentences that every format for people shares.

const emulatedWarning = "Redis was emulated (miniredis), so the timings mean nothing"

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

func (r *Report) booksLine() string {
	o := r.Orders
	if !o.Read {
		return fmt.Sprintf("%d won; the orders were not read", o.Won)
	}
	line := fmt.Sprintf("%d won, %d stored, %d missing", o.Won, o.Stored, o.Missing)
	if o.Recovered > 0 {
		line += fmt.Sprintf(", %d recovered", o.Recovered)
	}
	if o.Stored > o.Live {
		line += fmt.Sprintf(", %d cancelled", o.Stored-o.Live)
	}
	if o.Backlog != nil {
		line += fmt.Sprintf("; backlog %d", *o.Backlog)
	}
	return line
}

func (r *Report) storeLines() (lines []string) {
	for _, store := range slices.Sorted(maps.Keys(r.Stock.Remaining)) {
		left, sold := r.Stock.Remaining[store], r.Orders.LiveUnits
		line := fmt.Sprintf("%s: %d left", store, left)
		if r.Orders.Read {
			line += fmt.Sprintf(" + %d sold = %d", sold, left+sold)
		}
		if r.Orders.Read && left+sold != r.Stock.Initial {
			line += fmt.Sprintf(", expected %d", r.Stock.Initial)
		}
		lines = append(lines, line)
	}
	return lines
}

func (r *Report) loadLines() []string {
	l := r.Load
	line := fmt.Sprintf("%s requests from %s buyers at %s/s", comma(l.Sent), comma(l.Buyers), comma(l.AchievedQPS))
	if l.TargetQPS > 0 {
		line += fmt.Sprintf(" (target %s/s)", comma(l.TargetQPS))
	}
	if l.NotSent > 0 {
		line += fmt.Sprintf("; %s more not sent", comma(l.NotSent))
	}
	lines := []string{line, outcomesLine(r.Outcomes)}
	if l.Bottleneck == string(measure.Neither) {
		lines = append(lines, "bottleneck: neither generator nor target")
	} else {
		lines = append(lines, fmt.Sprintf("bottleneck: the %s (%s)", l.Bottleneck, l.BottleneckNote))
	}
	lines = append(lines, r.mergeLines()...)
	if late := r.LateBuyers; late.Requests > 0 {
		lines = append(lines, fmt.Sprintf("late buyers: %s requests, %s won (cap %s buyers)", comma(late.Requests), comma(late.Won), comma(late.Cap)))
	}
	return slices.DeleteFunc(lines, func(line string) bool { return line == "" })
}

func outcomesLine(counts map[string]int64) string {
	var parts []string
	for _, outcome := range history.OutcomeNames() {
		if counts[outcome] > 0 {
			parts = append(parts, comma(counts[outcome])+" "+outcome)
		}
	}
	return strings.Join(parts, ", ")
}

func (l latency) String() string {
	return fmt.Sprintf("p50 %s, p99 %s, p99.9 %s, max %s", l.P50, l.P99, l.P999, l.Max)
}

func (s stageFigures) errorRate() string {
	return fmt.Sprintf("%.2f%%", 100*float64(s.NotSent+s.Outcomes[history.Unknown.String()])/float64(max(s.Scheduled, 1)))
}

func (e example) String() string {
	var who []string
	if e.Buyer != "" {
		who = append(who, "buyer "+e.Buyer)
	}
	if e.Order != "" {
		who = append(who, "order "+e.Order)
	}
	return strings.Join(append(who, "at "+e.At.clock()), ", ") + ": " + e.Detail
}

func (e example) faults() string {
	var near []string
	for _, pair := range [][2]string{{"after", e.FaultBefore}, {"during", e.FaultActive}, {"before", e.FaultAfter}} {
		if pair[1] != "" {
			near = append(near, pair[0]+" "+pair[1])
		}
	}
	return strings.Join(near, ", ")
}

func (e example) withFaults() string {
	if near := e.faults(); near != "" {
		return e.String() + " (" + near + ")"
	}
	return e.String()
}

// Asked is exported for the page's template, as Told is.
func (r request) Asked() string {
	asked := strings.TrimSpace(r.Action + " " + r.View)
	if r.Action == history.Buy.String() {
		asked += fmt.Sprint(" ", r.Quantity)
	}
	switch {
	case r.Late:
		asked += " (late)"
	case r.Bot:
		asked += " (bot)"
	case r.AtDeadline && r.Action == history.Pay.String():
		asked += " (at the deadline)"
	}
	return asked
}

func (r request) Told() string {
	switch afterSale := r.Action == history.Pay.String() || r.Action == history.Cancel.String(); {
	case afterSale && r.Outcome == history.Won.String():
		return "acknowledged"
	case r.Final != "":
		return r.Outcome + ", then " + r.Final
	case r.Cause != "":
		return r.Outcome + " (" + r.Cause + ")"
	}
	return r.Outcome
}

func (f fault) String() string {
	line := f.Kind
	if f.Node != "" {
		line += " (" + f.Node + ")"
	}
	line += " at " + f.At.clock() + map[bool]string{true: ": landed", false: ": did not land"}[f.Landed]
	if f.Unconfirmed {
		line += " (unconfirmed)"
	}
	if f.Recovery != nil {
		line += ", recovered in " + f.Recovery.String()
	} else {
		line += ", no recovery was seen"
	}
	if f.Resumed != nil {
		line += fmt.Sprintf(", selling %s after the promotion", f.Resumed)
	}
	return line + ", " + comma(f.Errors) + map[bool]string{true: " error", false: " errors"}[f.Errors == 1]
}

func (t threshold) String() string {
	if t.Actual == "" {
		return fmt.Sprintf("%s %s (limit %s)", t.ID, t.Status, t.Limit)
	}
	return fmt.Sprintf("%s %s: %s (limit %s)", t.ID, t.Status, t.Actual, t.Limit)
}

func (g errorGroup) String() string {
	line := fmt.Sprintf("%s x %s %s: %s", comma(g.Count), g.Action, g.Outcome, g.Cause)
	if g.Status != 0 {
		line += fmt.Sprintf(", status %d", g.Status)
	}
	if g.Reply != "" {
		line += ": " + g.Reply
	}
	return line
}
