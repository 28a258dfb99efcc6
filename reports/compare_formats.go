package reports

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"seckillctl/internal/input"
	"seckillctl/internal/runfolder"
)

// render is told the way from where its output will lie to the comparison's folder. compare.json is stored last.
var comparisonFormats = []struct {
	name, file string
	render     func(c *Comparison, w io.Writer, dir string) error
}{
	{"text", "", writeComparisonText},
	{"html", runfolder.ComparisonHTML, writeComparisonHTML},
	{"markdown", runfolder.ComparisonMarkdown, writeComparisonMarkdown},
	{"json", runfolder.Comparison, func(c *Comparison, w io.Writer, _ string) error { return writeIndented(c, w) }},
}

// ComparisonFormats lists what a comparison's Render can write.
func ComparisonFormats() (names []string) {
	for _, f := range comparisonFormats {
		names = append(names, f.name)
	}
	return names
}

// Render writes the comparison in one of the ComparisonFormats. Links to its runs lead into dir.
func (c *Comparison) Render(w io.Writer, name, dir string) error {
	at := slices.Index(ComparisonFormats(), name)
	if at < 0 {
		return input.Errorf("--format", "for a comparison, %s", input.Unknown("format", name, ComparisonFormats()))
	}
	return comparisonFormats[at].render(c, w, dir)
}

// Save stores the comparison as it stands.
func (c *Comparison) Save(folder runfolder.Folder) error {
	for _, f := range comparisonFormats {
		if f.file == "" {
			continue
		}
		if err := folder.Write(f.file, func(w io.Writer) error { return f.render(c, w, "") }); err != nil {
			return err
		}
	}
	return nil
}

var comparisonHeader = []string{"strategy", "verdict", "broken invariants", "wins", "wins/s", "time to finish", "p99", "errors", "turned away"}

func (r comparedRun) cells() []string {
	finish, p99 := "-", "-"
	if r.P99 != nil {
		finish, p99 = r.Finish.clock(), r.P99.String()
	}
	return []string{
		r.Strategy, sign(string(r.Verdict)) + " " + string(r.Verdict), cmp.Or(strings.Join(r.Broken, ", "), "-"),
		comma(r.Wins), r.rate(), finish, p99, r.share(r.Errors), r.share(r.Throttled + r.Rejected),
	}
}

func (r comparedRun) rate() string {
	if r.WinsPerSecond > 0 && r.WinsPerSecond < 10 {
		return fmt.Sprintf("%.1f", r.WinsPerSecond)
	}
	return comma(r.WinsPerSecond)
}

func (r comparedRun) share(buys int64) string {
	switch percent := 100 * float64(buys) / float64(max(r.Scheduled, 1)); {
	case buys == 0:
		return "0"
	case percent < 1:
		return comma(buys) + " (<1%)"
	default:
		return fmt.Sprintf("%s (%d%%)", comma(buys), int(percent)) // rounded down, so that 100% means all
	}
}

func (c *Comparison) table() (rows [][]string) {
	for _, row := range c.Rows {
		rows = append(rows, row.cells())
	}
	return rows
}

// remark is a titled list below the table. Every format shows the same ones.
type remark struct {
	Title string
	Lines []string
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
	setup := []string{"stack: " + c.Stack}
	for _, name := range slices.Sorted(maps.Keys(c.Settings)) {
		setup = append(setup, name+": "+c.Settings[name])
	}
	if c.Machine != "" {
		setup = append(setup, "machine: "+c.Machine)
	}
	explain := func(a Absence) string { return a.Strategy + ": " + a.Reason }
	all := []remark{{"Notes", notes}, {"Not run", each(c.NotRun, explain)}, {"Left out", each(c.LeftOut, explain)}, {"Setup", setup}}
	return slices.DeleteFunc(all, func(r remark) bool { return len(r.Lines) == 0 })
}

// headline names the fastest of the designs that passed, and never a wrong one.
func (c *Comparison) headline() string {
	var sentences []string
	if len(c.NotRun) > 0 {
		sentences = append(sentences, fmt.Sprintf("Incomplete: %d of %d strategies ran.", len(c.Rows), len(c.Rows)+len(c.NotRun)))
	}
	passed := slices.DeleteFunc(c.ranked(), func(r comparedRun) bool { return r.Verdict != Pass })
	if len(c.Rows) > 0 {
		sentences = append(sentences, fmt.Sprintf("%d of %d passed.", len(passed), len(c.Rows)))
	}
	if len(passed) > 1 && !c.Emulated {
		sentences = append(sentences, fmt.Sprintf("Of those, %s sold fastest, at %s wins a second.", passed[0].Strategy, passed[0].rate()))
	}
	return strings.Join(sentences, " ")
}

// standing is how far a row's speed deserves to be believed, best first.
type standing int

const (
	sound standing = iota
	unproven
	wrong
)

func (r comparedRun) standing() standing {
	switch {
	case len(r.Broken) > 0:
		return wrong
	case r.Verdict == Pass:
		return sound
	}
	return unproven
}

// ranked puts every wrong design below every other, however fast it was.
func (c *Comparison) ranked() []comparedRun {
	return slices.SortedStableFunc(slices.Values(c.Rows), func(a, b comparedRun) int {
		return cmp.Or(cmp.Compare(a.standing(), b.standing()), cmp.Compare(b.WinsPerSecond, a.WinsPerSecond))
	})
}

func writeComparisonText(c *Comparison, w io.Writer, _ string) error {
	var p page
	fmt.Fprintf(&p, "COMPARE  %s\n  %s\n\n", printable(c.Scenario), printable(c.headline()))
	if len(c.Rows) > 0 {
		// The broken invariants go last: a long list then wraps without pushing the figures off a terminal.
		const broken = 2
		rows := append([][]string{comparisonHeader}, c.table()...)
		for i, row := range rows {
			rows[i] = slices.Concat(row[:broken], row[broken+1:], row[broken:broken+1])
		}
		fmt.Fprintf(&p, "%s\n\n", strings.Join(aligned(rows), "\n"))
	}
	for _, r := range c.remarks() {
		p.section(r.Title, r.Lines...)
	}
	p.section("Repeat", c.Repeat)
	_, err := p.WriteTo(w)
	return err
}

func writeComparisonMarkdown(c *Comparison, w io.Writer, _ string) error {
	var m markdown
	fmt.Fprintf(&m, "## Strategies compared on %s\n\n**%s**\n\n", literal(c.Scenario), literal(c.headline()))
	if len(c.Rows) > 0 {
		m.table(comparisonHeader, c.table())
	}
	for _, r := range c.remarks() {
		fmt.Fprintf(&m, "**%s**\n\n", r.Title)
		m.list(r.Lines...)
	}
	m.block("To repeat it", []string{c.Repeat})
	_, err := m.WriteTo(w)
	return err
}
