package reports

import (
	_ "embed"
	"html/template"
	"io"
	"net/url"
	"path/filepath"
	"sync"

	"seckillctl/internal/runfolder"
	"seckillctl/reports/internal/chart"
)

var (
	//go:embed compare.html
	comparisonSource string

	comparisonTemplate = sync.OnceValue(func() *template.Template {
		return template.Must(template.New("compare").Funcs(template.FuncMap{"text": printable}).Parse(comparisonSource))
	})
)

type comparisonPage struct {
	*Comparison
	Style            template.CSS
	Headline         string
	Header           []string
	Table            []linkedRow
	Legend           []fillKey
	Rates, Durations template.HTML
	Remarks          []remark
}

type linkedRow struct {
	Link   string
	Status string
	Cells  []string
}

func linkToRun(dir, run string) string {
	return (&url.URL{Path: filepath.ToSlash(filepath.Join(dir, run, runfolder.HTML))}).String()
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
	page := comparisonPage{Comparison: c, Style: template.CSS(pageStyle), Headline: c.headline(), Header: comparisonHeader, Remarks: c.remarks()}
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
	return comparisonTemplate().Execute(w, page)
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
