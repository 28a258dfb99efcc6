package reports

import (
	"io"

	"seckillctl/reports/internal/chart"
)

type capacityPage struct {
	*Capacity
	Headline string
	Figure   figure
	Header   []string
	Table    []linkedRow
	Remarks  []remark
}

func writeCapacityHTML(c *Capacity, w io.Writer, dir string) error {
	page := capacityPage{
		Capacity: c, Headline: c.headline(), Figure: c.figure(), Header: capacityHeader, Remarks: c.remarks(),
	}
	for _, s := range c.byRate() {
		page.Table = append(page.Table, linkedRow{linkToRun(dir, s.Folder), s.Result, stepCells(s)})
	}
	return pages().ExecuteTemplate(w, "capacity.html", page)
}

func (c *Capacity) figure() figure {
	const roomForLabel = 1.05
	plot := chart.Chart{LogY: true, XUnit: "/s"}
	var p50, p99 []chart.Point
	for _, s := range c.byRate() {
		if rate := float64(s.QPS); s.Latency.Count > 0 {
			p50 = append(p50, chart.Point{X: rate, Y: max(float64(s.Latency.P50), lowestLatency)})
			p99 = append(p99, chart.Point{X: rate, Y: max(float64(s.Latency.P99), lowestLatency)})
			plot.XMax = roomForLabel * rate
		}
	}
	if p50 != nil {
		limit := max(float64(c.P99Limit), lowestLatency)
		plot.Lines = []chart.Line{
			{Name: "p50", Style: 0, Runs: [][]chart.Point{p50}, MarkAll: true},
			{Name: "p99", Style: 1, Runs: [][]chart.Point{p99}, MarkAll: true},
			{Name: "limit of p99", Style: chart.Guide, Runs: [][]chart.Point{{{Y: limit}, {X: plot.XMax, Y: limit}}}},
		}
	}
	if c.QPS > 0 {
		plot.Bands = []chart.Band{{To: float64(c.QPS)}}
	}
	return newFigure("capacity", "Latency against rate",
		"ms from the scheduled time, logarithmic; shaded up to the capacity", plot)
}
