package measure

import (
	"math"
	"slices"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"

	"seckillctl/internal/evidence/history"
	"seckillctl/scenarios"
)

const (
	seriesSteps  = 200 // whatever the run's length, which bounds the size of a report
	shortestStep = 50 * time.Millisecond
)

// Curve has one value for each step of a Series, and NaN where there is none.
type Curve []float64

// Series is a run over time, on one grid.
type Series struct {
	Step time.Duration

	Target, Sent    Curve                     // per second
	Outcomes        map[history.Outcome]Curve // per second, by the time of the first reply
	P50, P99, Max   Curve                     // milliseconds, by the scheduled time
	Stock           map[string]Curve          // the lowest reading of each step
	Orders, Backlog Curve                     // the highest
	CPU, Memory     map[string]Curve          // by node: cores, and bytes
	steps           int
	latency         []*hdrhistogram.Histogram
}

// span is how long the run was watched.
func span(h *history.History, stages []scenarios.Stage) (end time.Duration) {
	if h.Merge != nil {
		return h.Merge.Ended // the merge may come hours later, and would squeeze the load out of the charts
	}
	if h.Generator != nil {
		end = h.Generator.Ended
	}
	for _, sample := range h.Samples {
		end = max(end, sample.At)
	}
	for _, usage := range h.Usage {
		end = max(end, usage.At)
	}
	if end == 0 {
		end = scenarios.Scenario{Load: stages}.Length()
	}
	return end
}

func newSeries(end time.Duration) *Series {
	step := shortestStep
	for doubling := 0; end/step >= seriesSteps; doubling++ {
		step = time.Duration(float64(step) * [...]float64{2, 2.5, 2}[doubling%3]) // 50 ms, 100, 250, 500, 1 s, 2.5 s
	}
	steps := int(end/step) + 1
	return &Series{
		Step: step, steps: steps, Sent: make(Curve, steps), latency: make([]*hdrhistogram.Histogram, steps),
		Outcomes: map[history.Outcome]Curve{}, Stock: map[string]Curve{}, CPU: map[string]Curve{},
		Memory: map[string]Curve{},
	}
}

func (s *Series) index(at time.Duration) int { return min(max(int(at/s.Step), 0), s.steps-1) }

func (s *Series) blank() Curve { return slices.Repeat(Curve{math.NaN()}, s.steps) }

func (s *Series) add(r *history.Request) {
	perSecond := float64(time.Second) / float64(s.Step)
	if s.Outcomes[r.Outcome] == nil {
		s.Outcomes[r.Outcome] = make(Curve, s.steps)
	}
	s.Outcomes[r.Outcome][s.index(r.Answered)] += perSecond
	if r.Outcome == history.NotSent {
		return
	}
	s.Sent[s.index(r.Began())] += perSecond
	step := s.index(r.Scheduled)
	if s.latency[step] == nil {
		s.latency[step] = hdrhistogram.New(1, ceiling.Microseconds(), 2)
	}
	record(s.latency[step], r.Latency())
}

func (s *Series) finish(h *history.History, stages []scenarios.Stage) {
	s.Target, s.P50, s.P99, s.Max = s.targetRate(stages), s.blank(), s.blank(), s.blank()
	for i, histogram := range s.latency {
		if histogram != nil {
			at := func(percentile float64) float64 { return float64(histogram.ValueAtPercentile(percentile)) / 1000 }
			s.P50[i], s.P99[i], s.Max[i] = at(50), at(99), at(100)
		}
	}
	s.latency = nil
	for _, sample := range h.Samples {
		for store, stock := range sample.Stock {
			s.Stock[store] = s.keep(s.Stock[store], sample.At, float64(stock), math.Min)
		}
		if sample.Orders != nil {
			s.Orders = s.keep(s.Orders, sample.At, float64(*sample.Orders), math.Max)
		}
		if sample.Backlog != nil {
			s.Backlog = s.keep(s.Backlog, sample.At, float64(*sample.Backlog), math.Max)
		}
	}
	for _, usage := range h.Usage {
		for node, use := range usage.Nodes {
			s.CPU[node] = s.keep(s.CPU[node], usage.At, use.Cores, math.Max)
			s.Memory[node] = s.keep(s.Memory[node], usage.At, float64(use.Memory), math.Max)
		}
	}
}

// keep puts a reading into its step.
// Of two in one step it keeps the extreme, so that no dip below zero is averaged away.
func (s *Series) keep(curve Curve, at time.Duration, value float64, extreme func(a, b float64) float64) Curve {
	if curve == nil {
		curve = s.blank()
	}
	i := s.index(at)
	if !math.IsNaN(curve[i]) {
		value = extreme(curve[i], value)
	}
	curve[i] = value
	return curve
}

func (s *Series) targetRate(stages []scenarios.Stage) Curve {
	curve := s.blank()
	var start time.Duration
	for _, stage := range stages {
		for i := range curve {
			into := time.Duration(i)*s.Step + s.Step/2 - start
			if stage.QPS != scenarios.MaxRate && into >= 0 && into < stage.For.Std() {
				curve[i] = float64(stage.QPS) + float64(stage.EndQPS()-int(stage.QPS))*float64(into)/float64(stage.For)
			}
		}
		start += stage.For.Std()
	}
	return curve
}
