package reports

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"seckillctl/internal/evidence/runfolder"
	"seckillctl/internal/judge"
	"seckillctl/internal/judge/phrase"
)

// Render implements Summary.
func (c *Comparison) Render(w io.Writer, format, dir string) error {
	writers := summaryWriters[*Comparison]{writeComparisonText, writeComparisonHTML, writeComparisonMarkdown}
	return writers.render(c, w, format, dir)
}

// Save stores the comparison as it stands.
func (c *Comparison) Save(folder runfolder.Folder) error {
	return saveSummary(c, folder, runfolder.ComparisonHTML, runfolder.ComparisonMarkdown, runfolder.Comparison)
}

var comparisonHeader = []string{
	"strategy", "verdict", "violated invariants", "wins", "wins/s", "time to finish", "p99", "errors", "refused",
}

func rowCells(r judge.ComparedRun) []string {
	finish, p99 := "-", "-"
	if r.P99 != nil {
		finish, p99 = r.Finish.Clock(), r.P99.String()
	}
	return []string{
		r.Strategy, sign(string(r.Verdict)) + " " + string(r.Verdict), cmp.Or(strings.Join(r.Broken, ", "), "-"),
		phrase.Comma(r.Wins), winRate(r), finish, p99, share(r.Errors, r.Scheduled),
		share(r.Throttled+r.Rejected, r.Scheduled),
	}
}

func winRate(r judge.ComparedRun) string {
	if r.WinsPerSecond > 0 && r.WinsPerSecond < 10 {
		return fmt.Sprintf("%.1f", r.WinsPerSecond)
	}
	return phrase.Comma(r.WinsPerSecond)
}

func (c *Comparison) table() (rows [][]string) {
	for _, row := range c.Rows {
		rows = append(rows, rowCells(row))
	}
	return rows
}

func (c *Comparison) remarks() []remark {
	var notes []string
	if c.Emulated {
		notes = append(notes, emulatedWarning)
	}
	for _, row := range c.Rows {
		if row.Verdict != Pass && len(row.Broken) == 0 && len(row.Reasons) > 0 { // the table does not say why
			notes = append(notes, row.Strategy+": "+row.Reasons[0])
		}
	}
	setup := append([]string{"stack: " + c.Stack}, setupLines(c.Settings, c.Machine)...)
	explain := func(a Absence) string { return a.Strategy + ": " + a.Reason }
	return withLines(remark{"Notes", notes}, remark{"Not run", phrase.Each(c.NotRun, explain)},
		remark{"Left out", phrase.Each(c.LeftOut, explain)}, remark{"Setup", setup})
}

// headline names the fastest of the designs that passed, and never a wrong one.
func (c *Comparison) headline() string {
	var sentences []string
	if len(c.NotRun) > 0 {
		sentences = append(sentences,
			fmt.Sprintf("Incomplete: %d of %d strategies ran.", len(c.Rows), len(c.Rows)+len(c.NotRun)))
	}
	passed := slices.DeleteFunc(c.judged().Ranked(), func(r judge.ComparedRun) bool { return r.Verdict != Pass })
	if len(c.Rows) > 0 {
		sentences = append(sentences, fmt.Sprintf("%d of %d passed.", len(passed), len(c.Rows)))
	}
	if len(passed) > 1 && !c.Emulated {
		sentences = append(sentences,
			fmt.Sprintf("Of those, %s sold fastest, at %s wins a second.", passed[0].Strategy, winRate(passed[0])))
	}
	return strings.Join(sentences, " ")
}

func writeComparisonText(c *Comparison, w io.Writer, _ string) error {
	var p page
	fmt.Fprintf(&p, "COMPARE  %s\n  %s\n\n", phrase.Printable(c.Scenario), phrase.Printable(c.headline()))
	if len(c.Rows) > 0 {
		// The broken invariants go last: a long list then wraps without pushing the figures off a terminal.
		const broken = 2
		rows := append([][]string{comparisonHeader}, c.table()...)
		for i, row := range rows {
			rows[i] = slices.Concat(row[:broken], row[broken+1:], row[broken:broken+1])
		}
		fmt.Fprintf(&p, "%s\n\n", strings.Join(aligned(rows), "\n"))
	}
	return p.finishSummary(w, c.remarks(), c.Repeat)
}

func writeComparisonMarkdown(c *Comparison, w io.Writer, _ string) error {
	var m markdown
	fmt.Fprintf(&m, "## Strategies compared on %s\n\n**%s**\n\n", literal(c.Scenario), literal(c.headline()))
	if len(c.Rows) > 0 {
		m.table(comparisonHeader, c.table())
	}
	return m.finishSummary(w, c.remarks(), c.Repeat)
}
