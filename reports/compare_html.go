package reports

import (
	"html/template"
	"io"
	"slices"

	"seckillctl/internal/judge"
	"seckillctl/internal/judge/phrase"
	"seckillctl/reports/internal/chart"
)

type comparisonPage struct {
	*Comparison
	Headline         string
	Header           []string
	Table            []linkedRow
	Legend           []fillKey
	Rates, Durations template.HTML
	Remarks          []remark
}

type fillKey struct {
	Swatch  template.HTML
	Meaning string
}

var standings = [...]struct {
	fill    chart.Fill
	meaning string
}{
	judge.Passed:   {chart.Solid, "passed"},
	judge.Unproven: {chart.Hollow, "inconclusive, or missed a threshold"},
	judge.Wrong:    {chart.Hatched, "wrong: it violated an invariant, so its speed does not count"},
}

func writeComparisonHTML(c *Comparison, w io.Writer, dir string) error {
	const chartWidth = 380
	page := comparisonPage{Comparison: c, Headline: c.headline(), Header: comparisonHeader, Remarks: c.remarks()}
	for _, row := range c.Rows {
		page.Table = append(page.Table, linkedRow{linkToRun(dir, row.Strategy), string(row.Verdict), rowCells(row)})
	}
	for _, s := range slices.Backward(standings[:]) {
		page.Legend = append(page.Legend, fillKey{template.HTML(s.fill.Swatch()), s.meaning})
	}
	var rates, durations chart.Bars
	for _, row := range c.judged().Ranked() {
		name, fill := phrase.Printable(barName(row)), standings[row.Standing()].fill
		rates = append(rates, chart.Bar{Name: name, Fill: fill, Value: row.WinsPerSecond, Figure: winRate(row)})
		durations = append(durations,
			chart.Bar{Name: name, Fill: fill, Value: row.Finish.Seconds(), Figure: row.Finish.Clock()})
	}
	page.Rates, page.Durations = template.HTML(rates.SVG(chartWidth)), template.HTML(durations.SVG(chartWidth))
	return pages().ExecuteTemplate(w, "compare.html", page)
}

// barName carries whatever would make the bar's length mislead.
func barName(r judge.ComparedRun) string {
	name := sign(string(r.Verdict)) + " " + r.Strategy
	switch {
	case r.Standing() == judge.Wrong:
		name += ": WRONG"
	case r.Verdict == Fail:
		name += ": missed a threshold"
	case r.Verdict == Inconclusive:
		name += ": inconclusive"
	}
	if unserved := r.Errors + r.Throttled + r.Rejected; 100*unserved >= max(r.Scheduled, 1) {
		name += ", " + share(unserved, r.Scheduled) + " not served"
	}
	return name
}
