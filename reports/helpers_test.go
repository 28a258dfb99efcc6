package reports

import (
	"strconv"
	"testing"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/scenarios"
)

const (
	runRequests = 100
	runStock    = 30
	runGap      = 100 * time.Millisecond
	runLength   = runRequests * runGap
)

// testRun is evidence that a test may still change.
type testRun struct {
	evidence
	requests []history.Request
}

// soundRun passes. Ten buyers a second ask for ten seconds, and those of the first three seconds win.
func soundRun() *testRun {
	run := &testRun{evidence: evidence{
		History: &history.History{
			Run:       history.Run{Sale: history.Sale{Stock: runStock, PerUser: 1}},
			Roster:    history.Roster{Count: 2 * runRequests},
			Generator: &history.Generator{Scheduled: runRequests, Ended: runLength, Connections: 4},
			Late:      &history.LateSale{At: runLength}, Complete: true,
		},
		scenario: scenarios.Default(), audited: true,
		audit: history.Audit{At: runLength + time.Second, Orders: &history.Orders{}, Stock: []history.Reading{{Store: "ledger"}}, Settled: true},
	}}
	run.scenario.Load = []scenarios.Stage{{QPS: 10, For: scenarios.Duration(runLength)}}
	for n := range runRequests {
		due := time.Duration(n) * runGap
		r := history.Request{Seq: int64(n), Buyer: n, Quantity: 1, Scheduled: due, Outcome: history.SoldOut, Final: history.SoldOut}
		if n < runStock {
			r.Outcome, r.Final, r.Order = history.Won, history.Won, "order-"+strconv.Itoa(n)
			run.audit.Orders.Rows = append(run.audit.Orders.Rows, history.Order{ID: r.Order, Buyer: strconv.Itoa(n), Quantity: 1, State: history.Unpaid})
			run.Samples = append(run.Samples, history.Sample{At: due + runGap, Orders: new(int64(n + 1))})
		}
		run.requests = append(run.requests, r)
	}
	run.delay(0, time.Millisecond)
	return run
}

// delay sends every request so long after its time, and has each reply take so long.
func (run *testRun) delay(sending, reply time.Duration) {
	for i := range run.requests {
		r := &run.requests[i]
		r.Sent, r.Answered, r.Resolved = r.Scheduled+sending, r.Scheduled+sending+reply, r.Scheduled+sending+reply
	}
}

// answer changes the outcome of requests from and up to, but not including, the given numbers.
func (run *testRun) answer(from, to int, outcome history.Outcome, cause history.Cause) {
	for i := from; i < to; i++ {
		r := &run.requests[i]
		r.Outcome, r.Final, r.Cause, r.Order = outcome, outcome, cause, ""
	}
}

// strike plans a fault, and records that it took effect.
func (run *testRun) strike(at time.Duration) *history.Fault {
	run.scenario.Faults = append(run.scenario.Faults, scenarios.Fault{Kind: "queue-kill", At: scenarios.Duration(at)})
	run.Faults = append(run.Faults, history.Fault{Kind: "queue-kill", Start: at, Struck: at, Healed: at + runGap, Ready: at + runGap, Confirmed: true})
	return &run.Faults[len(run.Faults)-1]
}

func (run *testRun) withoutProbes() {
	run.audit, run.Samples, run.Late = history.Audit{Settled: true}, nil, nil
}

func (run *testRun) report(t *testing.T) *Report {
	t.Helper()
	run.Requests = history.InMemory(run.requests)
	report, err := build(run.evidence)
	if err != nil {
		t.Fatal(err)
	}
	if err := report.contradiction(); err != nil {
		t.Errorf("Open would refuse this report once it is stored: %v", err)
	}
	return report
}
