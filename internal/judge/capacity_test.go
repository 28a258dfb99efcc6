package judge

import (
	"strings"
	"testing"
	"time"

	"seckillctl/scenarios"
)

func level(values ...float64) (c Curve) {
	for _, value := range values {
		c = append(c, &value)
	}
	return c
}

// searched concludes a search on 2 cores that passed 1,000/s twice, and whose step at 1,040/s is a failure after the
// change.
func searched(change func(*Report)) *Capacity {
	scenario := scenarios.Default()
	scenario.Thresholds = scenarios.Thresholds{
		P99: new(scenarios.Duration(500 * time.Millisecond)), ErrorRate: new(scenarios.Percent(0.1)),
	}
	c := NewCapacity(CapacityQuestion{Scenario: scenario, Instances: 1, Peak: 10_000, Cores: 2})
	for _, qps := range []int{1000, 1040, 1000} {
		r := &Report{
			Verdict: Pass, Reasons: []string{"a reason"}, Run: RunInfo{Strategy: "reference"},
			ServiceTime: Latency{Mean: 2},
			Load:        LoadFigures{Scheduled: 10_000, Connections: 256, Duration: 6000, TargetQPS: float64(qps)},
			Series: Series{
				Step: 1000, CPU: map[string]Curve{"generator": level(10), "server-1": level(20), "redis": level(5)},
			},
		}
		if qps == 1040 {
			r.Verdict = Fail
			change(r)
		}
		_, _ = c.Add(qps, "step", r) // only queued buys make it read anything
	}
	c.Conclude()
	return c
}

func TestTheBottleneckIsNamed(t *testing.T) {
	lagging := func(depth float64) func(*Report) {
		return func(r *Report) {
			r.Thresholds, r.Diagnosis = []Threshold{{ID: "order_lag", Status: Missed}},
				[]Metric{{Metric: "seckill_queue_depth", Value: depth}}
		}
	}
	for name, c := range map[string]struct {
		change  func(*Report)
		part    string
		atLeast bool
	}{
		"a generator short of CPU": {func(r *Report) {
			r.Verdict, r.Load.Bottleneck = Inconclusive, "generator"
		}, "generator", true},
		"too few connections": {func(r *Report) { r.Load.Connections = 2 }, "generator", true},
		"a machine that it filled": {func(r *Report) {
			r.Series.CPU["generator"] = level(160)
		}, "generator", true},
		"a machine that it shared": {func(r *Report) {
			r.Series.CPU["generator"], r.Series.CPU["server-1"] = level(90), level(95)
		}, "generator", true},
		"a step in doubt": {func(r *Report) { r.Verdict = Inconclusive }, "none", true},
		"a busy server": {func(r *Report) {
			r.Series.CPU["server-1"] = level(95)
		}, "server", false},
		"a busy Redis": {func(r *Report) { r.Series.CPU["redis"] = level(95) }, "redis", false},
		"a busy Redis Streams": {func(r *Report) {
			r.Series.CPU["redis-streams"] = level(95)
		}, "queue", false},
		"waiting for a row":    {func(r *Report) { r.Run.Strategy = "db-for-update" }, "ledger", false},
		"a writer that trails": {lagging(500), "ledger", false},
		"a relay that trails":  {lagging(0), "queue", false},
		"an exhausted pool": {func(r *Report) {
			r.Diagnosis = []Metric{
				{Metric: "seckill_pool_exhausted_total", Labels: map[string]string{"pool": "ledger"}, Value: 3},
			}
		}, "ledger", false},
	} {
		found := searched(c.change)
		if found.Verdict != Pass || found.QPS != 1000 || found.Bottleneck != c.part || found.AtLeast != c.atLeast {
			t.Errorf("%s: %s, %d, at least %t, %s: %s",
				name, found.Verdict, found.QPS, found.AtLeast, found.Bottleneck, found.BottleneckNote)
		}
		if futile := found.MoreInstancesCannotHelp(); futile != (!c.atLeast && c.part != "server") {
			t.Errorf("%s: more instances cannot help: %t", name, futile)
		}
	}
}

func TestAPassingRunIsNotEnoughForAStep(t *testing.T) {
	for want, change := range map[string]func(*Report){
		"missed: the service could not keep up": func(r *Report) {
			r.Series.Latency = map[string]Curve{"p50": level(20, 60, 100, 140, 180, 220)}
		},
		"missed: 0.2% of": func(r *Report) {
			r.Outcomes = map[string]int64{"throttled": 10, "rejected": 5, "closed": 5}
		},
		"met": func(r *Report) {
			r.Series.Latency = map[string]Curve{"p50": level(2, 2, 400, 2, 30, 2)}
		},
	} {
		found := searched(func(r *Report) { r.Verdict = Pass; change(r) })
		if got := found.Steps[1].Summary(); !strings.HasPrefix(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAnEmulatedRedisGivesNoCapacity(t *testing.T) {
	if found := searched(func(r *Report) { r.Run.Emulated = true }); found.Verdict != Inconclusive || found.QPS != 0 ||
		found.Sizing != nil {
		t.Errorf("got %+v", found)
	}
}
