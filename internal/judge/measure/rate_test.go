package measure

import (
	"slices"
	"strings"
	"testing"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/scenarios"
)

// spread sends a stage's requests evenly between two times.
func spread(stage, count int, from, to time.Duration, outcome history.Outcome) []history.Request {
	requests := make([]history.Request, count)
	for i := range requests {
		requests[i] = buy(from+(to-from)*time.Duration(i+1)/time.Duration(count), outcome)
		requests[i].Stage = stage
	}
	return requests
}

func TestRates(t *testing.T) {
	const second, sent = time.Second, history.SoldOut
	length := scenarios.Duration(second)
	steady := scenarios.Stage{QPS: 100, For: length}
	onTime := spread(0, 100, 0, second, sent)
	for name, test := range map[string]struct {
		stages           []scenarios.Stage
		requests         []history.Request
		ended            time.Duration
		target, achieved float64
	}{
		"on time":                      {[]scenarios.Stage{steady}, onTime, second, 100, 100},
		"slow replies do not lower it": {[]scenarios.Stage{steady}, onTime, 5 * second, 100, 100},
		"sent late": {
			[]scenarios.Stage{steady}, spread(0, 100, 0, 2*second, sent), 2 * second, 100, 50,
		},
		"never sent": {
			[]scenarios.Stage{steady}, spread(0, 100, 0, second, history.NotSent), second, 100, 0,
		},
		"stopped halfway":          {[]scenarios.Stage{steady}, onTime[:50], second / 2, 100, 100},
		"stopped at once":          {[]scenarios.Stage{steady}, nil, 0, 100, 0},
		"a ramp asks for its mean": {[]scenarios.Stage{{To: new(200), For: length}}, onTime, second, 100, 100},
		"closed loop": {
			[]scenarios.Stage{{QPS: scenarios.MaxRate, For: length}}, onTime, second, 0, 100,
		},
		"a burst": {[]scenarios.Stage{{Burst: 100}}, onTime, second, 0, 100},
		"a pause is left out": {
			[]scenarios.Stage{{For: length}, steady}, spread(1, 100, second, 2*second, sent), 2 * second, 100, 100,
		},
		"a burst hides no shortfall": {
			[]scenarios.Stage{steady, {Burst: 500}}, slices.Concat(onTime[:50], spread(1, 500, second, 2*second, sent)),
			2 * second, 100, 50,
		},
		"a quiet end hides no late spike": {
			[]scenarios.Stage{{QPS: 900, For: length}, {QPS: 25, For: 4 * length}},
			slices.Concat(spread(0, 900, 0, 3*second, sent), spread(1, 100, 3*second, 5*second, sent)), 5 * second, 200,
			80,
		},
		"two stages": {
			[]scenarios.Stage{steady, {QPS: 300, For: length}},
			slices.Concat(onTime, spread(1, 300, second, 4*second, sent)), 4 * second, 200, 100,
		},
	} {
		total, each := measured(t, len(test.stages), test.requests).Rates(test.stages, test.ended)
		if !near(total.Target, test.target) || !near(total.Achieved, test.achieved) || len(each) != len(test.stages) {
			t.Errorf("%s: got %+v and %d stages, want %v of %v", name, total, len(each), test.achieved, test.target)
		}
	}
}

func TestBottleneck(t *testing.T) {
	held, behind, closedLoop := Rate{Target: 100, Achieved: 100},
		Rate{Target: 100, Achieved: 80, Overrun: 2 * time.Second}, Rate{Achieved: 100}
	for name, test := range map[string]struct {
		rate      Rate
		generator history.Generator
		cause     history.Cause
		want      Side
	}{
		"rate held":                       {rate: held, want: Neither},
		"rate held by a busy generator":   {rate: held, generator: history.Generator{PeakCPU: 1}, want: Neither},
		"rate nearly held":                {rate: Rate{Target: 100, Achieved: 96}, want: Neither},
		"rate held with requests waiting": {rate: held, generator: history.Generator{Waited: 500}, want: Target},
		"every connection waiting":        {rate: behind, generator: history.Generator{Waited: 500}, want: Target},
		"connections refused":             {rate: behind, cause: history.ConnectionRefused, want: Target},
		"late with free connections":      {rate: behind, want: Generator},
		"out of processor time": {
			rate: behind, generator: history.Generator{Waited: 500, PeakCPU: 0.95}, want: Generator,
		},
		"often stalled": {
			rate: behind, generator: history.Generator{Waited: 500, Stalled: time.Second}, want: Generator,
		},
		"one stall explains the overrun": {
			rate: behind, generator: history.Generator{Waited: 500, LongestStall: time.Second}, want: Generator,
		},
		"out of descriptors": {rate: held, cause: history.OutOfDescriptors, want: Generator},
		"closed loop":        {rate: closedLoop, want: Target},
		"closed loop at full CPU": {
			rate: closedLoop, generator: history.Generator{PeakCPU: 0.95}, want: Generator,
		},
	} {
		test.generator.Scheduled, test.generator.Ended = 1000, 10*time.Second
		f := Figures{Causes: map[history.Cause]int64{test.cause: 1}}
		if side, note := f.Bottleneck(test.generator, test.rate); side != test.want ||
			(note == "") != (side == Neither) {
			t.Errorf("%s: got %s (%q), want %s", name, side, note, test.want)
		}
	}
}

func TestTheBottleneckNamesOnlyTheCauseThatWasSeen(t *testing.T) {
	for cause, namesPrepare := range map[history.Cause]bool{history.ConnectionRefused: false, history.PrepareFailed: true} {
		note := (&Figures{Causes: map[history.Cause]int64{cause: 1}}).notSentNote()
		if strings.Contains(note, "prepare") != namesPrepare || strings.Contains(note, "connections") == namesPrepare {
			t.Errorf("%s gives %q", cause, note)
		}
	}
}
