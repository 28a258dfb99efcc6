package reports

import (
	"io"
	"path/filepath"
	"slices"
	"strings"

	"seckillctl/internal/evidence/runfolder"
	"seckillctl/internal/judge/finding"
)

type huntPage struct {
	*Hunt
	Totals   string
	Shown    []shownFinding
	Parts    []string // the columns of the diagram
	Diagrams []diagram
	Remarks  []remark
}

type shownFinding struct {
	finding.Finding
	Title, Link string
}

// diagram is the calls of one action, as a sequence diagram.
type diagram struct {
	Action finding.Action
	Arrows []arrow
}

type arrow struct {
	finding.Call
	Left, Width float64 // in percent, from the middle of one column to that of another
	Leftwards   bool
	Trials      []shownTrial
}

type shownTrial struct {
	finding.Trial
	Label, About string
}

func writeHuntHTML(h *Hunt, w io.Writer, dir string) error {
	page := huntPage{Hunt: h, Totals: h.totals(), Remarks: h.remarks()}
	for _, f := range h.Findings {
		page.Shown = append(page.Shown, shownFinding{f, findingTitle(f), linkToRun(dir, filepath.Join(runfolder.Findings, f.ID))})
	}
	for _, c := range h.Calls {
		for _, name := range []string{c.From, c.To} {
			if !slices.Contains(page.Parts, name) {
				page.Parts = append(page.Parts, name)
			}
		}
	}
	for _, c := range h.Calls {
		if last := len(page.Diagrams) - 1; last < 0 || page.Diagrams[last].Action != c.Action {
			page.Diagrams = append(page.Diagrams, diagram{Action: c.Action})
		}
		current := &page.Diagrams[len(page.Diagrams)-1]
		current.Arrows = append(current.Arrows, h.arrow(c, page.Parts))
	}
	return pages().ExecuteTemplate(w, "hunt.html", page)
}

func (h *Hunt) arrow(c finding.Call, parts []string) arrow {
	from, to, column := slices.Index(parts, c.From), slices.Index(parts, c.To), 100/float64(len(parts))
	a := arrow{
		Call: c, Left: (float64(min(from, to)) + 0.5) * column, Width: float64(max(from-to, to-from)) * column,
		Leftwards: (to < from) != (c.Effect == finding.Receives),
	}
	for _, kind := range finding.Kinds {
		for _, t := range h.Trials.List {
			if t.Call == c.ID && t.Kind == kind {
				label := strings.TrimSpace(string(kind) + " " + string(t.Variant))
				if t.HoldsCall {
					label += " before"
				}
				a.Trials = append(a.Trials, shownTrial{t, label, h.judged().Describe(t)})
			}
		}
	}
	return a
}
