package reports

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/judge"
	"seckillctl/internal/judge/invariant"
	"seckillctl/internal/judge/phrase"
)

const (
	textExamples = 3
	textErrors   = 5
)

// page is text in sections, each with a label in the margin.
type page struct{ bytes.Buffer }

func (p *page) section(label string, lines ...string) {
	for _, line := range lines {
		fmt.Fprintf(p, "%-10s %s\n", label, phrase.Printable(line))
		label = ""
	}
}

func (p *page) head(word string, r *Report) {
	fmt.Fprintf(p, "%s  %s\n", word, phrase.Printable(r.subject()))
	for _, reason := range slices.Concat(r.judged().LeadingCauses(), r.reasonsAfterCauses()) {
		fmt.Fprintf(p, "  %s\n", phrase.Printable(reason))
	}
	p.WriteByte('\n')
}

// writeShardText shows what one shard knows, which is its load.
func writeShardText(r *Report, w io.Writer) error {
	var p page
	p.head("SHARD", r)
	p.section("Exits", exitLines(r.Exits...)...)
	p.section("Errors", phrase.Each(r.Errors[:min(len(r.Errors), textErrors)], judge.ErrorGroup.String)...)
	p.section("Load", r.loadLines()...)
	p.section("Latency", r.latencyLines()...)
	_, err := p.WriteTo(w)
	return err
}

func writeText(r *Report, w io.Writer) error {
	if r.Shard != nil {
		return writeShardText(r, w)
	}
	var p page
	p.head(strings.ToUpper(string(r.Verdict)), r)
	if r.Run.Emulated {
		p.section("Note", emulatedWarning)
	}
	if r.Verdict != Pass {
		p.section("Target", r.targetLine())
	}
	p.section("Exits", exitLines(r.Exits...)...)
	p.section("Orders", r.ordersLine())
	p.section("Stock", r.storeLines()...)
	p.section("Examples", r.caseLines()...)
	p.section("Faults", phrase.Each(r.Faults, judge.Fault.String)...)
	if r.Verdict != Pass || len(r.Faults)+len(r.Exits) > 0 {
		p.section("Timeline", phrase.Each(r.Timeline, func(m judge.Moment) string {
			return fmt.Sprintf("%8s  %s", m.At.Clock(), m.What)
		})...)
	}
	p.section("Errors", phrase.Each(r.Errors[:min(len(r.Errors), textErrors)], judge.ErrorGroup.String)...)
	p.section("Load", r.loadLines()...)
	p.section("Latency", r.latencyLines()...)
	p.section("Routes", r.routeLines()...)
	p.section("Stages", r.stageLines()...)
	p.section("Crowds", r.crowdLines()...)
	p.section("Server", r.serverLines()...)
	p.section("Checks", append(r.checkLines(), phrase.Each(r.Thresholds, judge.Threshold.String)...)...)
	p.section("Untested", r.untestedLines()...)
	p.section("Baseline", r.baselineLines()...)
	p.section("Repeat", r.Run.Repeat)
	_, err := p.WriteTo(w)
	return err
}

func (r *Report) caseLines() (lines []string) {
	for _, inv := range r.Invariants {
		if len(inv.Examples) > 0 {
			lines = append(lines, inv.ID)
		}
		for _, e := range inv.Examples[:min(len(inv.Examples), textExamples)] {
			lines = append(lines, "  "+e.WithFaults())
		}
	}
	return lines
}

func (r *Report) latencyLines() (lines []string) {
	if r.Latency.Count > 0 {
		lines = append(lines, "all: "+r.Latency.String())
	}
	if won := r.LatencyByOutcome[history.Won.String()]; won.Count > 0 && won.Count < r.Latency.Count {
		lines = append(lines, "won: "+won.String())
	}
	if r.Orders.Missing > 0 {
		lines = append(lines,
			fmt.Sprintf("from win to stored order: %s of the %s wins were never stored",
				phrase.Comma(r.Orders.Missing), phrase.Comma(r.Orders.Won)))
	} else if r.Orders.Lag != nil {
		lines = append(lines, "from win to stored order: at most "+r.Orders.Lag.String())
	}
	return lines
}

func (r *Report) stageLines() []string {
	if len(r.Stages) < 2 {
		return nil
	}
	rows := [][]string{{"stage", "achieved", "mean", "p99", "errors", "won"}}
	for _, s := range r.Stages {
		rows = append(rows, []string{
			s.Shape, phrase.Comma(s.AchievedQPS) + "/s", s.Latency.Mean.String(), s.Latency.P99.String(), s.ErrorRate(),
			phrase.Comma(s.Outcomes[history.Won.String()]),
		})
	}
	return aligned(rows)
}

// aligned lays cells out in columns.
func aligned(rows [][]string) []string {
	var table strings.Builder
	columns := tabwriter.NewWriter(&table, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(columns, strings.Join(phrase.Each(row, phrase.Printable), "\t"))
	}
	_ = columns.Flush() // into memory
	return phrase.Each(slices.Collect(strings.Lines(table.String())), func(line string) string {
		return strings.TrimRight(line, " \n")
	})
}

// heldUntested labels an invariant that held in a run which gave the service no chance to violate it.
const heldUntested = invariant.Held + " (not tested)"

func statusLabel(inv judge.Invariant) string {
	if inv.Status == string(invariant.Held) && inv.ToExercise != "" {
		return string(heldUntested)
	}
	return inv.Status
}

// checkLines lists the invariants by how they ended, a few to a line.
func (r *Report) checkLines() (lines []string) {
	const perLine = 3
	worstFirst := []invariant.Status{
		invariant.Violated, invariant.Unknown, invariant.Held, heldUntested, invariant.Skipped,
	}
	for _, status := range worstFirst {
		var ids []string
		for _, inv := range r.Invariants {
			if statusLabel(inv) == string(status) {
				ids = append(ids, inv.ID)
			}
		}
		for chunk := range slices.Chunk(ids, perLine) {
			lines = append(lines, fmt.Sprintf("%s: %s", status, strings.Join(chunk, ", ")))
		}
	}
	return lines
}

// untestedLines names the invariants that the run did not test, grouped by the setting that would test them.
func (r *Report) untestedLines() []string {
	var advice []string
	ids := map[string][]string{}
	for _, inv := range r.Invariants {
		if inv.ToExercise == "" {
			continue
		}
		if ids[inv.ToExercise] == nil {
			advice = append(advice, inv.ToExercise)
		}
		ids[inv.ToExercise] = append(ids[inv.ToExercise], inv.ID)
	}
	return phrase.Each(advice, func(text string) string {
		return strings.Join(ids[text], ", ") + ": " + text
	})
}
