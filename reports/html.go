package reports

import (
	"embed"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"
	"sync"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/judge"
	"seckillctl/internal/judge/cause"
	"seckillctl/internal/judge/invariant"
	"seckillctl/internal/judge/phrase"
)

var (
	//go:embed *.html
	pageFiles embed.FS
	//go:embed page.css
	pageStyle template.CSS

	pages = sync.OnceValue(func() *template.Template {
		return template.Must(template.New("").Funcs(template.FuncMap{
			"comma": phrase.Comma[int64], "rate": phrase.Comma[float64], "clock": judge.Milliseconds.Clock,
			"text": phrase.Printable, "upper": strings.ToUpper, "sign": sign, "next": func(i int) int { return i + 1 },
			"near": judge.Example.NearbyFaults, "errorRate": judge.StageFigures.ErrorRate,
			"log": logLines, "sentence": phrase.Sentence,
			"spaceUnit": phrase.SpaceUnit, "style": func() template.CSS { return pageStyle },
		}).ParseFS(pageFiles, "*.html"))
	})
)

// htmlPage is a report with all that its template would otherwise have to work out.
type htmlPage struct {
	*Report
	Subject, Meaning, TargetLine string
	Headline                     string
	LeadingCauses, OtherCauses   []string
	OrdersLine                   string
	Stores, LoadLines            []string
	CrowdLines                   []string
	ShownRoutes                  []judge.Route
	MetricsNote                  string
	Emulated                     string
	Figures                      []figure
	Distribution                 figure
	Violations                   []judge.Invariant
	Funnel                       []funnelStep
	Nodes                        []nodeRow
}

type funnelStep struct {
	Name    string
	Count   int64
	Percent string
}

type nodeRow struct{ Name, MeanCPU, PeakCPU, PeakMemory string }

var meanings = map[Verdict]string{
	Pass:         "The stock and the orders are correct, and the run has enough evidence to show it.",
	Fail:         "The sale violated an invariant or missed a threshold.",
	Inconclusive: "No violation was found, but the run has too little evidence for a pass. Do not count it as a pass.",
}

func writeHTML(r *Report, w io.Writer) error {
	page := htmlPage{
		Report: r, Subject: r.subject(), Meaning: meanings[r.Verdict], TargetLine: r.targetLine(),
		Headline: r.headline(), OrdersLine: r.ordersLine(), Stores: r.storeLines(), LoadLines: r.loadLines(),
		Emulated: emulatedWarning, LeadingCauses: r.causesAfterHeadline(),
		Figures: r.timeFigures(), Distribution: r.distributionFigure(), Funnel: r.funnel(),
		CrowdLines: r.crowdLines(), ShownRoutes: r.shownRoutes(), MetricsNote: metricsNote,
	}
	if r.Verdict == Pass && !r.Orders.Read {
		page.Meaning = "Only the replies were checked. To find lost orders, add audit.orders to the target file."
	}
	if r.Verdict == Fail && slices.ContainsFunc(r.Exits, func(e judge.Exit) bool { return !e.Restarted }) {
		page.Meaning = "A part of the service ended although no fault ended it, and nothing restarted it."
	}
	for _, c := range r.Causes {
		if c.Kind != string(cause.PartExited) && !slices.Contains(page.LeadingCauses, c.Sentence) {
			page.OtherCauses = append(page.OtherCauses, c.Sentence)
		}
	}
	for _, inv := range r.Invariants {
		if inv.Status == string(invariant.Violated) {
			page.Violations = append(page.Violations, inv)
		}
	}
	for _, node := range r.nodesByCPU() {
		cpu, memory := r.Series.CPU[node], r.Series.Memory[node]
		page.Nodes = append(page.Nodes, nodeRow{
			node, phrase.Comma(cpu.Mean()) + "%", phrase.Comma(cpu.Peak()) + "%", phrase.Comma(memory.Peak()) + " MB",
		})
	}
	return pages().ExecuteTemplate(w, "page.html", page)
}

// sign goes with every status, so that none is told by its colour alone.
func sign(status string) string {
	switch status {
	case string(Pass), string(invariant.Held), judge.Met:
		return "✓"
	case string(Fail), string(invariant.Violated), judge.Missed:
		return "✗"
	case string(invariant.Skipped):
		return "–"
	}
	return "?"
}

// funnel counts the late buyers in, since their orders are in the ledger.
func (r *Report) funnel() []funnelStep {
	late := r.LateBuyers.Requests
	sent := r.Load.Sent + late - r.LateBuyers.NotSent
	steps := []funnelStep{
		{Name: "Requests scheduled", Count: r.Load.Scheduled + late},
		{Name: "Sent", Count: sent},
		{Name: "Got a clear answer", Count: sent - r.Outcomes[history.Unknown.String()] - r.LateBuyers.Unknown},
		{Name: "Wins told to buyers", Count: r.Orders.Won},
	}
	if r.Crowds != nil && r.Crowds.Bots != nil { // their wins are among the wins
		steps = slices.Insert(steps, len(steps)-1,
			funnelStep{Name: "Extra requests from bots", Count: r.Crowds.Bots.Requests})
	}
	if r.Orders.Read {
		steps = append(steps, funnelStep{Name: "Orders stored", Count: r.Orders.Stored})
	}
	if r.Orders.Live < r.Orders.Stored {
		steps = append(steps, funnelStep{Name: "Orders still live", Count: r.Orders.Live})
	}
	for i, step := range steps {
		steps[i].Percent = fmt.Sprintf("%.1f", min(100*float64(step.Count)/float64(max(steps[0].Count, 1)), 100))
	}
	return steps
}
