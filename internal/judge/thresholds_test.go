package judge

import (
	"slices"
	"strings"
	"testing"
	"time"

	"seckillctl/internal/evidence/evidencetest"
	"seckillctl/internal/evidence/history"
	"seckillctl/internal/judge/phrase"
	"seckillctl/scenarios"
)

func TestThresholdsPerStageAndOutcome(t *testing.T) {
	const half = evidencetest.Requests / 2
	run := evidencetest.Passing()
	for i := range run.Made {
		r := &run.Made[i]
		if r.Stage = i / half; r.Outcome == history.Won {
			r.Answered += 50 * time.Millisecond
			r.Resolved = r.Answered
		}
	}
	run.Answer(90, 95, history.Unknown, history.TimedOut)
	p99 := scenarios.OutcomeThresholds{P99: limitOf(10 * time.Millisecond)}
	limits := &scenarios.Thresholds{
		P99: p99.P99, ErrorRate: new(scenarios.Percent(6)), MinRate: new(scenarios.Percent(95)),
		OrderLag: limitOf(time.Second), Recovery: limitOf(time.Second),
		Outcomes: map[string]scenarios.OutcomeThresholds{"won": p99, "sold_out": p99},
	}
	stage := scenarios.Stage{QPS: 10, For: scenarios.Duration(evidencetest.Length / 2), Thresholds: limits}
	run.Scenario.Load, run.Scenario.Thresholds = []scenarios.Stage{stage, stage}, *limits

	got := phrase.Each(judged(t, run).Thresholds, func(t Threshold) string { return t.ID + " " + t.Status })
	want := []string{
		"p99 missed", "won.p99 missed", "sold_out.p99 met", "error_rate met", "min_rate met", "recovery skipped",
		"order_lag met",
		"stage-1.p99 missed", "stage-1.won.p99 missed", "stage-1.sold_out.p99 met", "stage-1.error_rate met",
		"stage-1.min_rate met",
		"stage-1.recovery skipped", "stage-1.order_lag met",
		"stage-2.p99 met", "stage-2.won.p99 unknown", "stage-2.sold_out.p99 met", "stage-2.error_rate missed",
		"stage-2.min_rate met",
		"stage-2.recovery skipped", "stage-2.order_lag unknown",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestEveryOutcomeCanHaveAThreshold(t *testing.T) {
	scenario, source, err := scenarios.Load("flash-sale")
	must(t, err)
	scenario.Thresholds.Outcomes = map[string]scenarios.OutcomeThresholds{"wom": {}}
	for _, outcome := range history.OutcomeNames() {
		scenario.Thresholds.Outcomes[outcome] = scenarios.OutcomeThresholds{}
	}
	if scenario.Validate(source); source.Err() == nil || strings.Count(source.Err().Error(), "unknown outcome") != 1 {
		t.Errorf("want only wom refused, got %v", source.Err())
	}
}

func TestVerdictOnThresholds(t *testing.T) {
	checkVerdicts(t, []verdictCase{
		{"p99 met", Pass, "held", func(run *evidencetest.Run) {
			run.Scenario.Thresholds.P99 = limitOf(500 * time.Millisecond)
			run.Delay(0, 490*time.Millisecond)
		}},
		{"p99 missed", Fail, "p99 is", func(run *evidencetest.Run) {
			run.Scenario.Thresholds.P99 = limitOf(500 * time.Millisecond)
			run.Delay(0, 510*time.Millisecond)
		}},
		{"p99 counts from the scheduled time", Fail, "p99 is", func(run *evidencetest.Run) {
			run.Scenario.Thresholds.P99 = limitOf(500 * time.Millisecond)
			run.Delay(300*time.Millisecond, 300*time.Millisecond)
			run.Generator.Waited = evidencetest.Requests
		}},
		{"p99 missed by a stall of the generator", Inconclusive, "p99 cannot be judged", func(run *evidencetest.Run) {
			run.Scenario.Thresholds.P99 = limitOf(500 * time.Millisecond)
			run.Delay(0, 600*time.Millisecond)
			run.Generator.LongestStall = 200 * time.Millisecond
		}},
		{"p99 missed by more than the stall", Fail, "p99 is", func(run *evidencetest.Run) {
			run.Scenario.Thresholds.P99 = limitOf(500 * time.Millisecond)
			run.Delay(0, 800*time.Millisecond)
			run.Generator.LongestStall = 200 * time.Millisecond
		}},
		{"error_rate at its limit", Pass, "held", func(run *evidencetest.Run) {
			run.Scenario.Thresholds.ErrorRate = new(scenarios.Percent(2))
			run.Answer(50, 52, history.Unknown, history.TimedOut)
		}},
		{"error_rate counts unknown and not_sent", Fail, "error_rate is 3%", func(run *evidencetest.Run) {
			run.Scenario.Thresholds.ErrorRate = new(scenarios.Percent(2))
			run.Answer(50, 52, history.Unknown, history.TimedOut)
			run.Answer(52, 53, history.NotSent, history.ConnectionRefused)
		}},
		{"refusals are not errors", Pass, "held", func(run *evidencetest.Run) {
			run.Scenario.Thresholds.ErrorRate = new(scenarios.Percent(2))
			run.Answer(50, 90, history.Throttled, history.NoCause)
		}},
		{"error_rate missed by the generator", Inconclusive, "error_rate cannot be judged",
			func(run *evidencetest.Run) {
				run.Scenario.Thresholds.ErrorRate = new(scenarios.Percent(2))
				run.Answer(50, 53, history.NotSent, history.OutOfDescriptors)
			}},
		{"min_rate missed by the target", Fail, "min_rate is", func(run *evidencetest.Run) {
			run.Delay(2*time.Second, time.Millisecond)
			run.Generator.Waited = evidencetest.Requests
		}},
		{"min_rate missed by the generator", Inconclusive, "min_rate cannot be judged", func(run *evidencetest.Run) {
			run.Delay(2*time.Second, time.Millisecond)
		}},
		{"min_rate lowered", Pass, "held", func(run *evidencetest.Run) {
			run.Scenario.Thresholds.MinRate = new(scenarios.Percent(80))
			run.Delay(2*time.Second, time.Millisecond)
			run.Generator.Waited = evidencetest.Requests
		}},
		{"min_rate is off under faults", Pass, "held", func(run *evidencetest.Run) {
			run.Inject(3 * time.Second)
			run.Delay(2*time.Second, time.Millisecond)
			run.Generator.Waited = evidencetest.Requests
		}},
		{"min_rate asked for under faults", Fail, "min_rate is", func(run *evidencetest.Run) {
			run.Scenario.Thresholds.MinRate = new(scenarios.Percent(95))
			run.Inject(3 * time.Second)
			run.Delay(2*time.Second, time.Millisecond)
			run.Generator.Waited = evidencetest.Requests
		}},
		{"a late generator under faults", Inconclusive, "could not send at the planned rate",
			func(run *evidencetest.Run) {
				run.Inject(3 * time.Second)
				run.Delay(2*time.Second, time.Millisecond)
			}},
		{"min_rate 0% lets the generator be late", Pass, "held", func(run *evidencetest.Run) {
			run.Scenario.Thresholds.MinRate = new(scenarios.Percent(0))
			run.Inject(3 * time.Second)
			run.Delay(2*time.Second, time.Millisecond)
		}},
		{"min_rate 0% lets no late generator meet p99", Inconclusive, "p99 cannot be judged",
			func(run *evidencetest.Run) {
				run.Scenario.Thresholds = scenarios.Thresholds{
					MinRate: new(scenarios.Percent(0)), P99: limitOf(time.Second),
				}
				run.Delay(2*time.Second, time.Millisecond)
			}},
		{"a closed loop has no rate to miss", Pass, "held", func(run *evidencetest.Run) {
			run.Scenario.Load[0].QPS = scenarios.MaxRate
			run.Delay(2*time.Second, time.Millisecond)
		}},
		{"recovery met", Pass, "held", func(run *evidencetest.Run) {
			run.Scenario.Thresholds.Recovery = limitOf(time.Second)
			run.Inject(time.Second)
			run.Answer(10, 15, history.Unknown, history.ConnectionBroken)
		}},
		{"recovery missed", Fail, "recovery is", func(run *evidencetest.Run) {
			run.Scenario.Thresholds.Recovery = limitOf(time.Second)
			run.Inject(time.Second)
			run.Answer(10, 25, history.Unknown, history.ConnectionBroken)
		}},
		{"recovery missed by a stall of the generator", Inconclusive, "recovery cannot be judged",
			func(run *evidencetest.Run) {
				run.Scenario.Thresholds.Recovery = limitOf(time.Second)
				run.Inject(time.Second)
				run.Answer(10, 25, history.Unknown, history.ConnectionBroken)
				run.Generator.LongestStall = 700 * time.Millisecond
			}},
		{"recovery missed by more than the stall", Fail, "recovery is", func(run *evidencetest.Run) {
			run.Scenario.Thresholds.Recovery = limitOf(time.Second)
			run.Inject(time.Second)
			run.Answer(10, 25, history.Unknown, history.ConnectionBroken)
			run.Generator.LongestStall = 300 * time.Millisecond
		}},
		{"never recovered", Fail, "never recovered, so recovery misses", func(run *evidencetest.Run) {
			run.Scenario.Thresholds.Recovery = limitOf(time.Second)
			run.Inject(time.Second)
			run.Answer(10, evidencetest.Requests, history.Unknown, history.ConnectionBroken)
		}},
		{"the load ends within the time to recover", Inconclusive, "recovery cannot be judged",
			func(run *evidencetest.Run) {
				run.Scenario.Thresholds.Recovery = limitOf(time.Minute)
				run.Inject(time.Second)
				run.Answer(10, evidencetest.Requests, history.Unknown, history.ConnectionBroken)
			}},
		{"only the wait for replies outlasts the time to recover", Inconclusive, "recovery cannot be judged",
			func(run *evidencetest.Run) {
				run.Scenario.Thresholds.Recovery = limitOf(10 * time.Second)
				run.Inject(time.Second)
				run.Answer(10, evidencetest.Requests, history.Unknown, history.TimedOut)
				run.Generator.Ended += 5 * time.Second
			}},
		{"order_lag met", Pass, "held", func(run *evidencetest.Run) {
			run.Scenario.Thresholds.OrderLag = limitOf(time.Second)
		}},
		{"order_lag hidden by a gap in the samples", Inconclusive, "order_lag cannot be judged",
			func(run *evidencetest.Run) {
				run.Scenario.Thresholds.OrderLag = limitOf(time.Second)
				run.Samples = nil
			}},
		{"order_lag missed", Fail, "order_lag is", func(run *evidencetest.Run) {
			run.Scenario.Thresholds.OrderLag = limitOf(time.Second)
			run.Samples = []history.Sample{{At: 2 * time.Second, Orders: new(int64(0))}}
		}},
	})
}

func TestNoThresholdIsMetOnZeroSamples(t *testing.T) {
	run := evidencetest.Passing()
	run.WithoutProbes()
	run.Inject(time.Second)
	run.Made, run.Faults, run.Generator.Scheduled = nil, nil, 0
	run.Scenario.Thresholds = scenarios.Thresholds{
		P99: limitOf(time.Hour), Recovery: limitOf(time.Hour), OrderLag: limitOf(time.Hour),
		ErrorRate: new(scenarios.Percent(100)), MinRate: new(scenarios.Percent(1)),
	}
	got := judged(t, run)
	if len(got.Thresholds) != 5 || got.Verdict != Inconclusive {
		t.Errorf("got %s on %d thresholds, want inconclusive on 5", got.Verdict, len(got.Thresholds))
	}
	for _, threshold := range got.Thresholds {
		if threshold.Status != Unjudged || threshold.Note == "" {
			t.Errorf("want unknown with a reason, got %+v", threshold)
		}
	}
}
