package judge

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/judge/phrase"
)

// The one-line descriptions of the parts of a report, which every format for people shares.

func (l Latency) String() string {
	return fmt.Sprintf("p50 %s, p99 %s, p99.9 %s, max %s", l.P50, l.P99, l.P999, l.Max)
}

// ErrorRate is the share of the stage's buys that got no usable answer.
func (s StageFigures) ErrorRate() string {
	return fmt.Sprintf("%.2f%%",
		100*float64(s.NotSent+s.Outcomes[history.Unknown.String()])/float64(max(s.Scheduled, 1)))
}

func (e Example) String() string {
	var who []string
	if e.Buyer != "" {
		who = append(who, "buyer "+e.Buyer)
	}
	if e.Order != "" {
		who = append(who, "order "+e.Order)
	}
	return strings.Join(append(who, "at "+e.At.Clock()), ", ") + ": " + e.Detail
}

// NearbyFaults names the faults before, during and after the case.
func (e Example) NearbyFaults() string {
	var near []string
	for _, pair := range [][2]string{{"after", e.FaultBefore}, {"during", e.FaultActive}, {"before", e.FaultAfter}} {
		if pair[1] != "" {
			near = append(near, pair[0]+" "+pair[1])
		}
	}
	return strings.Join(near, ", ")
}

// WithFaults is String followed by the NearbyFaults.
func (e Example) WithFaults() string {
	if near := e.NearbyFaults(); near != "" {
		return e.String() + " (" + near + ")"
	}
	return e.String()
}

// Asked names the request, as in "buy 1 unit (late)".
func (r Request) Asked() string {
	asked := cmp.Or(r.Step, strings.TrimSpace(r.Action+" "+r.View))
	if r.Action == history.Buy.String() {
		asked += fmt.Sprint(" ", r.Quantity, map[bool]string{true: " unit", false: " units"}[r.Quantity == 1])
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

// Told describes the answer.
func (r Request) Told() string {
	switch afterSale := r.Action == history.Pay.String() || r.Action == history.Cancel.String(); {
	case afterSale && r.Outcome == history.Won.String():
		return "accepted"
	case r.Final != "":
		return r.Outcome + ", then " + r.Final
	case r.Cause != "":
		return r.Outcome + " (" + r.Cause + ")"
	}
	return r.Outcome
}

// Name tells the fault from the others of its run, as in "kill (api) at 2.00 s".
func (f Fault) Name() string { return phrase.Fault(f.Kind, f.Node) + " at " + f.At.Clock() }

func (f Fault) String() string {
	line := f.Name() + map[bool]string{true: ": hit the sale", false: ": did not hit the sale"}[f.Landed]
	var why string
	if !f.Landed { // without the reason, the recovery and the errors below would seem to contradict this
		why, _, _ = strings.Cut(f.Note, "; ")
	}
	if why != "" {
		line += " (" + why + ")"
	} else if f.Unconfirmed {
		line += " (no confirm command)"
	}
	if f.Recovery != nil {
		line += ", recovered in " + f.Recovery.String()
	} else {
		line += ", no recovery was seen"
	}
	if f.Resumed != nil {
		line += fmt.Sprintf(", selling again %s after the replica was promoted", f.Resumed)
	}
	return line + ", " + phrase.Comma(f.Errors) + map[bool]string{true: " error", false: " errors"}[f.Errors == 1]
}

func (t Threshold) String() string {
	if t.Actual == "" {
		return fmt.Sprintf("%s %s (limit %s)", t.ID, t.Status, phrase.SpaceUnit(t.Limit))
	}
	return fmt.Sprintf("%s %s: %s (limit %s)", t.ID, t.Status, t.Actual, phrase.SpaceUnit(t.Limit))
}

func (g ErrorGroup) String() string {
	line := fmt.Sprintf("%s x %s %s: %s", phrase.Comma(g.Count), g.Action, g.Outcome, g.Cause)
	if g.Status != 0 {
		line += fmt.Sprintf(", status %d", g.Status)
	}
	if g.Reply != "" {
		line += ": " + g.Reply
	}
	return line
}

func (c Crowd) String() string {
	line := fmt.Sprintf("%s accounts, %s requests, %s wins (%.1f%% of all, %.3g per account)",
		phrase.Comma(c.Accounts), phrase.Comma(c.Requests), phrase.Comma(c.Wins), c.WinsPercent, c.WinsPerAccount)
	if c.RefusedPercent != nil {
		line += fmt.Sprintf(", %.3g%% throttled or rejected", *c.RefusedPercent)
	}
	return line
}

// Told lists the outcomes, the most frequent first.
func (r Route) Told() string {
	names := slices.Sorted(maps.Keys(r.Outcomes))
	slices.SortStableFunc(names, func(a, b string) int { return int(r.Outcomes[b] - r.Outcomes[a]) })
	count := func(name string) string { return phrase.Comma(r.Outcomes[name]) + " " + name }
	return strings.Join(phrase.Each(names, count), ", ")
}

func (m Metric) String() string {
	name := m.Name
	if len(m.Labels) > 0 {
		values := phrase.Each(slices.Sorted(maps.Keys(m.Labels)), func(label string) string { return m.Labels[label] })
		name += " (" + strings.Join(values, ", ") + ")"
	}
	switch {
	case m.Value == 0:
		return name + ": 0"
	case m.PeakPerSecond == nil:
		return fmt.Sprintf("%s: %s at its peak", name, amount(m.Value))
	}
	return fmt.Sprintf("%s: %s, at most %s/s", name, amount(m.Value), amount(*m.PeakPerSecond))
}

// amount keeps a fraction only where it matters, as in a count of seconds.
func amount(n float64) string {
	if math.Abs(n) < 10 {
		return fmt.Sprintf("%.3g", n)
	}
	return humanize.Commaf(math.Round(n))
}
