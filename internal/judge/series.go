package judge

import (
	"math"
	"slices"

	"github.com/HdrHistogram/hdrhistogram-go"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/judge/measure"
)

// Series is what the charts draw. Value i of a curve is for the step that starts at i times step_ms.
type Series struct {
	Step      Milliseconds     `json:"step_ms"`
	TargetQPS Curve            `json:"target_qps,omitempty"`
	SentQPS   Curve            `json:"sent_qps,omitempty"`
	Outcomes  map[string]Curve `json:"outcomes_qps"`
	Latency   map[string]Curve `json:"latency_ms"`
	Stock     map[string]Curve `json:"stock"`
	Orders    Curve            `json:"orders,omitempty"`
	Backlog   Curve            `json:"backlog,omitempty"`
	CPU       map[string]Curve `json:"cpu_percent"`
	Memory    map[string]Curve `json:"memory_mb"`

	// Each outcome's latency at each of the percentiles.
	Percentiles  []float64        `json:"percentiles"`
	Distribution map[string]Curve `json:"distribution_ms"`
}

// Curve has null where nothing was measured.
type Curve []*float64

var percentiles = []float64{0, 10, 25, 50, 75, 90, 95, 98, 99, 99.5, 99.8, 99.9, 99.95, 99.99}

func (a *analysis) series() Series {
	s := a.figures.Series
	all := Series{
		Step: ms(s.Step), TargetQPS: scaled(s.Target, 1), SentQPS: scaled(s.Sent, 1), Outcomes: map[string]Curve{},
		Latency: scaledAll(map[string]measure.Curve{"p50": s.P50, "p99": s.P99, "max": s.Max}, 1),
		Stock:   scaledAll(s.Stock, 1), Orders: scaled(s.Orders, 1), Backlog: scaled(s.Backlog, 1),
		CPU: scaledAll(s.CPU, 100), Memory: scaledAll(s.Memory, 1e-6),
		Percentiles: percentiles, Distribution: map[string]Curve{},
	}
	for outcome, rate := range s.Outcomes {
		all.Outcomes[outcome.String()] = scaled(rate, 1)
	}
	for outcome, histogram := range a.figures.Total.Latency {
		if histogram != nil {
			all.Distribution[history.Outcome(outcome).String()] = distribution(histogram)
		}
	}
	return all
}

func distribution(microseconds *hdrhistogram.Histogram) Curve {
	values := make(measure.Curve, len(percentiles))
	for i, percentile := range percentiles {
		values[i] = float64(max(microseconds.ValueAtPercentile(percentile), microseconds.Min()))
	}
	return scaled(values, 1e-3)
}

// scaled returns nil for a curve without a value.
func scaled(values measure.Curve, factor float64) Curve {
	c := make(Curve, len(values))
	for i, value := range values {
		if !math.IsNaN(value) {
			c[i] = new(math.Round(value*factor*1000) / 1000)
		}
	}
	if !slices.ContainsFunc(c, func(value *float64) bool { return value != nil }) {
		return nil
	}
	return c
}

func scaledAll(curves map[string]measure.Curve, factor float64) map[string]Curve {
	all := map[string]Curve{}
	for name, values := range curves {
		if c := scaled(values, factor); c != nil {
			all[name] = c
		}
	}
	return all
}

// Peak is the highest value, or 0.
func (c Curve) Peak() (peak float64) {
	for _, value := range c {
		if value != nil {
			peak = max(peak, *value)
		}
	}
	return peak
}

// Mean is the average of the values that were measured.
func (c Curve) Mean() float64 {
	var sum, count float64
	for _, value := range c {
		if value != nil {
			sum, count = sum+*value, count+1
		}
	}
	return sum / max(count, 1)
}

// DuringLoad drops the steps after the load, and the part of one that would read as a fall in the rate.
func (r *Report) DuringLoad(c Curve) Curve {
	whole := int(r.Load.Duration / max(r.Series.Step, 1))
	if r.Load.TargetQPS == 0 {
		whole++
	}
	return c[:min(len(c), max(whole, 1))]
}

// Sample is one reading of the stores during the run.
type Sample struct {
	At      Milliseconds     `json:"at_ms"`
	Stock   map[string]int64 `json:"stock,omitempty"`
	Orders  *int64           `json:"orders,omitempty"`
	Backlog *int64           `json:"backlog,omitempty"`
}

// DescribeSample puts a sample of the history into the units of a report.
func DescribeSample(s history.Sample) Sample { return Sample{ms(s.At), s.Stock, s.Orders, s.Backlog} }
