package reports

import (
	"strings"
	"testing"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/scenarios"
)

// verdictCase changes a sound run in one way.
type verdictCase struct {
	name   string
	want   Verdict
	reason string
	change func(*testRun)
}

func checkVerdicts(t *testing.T, cases []verdictCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			run := soundRun()
			c.change(run)
			if got := run.report(t); got.Verdict != c.want || !strings.Contains(strings.Join(got.Reasons, "\n"), c.reason) {
				t.Errorf("got %s because %q, want %s because %q", got.Verdict, got.Reasons, c.want, c.reason)
			}
		})
	}
}

func limitOf(d time.Duration) *scenarios.Duration { return new(scenarios.Duration(d)) }

func TestVerdict(t *testing.T) {
	checkVerdicts(t, []verdictCase{
		{"a sound run", Pass, "held", func(*testRun) {}},
		{"no probes", Pass, "no orders were audited", func(run *testRun) { run.withoutProbes() }},
		{"recovered orders", Pass, "held", func(run *testRun) { run.answer(0, 5, history.Unknown, history.TimedOut) }},
		{"only ever queued", Pass, "held", func(run *testRun) { run.answer(0, runStock, history.Queued, history.NoCause) }},
		{"a fault amid selling", Pass, "held", func(run *testRun) { run.strike(time.Second) }},
		{"a violation", Fail, "no-lost-order is violated", func(run *testRun) { run.audit.Orders.Rows = run.audit.Orders.Rows[1:] }},
		{"a violation outranks a doubt", Fail, "is violated", func(run *testRun) {
			run.audit.Orders.Rows = run.audit.Orders.Rows[1:]
			run.Doubts = []string{"the run was interrupted"}
		}},
		{"a violation in the replies alone", Fail, "no-oversell is violated", func(run *testRun) {
			run.withoutProbes()
			run.answer(runStock, runStock+1, history.Won, history.NoCause)
		}},
		{"an unknown invariant", Inconclusive, "counts-reconcile is unknown", func(run *testRun) { run.audit.Stock[0].Error = "refused" }},
		{"nobody won", Inconclusive, "nobody won", func(run *testRun) {
			run.withoutProbes()
			run.answer(0, runRequests, history.Rejected, history.NoCause)
		}},
		{"queued, with no order to show", Inconclusive, "nobody won", func(run *testRun) {
			run.withoutProbes()
			run.answer(0, runRequests, history.Queued, history.NoCause)
		}},
		{"only a late buyer won", Inconclusive, "nobody won", func(run *testRun) {
			run.withoutProbes()
			run.answer(1, runRequests, history.Throttled, history.NoCause)
			run.requests[0].Late, run.Generator.Scheduled = true, runRequests-1
		}},
		{"most replies match no rule", Inconclusive, "no rule matches", func(run *testRun) { run.answer(runStock, runRequests, history.Unknown, history.ReplyUnmatched) }},
		{"a fault after the sell-out", Inconclusive, "did not land", func(run *testRun) { run.strike(8 * time.Second) }},
		{"a fault that was not confirmed", Inconclusive, "did not land", func(run *testRun) { run.strike(time.Second).Confirmed = false }},
		{"a fault that was not healed", Inconclusive, "still down", func(run *testRun) { run.strike(time.Second).Problem = "still down" }},
		{"a fault that never struck", Inconclusive, "never struck", func(run *testRun) {
			run.strike(time.Second)
			run.Faults = nil
		}},
		{"a recorded doubt", Inconclusive, "nobody ordered", func(run *testRun) { run.Doubts = []string{"a failover happened that nobody ordered"} }},
		{"interrupted", Inconclusive, "did not run to its end", func(run *testRun) { run.Generator.Interrupted = true }},
		{"a cut history", Inconclusive, "cut short", func(run *testRun) { run.Complete, run.Generator = false, nil }},
		{"requests are missing", Inconclusive, "the history holds", func(run *testRun) { run.Generator.Scheduled++ }},
		{"never audited", Inconclusive, "never audited", func(run *testRun) { run.audited = false }},
		{"still moving", Inconclusive, "not stopped moving", func(run *testRun) {
			run.audit.Orders.Rows = run.audit.Orders.Rows[1:]
			run.audit.Settled = false
		}},
		{"the target is down", Inconclusive, "not alive", func(run *testRun) { run.audit.Down = "refused" }},
		{"a stuck backlog", Inconclusive, "stuck at 3", func(run *testRun) { run.audit.Backlog = &history.Reading{Value: 3} }},
		{"a stuck backlog beside a lost order", Fail, "stuck at 1", func(run *testRun) {
			run.audit.Orders.Rows = run.audit.Orders.Rows[1:]
			run.audit.Backlog = &history.Reading{Value: 1}
		}},
		{"an unread backlog", Inconclusive, "backlog could not be read", func(run *testRun) { run.audit.Backlog = &history.Reading{Error: "refused"} }},
	})
}

