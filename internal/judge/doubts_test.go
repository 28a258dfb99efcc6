package judge

import (
	"strings"
	"testing"
	"time"

	"seckillctl/internal/evidence/evidencetest"
	"seckillctl/internal/evidence/history"
	"seckillctl/scenarios"
)

func TestCorrectStockAndOrdersAloneAreNoPass(t *testing.T) {
	follow := func(run *evidencetest.Run, action history.Action) {
		refused := run.Made[0]
		refused.Action, refused.Outcome, refused.Final = action, history.Rejected, history.Rejected
		run.Made = append(run.Made, refused)
	}
	for want, change := range map[string]func(*evidencetest.Run){
		"70 of the 100 buys got no usable answer": func(run *evidencetest.Run) {
			run.Answer(evidencetest.Stock, evidencetest.Requests, history.Unknown, history.ConnectionBroken)
		},
		"requests to pay was accepted":    func(run *evidencetest.Run) { follow(run, history.Pay) },
		"requests to cancel was accepted": func(run *evidencetest.Run) { follow(run, history.Cancel) },
		"sold_out, but the stock of 35 never ran out": func(run *evidencetest.Run) {
			run.Run.Sale.Stock, run.Audit.Stock[0].Value, run.Audit.Orders = evidencetest.Stock+5, 5, nil
		},
	} {
		run := evidencetest.Passing()
		change(run)
		if r := judged(t, run); r.Verdict != Inconclusive || !strings.Contains(r.Reasons[0], want) {
			t.Errorf("got %s %q, want %q", r.Verdict, r.Reasons, want)
		}
	}
}

func TestNeverRecoveringIsWorseThanAnyBaseline(t *testing.T) {
	injectedAt := func(at time.Duration) *Report {
		run := evidencetest.Passing()
		run.Scenario.Faults = []scenarios.Fault{{Kind: "kill"}}
		run.Faults = []history.Fault{{Kind: "kill", Start: time.Second, Struck: at, Confirmed: true}}
		return judged(t, run)
	}
	r := injectedAt(evidencetest.Length)
	if r.Compare(injectedAt(time.Second), 20); r.Verdict != Fail || !strings.Contains(r.Reasons[0], "to never") {
		t.Errorf("got %s %q", r.Verdict, r.Reasons)
	}
}
