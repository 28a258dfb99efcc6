package judge

import (
	"slices"
	"testing"
	"time"

	"seckillctl/internal/evidence/evidencetest"
	"seckillctl/internal/evidence/history"
	"seckillctl/scenarios"
)

func TestErrorsAreExpectedOnlyDuringAFault(t *testing.T) {
	outage := func(run *evidencetest.Run) {
		run.Inject(time.Second)
		run.Answer(10, 25, history.Unknown, history.ConnectionBroken)
	}
	checkVerdicts(t, []verdictCase{
		{"errors under the fault", Pass, "held", outage},
		{"never an answer again", Inconclusive, "still not being served", func(run *evidencetest.Run) {
			run.Inject(time.Second)
			run.Answer(10, evidencetest.Requests, history.Unknown, history.TimedOut)
		}},
		{"most buys fail long after the heal", Inconclusive, "buys outside the faults got no usable answer",
			func(run *evidencetest.Run) {
				run.Inject(time.Second)
				run.Answer(40, 94, history.Unknown, history.TimedOut)
			}},
		{"the load ends in the outage", Inconclusive, "before the service recovered", func(run *evidencetest.Run) {
			run.Inject(time.Second).Ready = evidencetest.Length
			run.Answer(10, evidencetest.Requests, history.Unknown, history.TimedOut)
		}},
		{"error_rate counts every error", Fail, "error_rate is 15%", func(run *evidencetest.Run) {
			outage(run)
			run.Scenario.Thresholds.ErrorRate = new(scenarios.Percent(1))
		}},
		{"error_rate_outside_faults is met", Pass, "held", func(run *evidencetest.Run) {
			outage(run)
			run.Scenario.Thresholds.ErrorRateOutsideFaults = new(scenarios.Percent(1))
		}},
		{"error_rate_outside_faults is missed", Fail, "error_rate_outside_faults is", func(run *evidencetest.Run) {
			outage(run)
			run.Answer(80, 81, history.Unknown, history.TimedOut)
			run.Scenario.Thresholds.ErrorRateOutsideFaults = new(scenarios.Percent(1))
		}},
	})
}

func TestAFaultWithNoConfirmNeedsATrace(t *testing.T) {
	checkVerdicts(t, []verdictCase{
		{"no trace", Inconclusive, "neither the replies nor the stores show any effect", func(run *evidencetest.Run) {
			run.Inject(time.Second).Unchecked = true
		}},
		{"errors", Pass, "held", func(run *evidencetest.Run) {
			run.Inject(time.Second).Unchecked = true
			run.Answer(10, 12, history.Unknown, history.ConnectionBroken)
		}},
	})
}

func TestAServiceThatStaysDownIsNeverReady(t *testing.T) {
	for name, change := range map[string]func(*evidencetest.Run){
		"it answered once more": func(run *evidencetest.Run) {
			run.Answer(13, evidencetest.Requests, history.Unknown, history.ConnectionBroken)
		},
		"it was dead at the audit": func(run *evidencetest.Run) { run.Audit.Down = "connection refused" },
	} {
		run := evidencetest.Passing()
		run.Inject(time.Second)
		run.Scenario.Thresholds.Recovery = limitOf(time.Second)
		change(run)
		r := judged(t, run)
		if r.Verdict != Fail || r.Faults[0].Recovery != nil || slices.ContainsFunc(r.Timeline, func(m Moment) bool {
			return m.What == "ready"
		}) {
			t.Errorf("%s: %s, %v, %v", name, r.Verdict, r.Faults, r.Timeline)
		}
	}
}

func TestRefusedPayments(t *testing.T) {
	checkVerdicts(t, []verdictCase{
		{"one in ten", Pass, "held", func(run *evidencetest.Run) { run.Pay(3, 0) }},
		{
			"all but one", Inconclusive, "never accepted for 29 of the 30 orders",
			func(run *evidencetest.Run) { run.Pay(29, 0) },
		},
		{"one in five", Inconclusive, "6 of the 30 orders", func(run *evidencetest.Run) { run.Pay(6, 0) }},
		{"too late", Pass, "held", func(run *evidencetest.Run) {
			run.Pay(29, time.Hour)
			run.Run.Sale.PayWithin = time.Hour
		}},
		{"under a fault", Pass, "held", func(run *evidencetest.Run) {
			run.Pay(29, time.Second)
			run.Inject(time.Second).Ready = 3 * time.Second
		}},
	})
}

func TestAFaultLandsInTheOutageOfAnother(t *testing.T) {
	run := evidencetest.Passing()
	run.Inject(500 * time.Millisecond).Ready = 2800 * time.Millisecond
	run.Inject(2 * time.Second)
	run.Answer(5, 28, history.Unknown, history.TimedOut)
	if r := judged(t, run); !r.Faults[1].Landed || r.Verdict != Pass {
		t.Errorf("got %s %q", r.Verdict, r.Reasons)
	}
}
