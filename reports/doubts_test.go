package reports

import (
	"strings"
	"testing"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/scenarios"
)

func TestRightBooksAloneAreNoPass(t *testing.T) {
	follow := func(run *testRun, action history.Action) {
		refused := run.requests[0]
		refused.Action, refused.Outcome, refused.Final = action, history.Rejected, history.Rejected
		run.requests = append(run.requests, refused)
	}
	for want, change := range map[string]func(*testRun){
		"70 of the 100 buys got no usable answer": func(run *testRun) { run.answer(runStock, runRequests, history.Unknown, history.ConnectionBroken) },
		"requests to pay was acknowledged":        func(run *testRun) { follow(run, history.Pay) },
		"requests to cancel was acknowledged":     func(run *testRun) { follow(run, history.Cancel) },
		"sold_out, and the stock of 35 never ran out": func(run *testRun) {
			run.Run.Sale.Stock, run.audit.Stock[0].Value, run.audit.Orders = runStock+5, 5, nil
		},
	} {
		run := soundRun()
		change(run)
		if r := run.report(t); r.Verdict != Inconclusive || !strings.Contains(r.Reasons[0], want) {
			t.Errorf("got %s %q, want %q", r.Verdict, r.Reasons, want)
		}
	}
}

func TestNeverRecoveringIsWorseThanAnyBaseline(t *testing.T) {
	struckAt := func(at time.Duration) *Report {
		run := soundRun()
		run.scenario.Faults = []scenarios.Fault{{Kind: "kill"}}
		run.Faults = []history.Fault{{Kind: "kill", Start: time.Second, Struck: at, Confirmed: true}}
		return run.report(t)
	}
	r := struckAt(runLength)
	if r.Compare(struckAt(time.Second), 20); r.Verdict != Fail || !strings.Contains(r.Reasons[0], "to never") {
		t.Errorf("got %s %q", r.Verdict, r.Reasons)
	}
}
