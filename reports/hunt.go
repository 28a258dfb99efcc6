package reports

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"seckillctl/internal/evidence/runfolder"
	"seckillctl/internal/judge/finding"
	"seckillctl/internal/judge/phrase"
)

// Hunt is the content of hunt.json.
type Hunt finding.Hunt

func (h *Hunt) judged() *finding.Hunt { return (*finding.Hunt)(h) }

// Render implements Summary.
func (h *Hunt) Render(w io.Writer, format, dir string) error {
	return summaryWriters[*Hunt]{writeHuntText, writeHuntHTML, writeHuntMarkdown}.render(h, w, format, dir)
}

// Save writes report.html, junit.xml and hunt.json.
func (h *Hunt) Save(folder runfolder.Folder) error {
	return cmp.Or(folder.Write(runfolder.JUnit, h.writeJUnit), saveSummary(h, folder, runfolder.HTML, runfolder.Hunt))
}

// OpenHunt reads what Save stored, and refuses a verdict that its trials contradict.
func OpenHunt(dir string) (*Hunt, error) {
	h := new(Hunt)
	return h, openSummary(dir, runfolder.Hunt, h, func() (int, error) {
		stored := h.Verdict
		if h.judged().Conclude(); h.Verdict != stored {
			return h.FormatVersion, errors.New("its trials do not give its verdict")
		}
		if slices.ContainsFunc(h.Trials.List, func(t finding.Trial) bool { return t.Call < 1 || t.Call > len(h.Calls) }) {
			return h.FormatVersion, errors.New("a trial names a call that it does not have")
		}
		return h.FormatVersion, nil
	})
}

func findingTitle(f finding.Finding) string {
	kinds := phrase.Each(f.Kinds, func(kind finding.Kind) string { return string(kind) })
	calls := "call "
	if len(f.Calls) > 1 {
		calls = "calls "
	}
	return fmt.Sprintf("%s at %s; reproduced %d of %d times", strings.Join(kinds, ", "),
		calls+strings.Join(phrase.Each(f.Calls, strconv.Itoa), ", "), f.Reproduced, f.Tries)
}

// callRows has a row for each call, with the kinds of trial that failed at it.
func (h *Hunt) callRows() (rows [][]string) {
	for _, c := range h.Calls {
		var failed []string
		for _, t := range h.Trials.List {
			if t.Call == c.ID && t.Status == finding.Failed && !slices.Contains(failed, string(t.Kind)) {
				failed = append(failed, string(t.Kind))
			}
		}
		rows = append(rows, []string{
			strconv.Itoa(c.ID), string(c.Action), c.From + " -> " + c.To, shortened(c.Statement),
			strings.Join(failed, ", "),
		})
	}
	return rows
}

var callHeader = []string{"call", "in", "link", "statement", "failed trials"}

func (h *Hunt) remarks() []remark {
	listed := func(status finding.Status) (lines []string) {
		for _, t := range h.Trials.List {
			if t.Status == status {
				lines = append(lines, strings.TrimSuffix(h.judged().Describe(t)+": "+t.Note, ": "))
			}
		}
		return lines
	}
	return withLines(
		remark{"Undecided", listed(finding.Inconclusive)}, remark{"Not run", listed(finding.NotRun)},
		remark{"Untested", h.NotCovered}, remark{"Background", h.Background},
	)
}

func (h *Hunt) totals() string {
	return fmt.Sprintf("%d of %d trials were run in %.0f s", h.Trials.Run, h.Trials.Planned, h.Seconds)
}

func writeHuntText(h *Hunt, w io.Writer, _ string) error {
	var p page
	fmt.Fprintf(&p, "%s  hunt in %s\n", strings.ToUpper(string(h.Verdict)), phrase.Printable(h.Subject))
	for _, reason := range h.Reasons {
		fmt.Fprintf(&p, "  %s\n", phrase.Printable(reason))
	}
	p.WriteByte('\n')
	for _, f := range h.Findings {
		p.section("Finding "+f.ID, f.Cause, f.Shown, f.Fix, findingTitle(f), f.Replay)
		p.WriteByte('\n')
	}
	if len(h.Calls) > 0 {
		p.section("Calls", aligned(append([][]string{callHeader}, h.callRows()...))...)
	}
	p.section("Trials", h.totals())
	remarks := h.remarks()
	for i, r := range remarks {
		const shown = 8
		if more := len(r.Lines) - shown; more > 1 {
			rest := fmt.Sprintf("and %d more, which report.html lists", more)
			remarks[i].Lines = append(slices.Clone(r.Lines[:shown]), rest)
		}
	}
	return p.finishSummary(w, remarks, h.Repeat)
}

func writeHuntMarkdown(h *Hunt, w io.Writer, _ string) error {
	var m markdown
	fmt.Fprintf(&m, "## Hunt: %s\n\n", strings.ToUpper(string(h.Verdict)))
	m.list(slices.Concat([]string{h.Subject}, h.Reasons, []string{h.totals()})...)
	for i, f := range h.Findings {
		fmt.Fprintf(&m, "**Finding %d**\n\n", i+1)
		m.list(f.Cause, f.Shown, f.Fix, findingTitle(f), f.Replay)
	}
	m.table(callHeader, h.callRows())
	return m.finishSummary(w, h.remarks(), h.Repeat)
}

// writeJUnit has a case for each trial. One that was not run is an error, since a CI page must be green only for a pass.
func (h *Hunt) writeJUnit(w io.Writer) error {
	suite := junitSuite{Name: phrase.Printable("seckillctl hunt in " + h.Subject), Time: h.Seconds}
	for _, t := range h.Trials.List {
		problem := junitProblem{Message: cmp.Or(strings.Join(t.Evidence, "; "), t.Note, "it was not run")}
		if at := slices.IndexFunc(h.Findings, func(f finding.Finding) bool { return f.ID == t.Finding }); at >= 0 {
			problem.Detail = phrase.Printable(h.Findings[at].Explanation) + "\n" + phrase.Printable(h.Findings[at].Replay)
		}
		problem.Message = phrase.Printable(problem.Message)
		suite.add(junitCase{Class: "hunt." + string(t.Kind), Name: h.judged().Describe(t)}, string(t.Status), &problem)
	}
	if h.Verdict == Inconclusive && suite.Errors == 0 {
		suite.add(junitCase{Class: "hunt", Name: "verdict"}, string(h.Verdict), &junitProblem{Message: phrase.Printable(h.Reasons[0])})
	}
	return suite.write(w)
}

// shortened keeps both ends of a long statement, since its condition comes last.
func shortened(statement string) string {
	const end = 40
	if text := []rune(statement); len(text) > 2*end+len(" ... ") {
		return string(text[:end]) + " ... " + string(text[len(text)-end:])
	}
	return statement
}
