package reports

import (
	"slices"
	"strings"
	"testing"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/scenarios"
)

func TestAFaultExcusesOnlyItsOwnWindow(t *testing.T) {
	outage := func(run *testRun) {
		run.strike(time.Second)
		run.answer(10, 25, history.Unknown, history.ConnectionBroken)
	}
	checkVerdicts(t, []verdictCase{
		{"errors under the fault", Pass, "held", outage},
		{"never an answer again", Inconclusive, "still not being served", func(run *testRun) {
			run.strike(time.Second)
			run.answer(10, runRequests, history.Unknown, history.TimedOut)
		}},
		{"most buys fail long after the heal", Inconclusive, "buys outside the faults got no usable answer", func(run *testRun) {
			run.strike(time.Second)
			run.answer(40, 94, history.Unknown, history.TimedOut)
		}},
		{"the load ends in the outage", Inconclusive, "before the service was seen to recover", func(run *testRun) {
			run.strike(time.Second).Ready = runLength
			run.answer(10, runRequests, history.Unknown, history.TimedOut)
		}},
		{"error_rate counts every error", Fail, "error_rate is 15%", func(run *testRun) {
			outage(run)
			run.scenario.Thresholds.ErrorRate = new(scenarios.Percent(1))
		}},
		{"error_rate_outside_faults is met", Pass, "held", func(run *testRun) {
			outage(run)
			run.scenario.Thresholds.ErrorRateOutsideFaults = new(scenarios.Percent(1))
		}},
		{"error_rate_outside_faults is missed", Fail, "error_rate_outside_faults is", func(run *testRun) {
			outage(run)
			run.answer(80, 81, history.Unknown, history.TimedOut)
			run.scenario.Thresholds.ErrorRateOutsideFaults = new(scenarios.Percent(1))
		}},
	})
}

func TestAFaultWithNoConfirmNeedsATrace(t *testing.T) {
	checkVerdicts(t, []verdictCase{
		{"no trace", Inconclusive, "unconfirmed and left no trace", func(run *testRun) { run.strike(time.Second).Unchecked = true }},
		{"errors", Pass, "held", func(run *testRun) {
			run.strike(time.Second).Unchecked = true
			run.answer(10, 12, history.Unknown, history.ConnectionBroken)
		}},
	})
}

func TestAServiceThatStaysDownIsNeverReady(t *testing.T) {
	for name, change := range map[string]func(*testRun){
		"it answered once more":    func(run *testRun) { run.answer(13, runRequests, history.Unknown, history.ConnectionBroken) },
		"it was dead at the audit": func(run *testRun) { run.audit.Down = "connection refused" },
	} {
		run := soundRun()
		run.strike(time.Second)
		run.scenario.Thresholds.Recovery = limitOf(time.Second)
		change(run)
		r := run.report(t)
		if r.Verdict != Fail || r.Faults[0].Recovery != nil || slices.ContainsFunc(r.Timeline, func(m moment) bool { return m.What == "ready" }) {
			t.Errorf("%s: %s, %v, %v", name, r.Verdict, r.Faults, r.Timeline)
		}
	}
}

// pay has the winners pay so long after their win, of whom the first few are refused.
func (run *testRun) pay(refused int, after time.Duration) {
	for n := range runStock {
		r := run.requests[n]
		r.Action, r.Scheduled, r.Sent, r.Answered = history.Pay, r.Sent+after, r.Sent+after, r.Sent+after
		if n < refused {
			r.Outcome, r.Final = history.Rejected, history.Rejected
		} else {
			run.audit.Orders.Rows[n].State = history.Paid
		}
		run.requests = append(run.requests, r)
	}
}

func TestRefusedPayments(t *testing.T) {
	checkVerdicts(t, []verdictCase{
		{"one in ten", Pass, "held", func(run *testRun) { run.pay(3, 0) }},
		{"all but one", Inconclusive, "never acknowledged for 29 of the 30 orders", func(run *testRun) { run.pay(29, 0) }},
		{"one in five", Inconclusive, "6 of the 30 orders", func(run *testRun) { run.pay(6, 0) }},
		{"too late", Pass, "held", func(run *testRun) { run.pay(29, time.Hour); run.Run.Sale.PayWithin = time.Hour }},
		{"under a fault", Pass, "held", func(run *testRun) { run.pay(29, time.Second); run.strike(time.Second).Ready = 3 * time.Second }},
	})
}

func TestNoLagIsShownWhileWinsAreMissing(t *testing.T) {
	run := soundRun()
	run.audit.Orders.Rows, run.scenario.Thresholds.OrderLag = run.audit.Orders.Rows[1:], limitOf(time.Hour)
	r := run.report(t)
	if text := render(t, r, "text"); r.Orders.Lag != nil || !strings.Contains(text, "1 of the 30 wins never arrived") || strings.Contains(text, "order_lag met") {
		t.Errorf("got\n%s", text)
	}
}

func TestEveryFormatNamesWhatWasNotExercised(t *testing.T) {
	r := soundRun().report(t)
	for _, format := range []string{"text", "markdown", "html", "json", "junit"} {
		if text := render(t, r, format); !strings.Contains(text, "set crowd.clicks to 2") {
			t.Errorf("%s does not say how to exercise one-order-per-user", format)
		}
	}
}

func TestAFaultLandsInTheOutageOfAnother(t *testing.T) {
	run := soundRun()
	run.strike(500 * time.Millisecond).Ready = 2800 * time.Millisecond
	run.strike(2 * time.Second)
	run.answer(5, 28, history.Unknown, history.TimedOut)
	if r := run.report(t); !r.Faults[1].Landed || r.Verdict != Pass {
		t.Errorf("got %s %q", r.Verdict, r.Reasons)
	}
}
