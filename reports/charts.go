package reports

import (
	"cmp"
	"fmt"
	"html/template"
	"maps"
	"math"
	"slices"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/judge"
	"seckillctl/internal/judge/phrase"
	"seckillctl/reports/internal/chart"
)

const (
	nodesCharted = 6
	// longestBridge is the gap between two samples that a line still crosses, in milliseconds. Longer is an outage.
	longestBridge = 1200
	lowestLatency = 0.01 // a logarithmic axis has no zero
)

// figure is a chart with its caption. It is drawn twice, since text that suits a page is too small on a phone.
type figure struct {
	ID, Title, Unit string
	Wide, Narrow    template.HTML
	Legend          []legendEntry
}

type legendEntry struct {
	Name   string
	Swatch template.HTML
}

// newFigure may trust the SVG: the only text in it is numbers.
func newFigure(id, title, unit string, c chart.Chart) figure {
	c.Lines = slices.DeleteFunc(c.Lines, func(line chart.Line) bool { return line.Runs == nil })
	f := figure{ID: id, Title: title, Unit: unit}
	if len(c.Lines) == 0 {
		return f
	}
	f.Wide, f.Narrow = template.HTML(c.SVG(760, 160)), template.HTML(c.SVG(330, 150))
	for _, line := range c.Lines {
		f.Legend = append(f.Legend, legendEntry{phrase.Printable(line.Name), template.HTML(line.Style.Swatch())})
	}
	return f
}

func (r *Report) timeFigures() []figure {
	s, duringLoad := r.Series, r.judged().DuringLoad
	var bands []chart.Band
	for i, f := range r.Faults {
		bands = append(bands, chart.Band{From: f.At.Seconds(), To: f.Healed.Seconds(), Label: fmt.Sprint("F", i+1)})
	}
	over := func(lines ...chart.Line) chart.Chart {
		return chart.Chart{Lines: lines, Bands: bands, XMax: float64(max(len(s.SentQPS), 1)) * s.Step.Seconds()}
	}
	named := func(curves map[string]judge.Curve, names []string) (lines []chart.Line) {
		for i, name := range names {
			lines = append(lines, chartLine(s, name, chart.Style(i), curves[name], 0))
		}
		return lines
	}

	rates := []chart.Line{
		chartLine(s, "sent", chart.Backdrop, duringLoad(s.SentQPS), 0),
		chartLine(s, "planned", chart.Guide, duringLoad(s.TargetQPS), 0),
	}
	for _, outcome := range history.Outcomes() {
		rates = append(rates,
			chartLine(s, outcome.String(), outcomeStyle(outcome), duringLoad(s.Outcomes[outcome.String()]), 0))
	}
	latency := over()
	latency.LogY = true
	for i, name := range []string{"p50", "p99", "max"} {
		latency.Lines = append(latency.Lines, chartLine(s, name, chart.Style(i), s.Latency[name], lowestLatency))
	}
	busiest, among := r.nodesByCPU(), ""
	if len(busiest) > nodesCharted {
		busiest, among = busiest[:nodesCharted], fmt.Sprintf(", the %d busiest of %d", nodesCharted, len(busiest))
	}
	return slices.DeleteFunc([]figure{
		newFigure("rate", "Rate by outcome", "requests per second", over(rates...)),
		newFigure("latency", "Latency", "ms from the scheduled time, logarithmic", latency),
		newFigure("stock", "Stock in each store", "units", over(named(s.Stock, r.chartedStocks())...)),
		newFigure("orders", "Orders and backlog", "count",
			over(chartLine(s, "orders stored", 0, s.Orders, 0), chartLine(s, "backlog", 1, s.Backlog, 0))),
		newFigure("cpu", "CPU by node", "% of one core"+among, over(named(s.CPU, busiest)...)),
		newFigure("memory", "Memory by node", "MB resident"+among, over(named(s.Memory, busiest)...)),
	}, func(f figure) bool { return f.Legend == nil })
}

// outcomeStyle gives the outcomes that are most often seen together the styles that differ most.
func outcomeStyle(outcome history.Outcome) chart.Style {
	return [history.OutcomeLimit]chart.Style{
		history.Won: 0, history.SoldOut: 2, history.Throttled: 1, history.Duplicate: 3, history.Queued: 4,
		history.Closed: 5, history.Rejected: 6, history.Unknown: 7, history.NotSent: 8,
	}[outcome]
}

func chartLine(s judge.Series, name string, style chart.Style, values judge.Curve, floor float64) chart.Line {
	line, last := chart.Line{Name: name, Style: style}, 0
	for i, value := range values {
		if value == nil {
			continue
		}
		if line.Runs == nil || i-last > 1 && judge.Milliseconds(i-last)*s.Step > longestBridge {
			line.Runs = append(line.Runs, nil)
		}
		point := chart.Point{X: (float64(i) + 0.5) * s.Step.Seconds(), Y: *value}
		if floor > 0 {
			point.Y = max(point.Y, floor)
		}
		line.Runs[len(line.Runs)-1], last = append(line.Runs[len(line.Runs)-1], point), i
	}
	return line
}

func (r *Report) nodesByCPU() []string {
	cpu := r.Series.CPU
	return slices.SortedFunc(maps.Keys(cpu), func(a, b string) int {
		return cmp.Or(cmp.Compare(cpu[b].Mean(), cpu[a].Mean()), cmp.Compare(a, b))
	})
}

// distributionFigure stretches the tail: each further nine of the percentile takes the same width.
func (r *Report) distributionFigure() figure {
	const roomForLabel = 0.15
	place := func(percentile float64) float64 { return -math.Log10(1 - min(percentile, 99.99)/100) }
	c := chart.Chart{XMax: place(99.99) + roomForLabel, LogY: true}
	for _, percentile := range []float64{50, 90, 99, 99.9, 99.99} {
		c.XTicks = append(c.XTicks, chart.Tick{Value: place(percentile), Label: fmt.Sprint("p", percentile)})
	}
	for _, outcome := range history.ReplyOutcomes() {
		var points []chart.Point
		for i, value := range r.Series.Distribution[outcome.String()] {
			if value != nil && i < len(r.Series.Percentiles) {
				points = append(points, chart.Point{X: place(r.Series.Percentiles[i]), Y: max(*value, lowestLatency)})
			}
		}
		if points != nil {
			c.Lines = append(c.Lines,
				chart.Line{Name: outcome.String(), Style: outcomeStyle(outcome), Runs: [][]chart.Point{points}})
		}
	}
	return newFigure("distribution", "Latency by outcome", "ms from the scheduled time, logarithmic", c)
}