func TestVerdictOnThresholds(t *testing.T) {
	checkVerdicts(t, []verdictCase{
		{"p99 met", Pass, "held", func(run *testRun) {
			run.scenario.Thresholds.P99 = limitOf(500 * time.Millisecond)
			run.delay(0, 490*time.Millisecond)
		}},
		{"p99 missed", Fail, "p99 is", func(run *testRun) {
			run.scenario.Thresholds.P99 = limitOf(500 * time.Millisecond)
			run.delay(0, 510*time.Millisecond)
		}},
		{"p99 counts from the scheduled time", Fail, "p99 is", func(run *testRun) {
			run.scenario.Thresholds.P99 = limitOf(500 * time.Millisecond)
			run.delay(300*time.Millisecond, 300*time.Millisecond)
			run.Generator.Waited = runRequests
		}},
		{"p99 missed by a stall of the generator", Inconclusive, "p99 cannot be judged", func(run *testRun) {
			run.scenario.Thresholds.P99 = limitOf(500 * time.Millisecond)
			run.delay(0, 600*time.Millisecond)
			run.Generator.LongestStall = 200 * time.Millisecond
		}},
		{"p99 missed by more than the stall", Fail, "p99 is", func(run *testRun) {
			run.scenario.Thresholds.P99 = limitOf(500 * time.Millisecond)
			run.delay(0, 800*time.Millisecond)
			run.Generator.LongestStall = 200 * time.Millisecond
		}},
		{"error_rate at its limit", Pass, "held", func(run *testRun) {
			run.scenario.Thresholds.ErrorRate = new(scenarios.Percent(2))
			run.answer(50, 52, history.Unknown, history.TimedOut)
		}},
		{"error_rate counts unknown and not_sent", Fail, "error_rate is 3%", func(run *testRun) {
			run.scenario.Thresholds.ErrorRate = new(scenarios.Percent(2))
			run.answer(50, 52, history.Unknown, history.TimedOut)
			run.answer(52, 53, history.NotSent, history.ConnectionRefused)
		}},
		{"refusals are not errors", Pass, "held", func(run *testRun) {
			run.scenario.Thresholds.ErrorRate = new(scenarios.Percent(2))
			run.answer(50, 90, history.Throttled, history.NoCause)
		}},
		{"error_rate missed by the generator", Inconclusive, "error_rate cannot be judged", func(run *testRun) {
			run.scenario.Thresholds.ErrorRate = new(scenarios.Percent(2))
			run.answer(50, 53, history.NotSent, history.OutOfDescriptors)
		}},
		{"min_rate missed by the target", Fail, "min_rate is", func(run *testRun) {
			run.delay(2*time.Second, time.Millisecond)
			run.Generator.Waited = runRequests
		}},
		{"min_rate missed by the generator", Inconclusive, "min_rate cannot be judged", func(run *testRun) { run.delay(2*time.Second, time.Millisecond) }},
		{"min_rate lowered", Pass, "held", func(run *testRun) {
			run.scenario.Thresholds.MinRate = new(scenarios.Percent(80))
			run.delay(2*time.Second, time.Millisecond)
			run.Generator.Waited = runRequests
		}},
		{"min_rate is off under faults", Pass, "held", func(run *testRun) {
			run.strike(3 * time.Second)
			run.delay(2*time.Second, time.Millisecond)
			run.Generator.Waited = runRequests
		}},
		{"min_rate asked for under faults", Fail, "min_rate is", func(run *testRun) {
			run.scenario.Thresholds.MinRate = new(scenarios.Percent(95))
			run.strike(3 * time.Second)
			run.delay(2*time.Second, time.Millisecond)
			run.Generator.Waited = runRequests
		}},
		{"a late generator under faults", Inconclusive, "could not hold the rate", func(run *testRun) {
			run.strike(3 * time.Second)
			run.delay(2*time.Second, time.Millisecond)
		}},
		{"min_rate 0% lets the generator be late", Pass, "held", func(run *testRun) {
			run.scenario.Thresholds.MinRate = new(scenarios.Percent(0))
			run.strike(3 * time.Second)
			run.delay(2*time.Second, time.Millisecond)
		}},
		{"min_rate 0% lets no late generator meet p99", Inconclusive, "p99 cannot be judged", func(run *testRun) {
			run.scenario.Thresholds = scenarios.Thresholds{MinRate: new(scenarios.Percent(0)), P99: limitOf(time.Second)}
			run.delay(2*time.Second, time.Millisecond)
		}},
		{"a closed loop has no rate to miss", Pass, "held", func(run *testRun) {
			run.scenario.Load[0].QPS = scenarios.MaxRate
			run.delay(2*time.Second, time.Millisecond)
		}},
		{"recovery met", Pass, "held", func(run *testRun) {
			run.scenario.Thresholds.Recovery = limitOf(time.Second)
			run.strike(time.Second)
			run.answer(10, 15, history.Unknown, history.ConnectionBroken)
		}},
		{"recovery missed", Fail, "recovery is", func(run *testRun) {
			run.scenario.Thresholds.Recovery = limitOf(time.Second)
			run.strike(time.Second)
			run.answer(10, 25, history.Unknown, history.ConnectionBroken)
		}},
		{"recovery missed by a stall of the generator", Inconclusive, "recovery cannot be judged", func(run *testRun) {
			run.scenario.Thresholds.Recovery = limitOf(time.Second)
			run.strike(time.Second)
			run.answer(10, 25, history.Unknown, history.ConnectionBroken)
			run.Generator.LongestStall = 700 * time.Millisecond
		}},
		{"recovery missed by more than the stall", Fail, "recovery is", func(run *testRun) {
			run.scenario.Thresholds.Recovery = limitOf(time.Second)
			run.strike(time.Second)
			run.answer(10, 25, history.Unknown, history.ConnectionBroken)
			run.Generator.LongestStall = 300 * time.Millisecond
		}},
		{"never recovered", Fail, "recovery is never", func(run *testRun) {
			run.scenario.Thresholds.Recovery = limitOf(time.Second)
			run.strike(time.Second)
			run.answer(10, runRequests, history.Unknown, history.ConnectionBroken)
		}},
		{"the load ends within the time to recover", Inconclusive, "recovery cannot be judged", func(run *testRun) {
			run.scenario.Thresholds.Recovery = limitOf(time.Minute)
			run.strike(time.Second)
			run.answer(10, runRequests, history.Unknown, history.ConnectionBroken)
		}},
		{"only the wait for replies outlasts the time to recover", Inconclusive, "recovery cannot be judged", func(run *testRun) {
			run.scenario.Thresholds.Recovery = limitOf(10 * time.Second)
			run.strike(time.Second)
			run.answer(10, runRequests, history.Unknown, history.TimedOut)
			run.Generator.Ended += 5 * time.Second
		}},
		{"order_lag met", Pass, "held", func(run *testRun) { run.scenario.Thresholds.OrderLag = limitOf(time.Second) }},
		{"order_lag hidden by a gap in the samples", Inconclusive, "order_lag cannot be judged", func(run *testRun) {
			run.scenario.Thresholds.OrderLag = limitOf(time.Second)
			run.Samples = nil
		}},
		{"order_lag missed", Fail, "order_lag is", func(run *testRun) {
			run.scenario.Thresholds.OrderLag = limitOf(time.Second)
			run.Samples = []history.Sample{{At: 2 * time.Second, Orders: new(int64(0))}}
		}},
	})
}

func TestNoThresholdIsMetOnZeroSamples(t *testing.T) {
	run := soundRun()
	run.withoutProbes()
	run.strike(time.Second)
	run.requests, run.Faults, run.Generator.Scheduled = nil, nil, 0
	run.scenario.Thresholds = scenarios.Thresholds{
		P99: limitOf(time.Hour), Recovery: limitOf(time.Hour), OrderLag: limitOf(time.Hour),
		ErrorRate: new(scenarios.Percent(100)), MinRate: new(scenarios.Percent(1)),
	}
	got := run.report(t)
	if len(got.Thresholds) != 5 || got.Verdict != Inconclusive {
		t.Errorf("got %s on %d thresholds, want inconclusive on 5", got.Verdict, len(got.Thresholds))
	}
	for _, threshold := range got.Thresholds {
		if threshold.Status != unjudged || threshold.Note == "" {
			t.Errorf("want unknown with a reason, got %+v", threshold)
		}
	}
}
