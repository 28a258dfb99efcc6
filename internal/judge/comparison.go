package judge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/evidence/runfolder"
	"seckillctl/internal/judge/invariant"
	"seckillctl/scenarios"
)

// Status is how far a Summary got.
type Status string

// The statuses.
const (
	Complete   Status = "complete"   // every run was made
	Unfinished Status = "unfinished" // it was interrupted, or is still running
	Broken     Status = "broken"     // a stack could not start, or stopped working
)

// Comparison is the content of compare.json: one scenario on several strategies.
type Comparison struct {
	FormatVersion int               `json:"format_version"`
	Status        Status            `json:"status"`
	Scenario      string            `json:"scenario"`
	Stack         string            `json:"stack"`
	Settings      map[string]string `json:"settings"`
	Machine       string            `json:"machine,omitempty"`
	Version       string            `json:"seckillctl,omitempty"`
	Emulated      bool              `json:"emulated"`
	Repeat        string            `json:"repeat"`
	Rows          []ComparedRun     `json:"rows"`
	NotRun        []Absence         `json:"not_run"`
	LeftOut       []Absence         `json:"left_out"`
}

// Absence says why a strategy has no row.
type Absence struct {
	Strategy string `json:"strategy"`
	Reason   string `json:"reason"`
}

// ComparedRun is a row. Its run folder is named after the strategy.
type ComparedRun struct {
	Strategy string   `json:"strategy"`
	Verdict  Verdict  `json:"verdict"`
	Reasons  []string `json:"reasons"`
	Broken   []string `json:"broken_invariants"`
	Pace
	P99       *Milliseconds `json:"p99_ms"` // null if no buy was sent
	Scheduled int64         `json:"scheduled"`
	Errors    int64         `json:"errors"`
	Throttled int64         `json:"throttled"`
	Rejected  int64         `json:"rejected"`
}

// NewComparison is a comparison in which none of the strategies has run yet.
func NewComparison(scenario scenarios.Scenario, strategies []string, leftOut []Absence, repeat string) *Comparison {
	parts := scenario.Stack
	c := &Comparison{
		FormatVersion: runfolder.FormatVersion, Status: Unfinished, Scenario: scenario.Name, Repeat: repeat,
		Settings: map[string]string{},
		Stack: fmt.Sprintf("%s Redis, %s and %s, %s, %s of work",
			parts.Redis, parts.Queue, parts.DB, english.Plural(parts.Servers, "server", ""), parts.Work),
		Rows: []ComparedRun{}, LeftOut: append([]Absence{}, leftOut...),
	}
	for _, name := range strategies {
		c.NotRun = append(c.NotRun, Absence{name, "the comparison ended before this strategy was run"})
	}
	return c
}

// Add gives a row to a report.
func (c *Comparison) Add(r *Report) error {
	a, err := r.analysis()
	if err != nil {
		return err
	}
	pace, err := a.pace()
	if err != nil {
		return err
	}
	row := ComparedRun{
		Strategy: r.Run.Strategy, Verdict: r.Verdict, Reasons: r.Reasons, Broken: []string{}, Pace: pace,
		Scheduled: r.Load.Scheduled, Errors: r.errorCount(),
		Throttled: r.Outcomes[history.Throttled.String()], Rejected: r.Outcomes[history.Rejected.String()],
	}
	if r.Latency.Count > 0 {
		row.P99 = new(r.Latency.P99)
	}
	for _, inv := range r.Invariants {
		if inv.Status == string(invariant.Violated) {
			row.Broken = append(row.Broken, inv.ID)
		}
	}
	if c.Settings == nil {
		c.Settings = map[string]string{}
	}
	for name, value := range r.Run.Settings {
		if name != "target" && value != "" { // the target names the strategy; Stack has the rest of it
			c.Settings[name] = value
		}
	}
	c.Machine, c.Version, c.Emulated = r.Run.Machine, r.Run.Version, c.Emulated || r.Run.Emulated
	c.Rows = append(c.Rows, row)
	c.NotRun = slices.DeleteFunc(c.NotRun, func(a Absence) bool { return a.Strategy == row.Strategy })
	if len(c.NotRun) == 0 {
		c.Status = Complete
	}
	return nil
}

// Abandon records that a strategy's rehearsal ended without a verdict, and the status that this gives the comparison.
func (c *Comparison) Abandon(strategy, reason string, status Status) {
	c.Status = status
	for i := range c.NotRun {
		if c.NotRun[i].Strategy == strategy {
			c.NotRun[i].Reason, _, _ = strings.Cut(reason, "\n")
		}
	}
}

// Standing is how far a row's speed can be trusted. Higher is better.
type Standing int

// The standings.
const (
	Wrong    Standing = iota // it violated an invariant
	Unproven                 // it was inconclusive, or missed a threshold
	Passed
)

// Standing says how far the row's speed can be trusted.
func (r ComparedRun) Standing() Standing {
	switch {
	case len(r.Broken) > 0:
		return Wrong
	case r.Verdict == Pass:
		return Passed
	}
	return Unproven
}

// Ranked puts every wrong design below every other, however fast it was.
func (c *Comparison) Ranked() []ComparedRun {
	return slices.SortedStableFunc(slices.Values(c.Rows), func(a, b ComparedRun) int {
		return cmp.Or(cmp.Compare(b.Standing(), a.Standing()), cmp.Compare(b.WinsPerSecond, a.WinsPerSecond))
	})
}
