package reports

import (
	"html/template"
	"io"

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
	sound:    {chart.Solid, "passed"},
	unproven: {chart.Hollow, "inconclusive, or missed a threshold"},
	wrong:    {chart.Hatched, "wrong: broke an invariant, so its speed does not count"},
}

func writeComparisonHTML(c *Comparison, w io.Writer, dir string) error {
	const chartWidth = 380
	page := comparisonPage{Comparison: c, Headline: c.headline(), Header: comparisonHeader, Remarks: c.remarks()}
	for _, row := range c.Rows {
		page.Table = append(page.Table, linkedRow{linkToRun(dir, row.Strategy), string(row.Verdict), row.cells()})
	}
	for _, s := range standings {
		page.Legend = append(page.Legend, fillKey{template.HTML(s.fill.Swatch()), s.meaning})
	}
	var rates, durations chart.Bars
	for _, row := range c.ranked() {
		name, fill := printable(row.barName()), standings[row.standing()].fill
		rates = append(rates, chart.Bar{Name: name, Fill: fill, Value: row.WinsPerSecond, Figure: row.rate()})
		durations = append(durations, chart.Bar{Name: name, Fill: fill, Value: row.Finish.seconds(), Figure: row.Finish.clock()})
	}
	page.Rates, page.Durations = template.HTML(rates.SVG(chartWidth)), template.HTML(durations.SVG(chartWidth))
	return pages().ExecuteTemplate(w, "compare.html", page)
}

// barName carries whatever would make the bar's length mislead.
func (r comparedRun) barName() string {
	name := sign(string(r.Verdict)) + " " + r.Strategy
	switch {
	case r.standing() == wrong:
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
