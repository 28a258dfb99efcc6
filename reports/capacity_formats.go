package reports

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/evidence/runfolder"
	"seckillctl/internal/judge"
	"seckillctl/internal/judge/phrase"
	"seckillctl/internal/judge/ratesearch"
)

// Render implements Summary.
func (c *Capacity) Render(w io.Writer, format, dir string) error {
	writers := summaryWriters[*Capacity]{writeCapacityText, writeCapacityHTML, writeCapacityMarkdown}
	return writers.render(c, w, format, dir)
}

// Save stores the search as it stands.
func (c *Capacity) Save(folder runfolder.Folder) error {
	return saveSummary(c, folder, runfolder.CapacityHTML, runfolder.CapacityMarkdown, runfolder.Capacity)
}

func (c *Capacity) limits() string {
	return fmt.Sprintf("the limits of %s for p99 and %g%% for errors", c.P99Limit, c.ErrorLimit)
}

func (c *Capacity) headline() string {
	rate := phrase.Comma(c.QPS) + " buys a second"
	if c.AtLeast {
		rate = "at least " + rate
	}
	violated := func(s judge.CapacityStep) bool { return s.Result == judge.Violated }
	if at := slices.IndexFunc(c.byRate(), violated); at >= 0 {
		wrong := c.byRate()[at]
		text := fmt.Sprintf("At %s buys a second, %s.", phrase.Comma(wrong.QPS), wrong.Reason)
		if bounds := ratesearch.Bound(c.Tries()); bounds.Confirmed() {
			text += fmt.Sprintf(" Two runs at %s showed nothing wrong, but a race condition can occur at any rate.",
				phrase.Comma(bounds.Best))
		}
		return text
	}
	switch {
	case c.Status != Complete:
		return "The search did not finish, so it has no answer."
	case c.Emulated:
		return emulatedWarning + "."
	case c.QPS > 0 && !c.Audited:
		return fmt.Sprintf("The service answers %s within %s. A second run confirmed this. No orders were audited.",
			rate, c.limits())
	case c.QPS > 0:
		return fmt.Sprintf("The service handles %s within %s. A second run confirmed this.", rate, c.limits())
	case ratesearch.Bound(c.Tries()).Best > 0:
		return fmt.Sprintf("No rate passed twice in %d steps; the speed of the machine or the service varies too much.",
			len(c.Steps))
	}
	return fmt.Sprintf("No tested rate stayed within %s.", c.limits())
}

func (c *Capacity) byRate() []judge.CapacityStep {
	return slices.SortedStableFunc(slices.Values(c.Steps), func(a, b judge.CapacityStep) int {
		return cmp.Compare(a.QPS, b.QPS)
	})
}

var capacityHeader = []string{"rate", "achieved", "p50", "p99", "errors", "refused", "result"}

func stepCells(s judge.CapacityStep) []string {
	p50, p99 := "-", "-"
	if s.Latency.Count > 0 {
		p50, p99 = s.Latency.P50.String(), s.Latency.P99.String()
	}
	return []string{
		phrase.Comma(s.QPS), phrase.Comma(s.Achieved), p50, p99, share(s.Errors, s.Scheduled),
		share(s.TurnedAway, s.Scheduled), sign(s.Result) + " " + s.Summary(),
	}
}

func (c *Capacity) table() (rows [][]string) {
	for _, s := range c.byRate() {
		rows = append(rows, stepCells(s))
	}
	return rows
}

func (c *Capacity) remarks() []remark {
	var bottleneck []string
	if c.Bottleneck != "" {
		bottleneck = []string{c.Bottleneck + ": " + c.BottleneckNote}
	}
	return withLines(remark{"Bottleneck", bottleneck}, remark{"Replies", c.replyLines()},
		remark{"Sizing", c.sizingLines()}, remark{"Setup", setupLines(c.Settings, c.Machine)})
}

// replyLines say what the rate is a rate of, since a refusal costs far less than a win.
func (c *Capacity) replyLines() []string {
	at := slices.IndexFunc(c.Steps, func(s judge.CapacityStep) bool { return s.QPS == c.QPS })
	if at < 0 {
		return nil
	}
	s := c.Steps[at]
	seen := slices.DeleteFunc(history.OutcomeNames(), func(outcome string) bool { return s.Outcomes[outcome] == 0 })
	count := func(outcome string) string { return share(s.Outcomes[outcome], s.Scheduled) + " " + outcome }
	lines := []string{strings.Join(phrase.Each(seen, count), ", ")}
	if 2*(s.Outcomes[history.Won.String()]+s.Outcomes[history.Queued.String()]) < s.Scheduled {
		lines = append(lines, "most buys were refused, so this is mostly the rate of refusals; "+
			"to measure the rate of wins, raise --stock and --users")
	} else if 2*s.Outcomes[history.Queued.String()] > s.Scheduled {
		lines = append(lines, "most buys were queued; unless the target file has a poll step or the scenario sets "+
			"order_lag, this measures only how fast buys enter the queue")
	}
	return lines
}

func (c *Capacity) sizingLines() []string {
	s := c.Sizing
	if s == nil {
		return nil
	}
	lines := []string{fmt.Sprintf("a peak of %s/s, at %s/s for each instance, needs %s; "+
		"with headroom of 1.2 to 1.5 times, it needs %s",
		phrase.Comma(s.PeakQPS), phrase.Comma(s.PerInstance), english.Plural(s.Bare, "instance", ""),
		strings.Join(slices.Compact([]string{phrase.Comma(s.Least), phrase.Comma(s.Most)}), " to "))}
	switch {
	case c.AtLeast:
		lines = append(lines, "fewer instances may be enough, because the search did not reach their limit")
	case c.judged().MoreInstancesCannotHelp():
		lines = append(lines, "but more instances will not help while they share one "+c.Bottleneck)
	}
	return lines
}

func writeCapacityText(c *Capacity, w io.Writer, _ string) error {
	var p page
	fmt.Fprintf(&p, "%s  capacity of %s\n  %s\n\n",
		strings.ToUpper(string(c.Verdict)), phrase.Printable(c.Scenario), phrase.Printable(c.headline()))
	if len(c.Steps) > 0 {
		table := aligned(append([][]string{capacityHeader}, c.table()...))
		fmt.Fprintf(&p, "%s\n\n", strings.Join(table, "\n"))
	}
	return p.finishSummary(w, c.remarks(), c.Repeat)
}

func writeCapacityMarkdown(c *Capacity, w io.Writer, _ string) error {
	var m markdown
	fmt.Fprintf(&m, "## %s: capacity of %s\n\n**%s**\n\n",
		strings.ToUpper(string(c.Verdict)), literal(c.Scenario), literal(c.headline()))
	if len(c.Steps) > 0 {
		m.table(capacityHeader, c.table())
	}
	return m.finishSummary(w, c.remarks(), c.Repeat)
}
