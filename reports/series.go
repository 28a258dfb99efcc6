package reports

import (
	"math"
	"slices"

	"github.com/HdrHistogram/hdrhistogram-go"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/judge/measure"
)

// series is what the charts draw. Value i of a curve is for the step that starts at i times step_ms.
type series struct {
	Step      milliseconds     `json:"step_ms"`
	TargetQPS curve            `json:"target_qps,omitempty"`
	SentQPS   curve            `json:"sent_qps,omitempty"`
	Outcomes  map[string]curve `json:"outcomes_qps"`
	Latency   map[string]curve `json:"latency_ms"`
	Stock     map[string]curve `json:"stock"`
	Orders    curve            `json:"orders,omitempty"`
	Backlog   curve            `json:"backlog,omitempty"`
	CPU       map[string]curve `json:"cpu_percent"`
	Memory    map[string]curve `json:"memory_mb"`

	// Each outcome's latency at each of the percentiles.
	Percentiles  []float64        `json:"percentiles"`
	Distribution map[string]curve `json:"distribution_ms"`
}

// curve has null where nothing was measured.
type curve []*float64

var percentiles = []float64{0, 10, 25, 50, 75, 90, 95, 98, 99, 99.5, 99.8, 99.9, 99.95, 99.99}

func (a *analysis) series() series {
	s := a.figures.Series
	all := series{
		Step: ms(s.Step), TargetQPS: scaled(s.Target, 1), SentQPS: scaled(s.Sent, 1), Outcomes: map[string]curve{},
		Latency: scaledAll(map[string]measure.Curve{"p50": s.P50, "p99": s.P99, "max": s.Max}, 1),
		Stock:   scaledAll(s.Stock, 1), Orders: scaled(s.Orders, 1), Backlog: scaled(s.Backlog, 1),
		CPU: scaledAll(s.CPU, 100), Memory: scaledAll(s.Memory, 1e-6),
		Percentiles: percentiles, Distribution: map[string]curve{},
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

func distribution(microseconds *hdrhistogram.Histogram) curve {
	values := make(measure.Curve, len(percentiles))
	for i, percentile := range percentiles {
		values[i] = float64(max(microseconds.ValueAtPercentile(percentile), microseconds.Min()))
	}
	return scaled(values, 1e-3)
}

// scaled returns nil for a curve without a value.
func scaled(values measure.Curve, factor float64) curve {
	c := make(curve, len(values))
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

func scaledAll(curves map[string]measure.Curve, factor float64) map[string]curve {
	all := map[string]curve{}
	for name, values := range curves {
		if c := scaled(values, factor); c != nil {
			all[name] = c
		}
	}
	return all
}

func (c curve) peak() (peak float64) {
	for _, value := range c {
		if value != nil {
			peak = max(peak, *value)
		}
	}
	return peak
}

func (c curve) mean() float64 {
	var sum, count float64
	for _, value := range c {
		if value != nil {
			sum, count = sum+*value, count+1
		}
	}
	return sum / max(count, 1)
}
