// Package evidencetest makes the evidence of a small run in memory, for tests of the judge and of the reports.
package evidencetest

import (
	"strconv"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/evidence/runfolder"
	"seckillctl/scenarios"
)

// The size of the run.
const (
	Requests = 100
	Stock    = 30
	Gap      = 100 * time.Millisecond
	Length   = Requests * Gap
)

// Run is evidence that a test may still change.
type Run struct {
	runfolder.Evidence
	Made []history.Request // every request of the history
}

// Gathered is the evidence as it now stands.
func (run *Run) Gathered() runfolder.Evidence {
	run.Requests = history.InMemory(run.Made)
	return run.Evidence
}

// Passing is a run that passes. Ten buyers a second ask for ten seconds, and those of the first three seconds win.
func Passing() *Run {
	run := &Run{Evidence: runfolder.Evidence{
		History: &history.History{
			Run:       history.Run{Sale: history.Sale{Stock: Stock, PerUser: 1}},
			Roster:    history.Roster{Count: 2 * Requests},
			Generator: &history.Generator{Scheduled: Requests, Ended: Length, Connections: 4},
			Late:      &history.LateSale{At: Length}, Complete: true,
		},
		Scenario: scenarios.Default(), Audited: true,
		Audit: history.Audit{
			At: Length + time.Second, Orders: &history.Orders{}, Stock: []history.Reading{{Store: "ledger"}},
			Settled: true,
		},
	}}
	run.Scenario.Load = []scenarios.Stage{{QPS: 10, For: scenarios.Duration(Length)}}
	for n := range Requests {
		at := time.Duration(n) * Gap
		r := history.Request{
			Seq: int64(n), Buyer: n, Quantity: 1, Scheduled: at, Outcome: history.SoldOut, Final: history.SoldOut,
		}
		if n < Stock {
			r.Outcome, r.Final, r.Order = history.Won, history.Won, "order-"+strconv.Itoa(n)
			run.Audit.Orders.Rows = append(run.Audit.Orders.Rows,
				history.Order{ID: r.Order, Buyer: strconv.Itoa(n), Quantity: 1, State: history.Unpaid})
			run.Samples = append(run.Samples, history.Sample{At: at + Gap, Orders: new(int64(n + 1))})
		}
		run.Made = append(run.Made, r)
	}
	run.Delay(0, time.Millisecond)
	return run
}

// Delay sends every request so long after its time, and has each reply take so long.
func (run *Run) Delay(sending, reply time.Duration) {
	for i := range run.Made {
		r := &run.Made[i]
		r.Sent, r.Answered, r.Resolved = r.Scheduled+sending, r.Scheduled+sending+reply, r.Scheduled+sending+reply
	}
}

// Answer changes the outcome of requests from and up to, but not including, the given numbers.
func (run *Run) Answer(from, to int, outcome history.Outcome, cause history.Cause) {
	for i := from; i < to; i++ {
		r := &run.Made[i]
		r.Outcome, r.Final, r.Cause, r.Order = outcome, outcome, cause, ""
	}
}

// Inject plans a fault, and records that it took effect.
func (run *Run) Inject(at time.Duration) *history.Fault {
	run.Scenario.Faults = append(run.Scenario.Faults, scenarios.Fault{Kind: "queue-kill", At: scenarios.Duration(at)})
	run.Faults = append(run.Faults,
		history.Fault{Kind: "queue-kill", Start: at, Struck: at, Healed: at + Gap, Ready: at + Gap, Confirmed: true})
	return &run.Faults[len(run.Faults)-1]
}

// WithoutProbes removes all that was read from the stores.
func (run *Run) WithoutProbes() {
	run.Audit, run.Samples, run.Late = history.Audit{Settled: true}, nil, nil
}

// Pay has the winners pay so long after their win, of whom the first few are refused.
func (run *Run) Pay(refused int, after time.Duration) {
	for n := range Stock {
		r := run.Made[n]
		r.Action, r.Scheduled, r.Sent, r.Answered = history.Pay, r.Sent+after, r.Sent+after, r.Sent+after
		if n < refused {
			r.Outcome, r.Final = history.Rejected, history.Rejected
		} else {
			run.Audit.Orders.Rows[n].State = history.Paid
		}
		run.Made = append(run.Made, r)
	}
}

// Also adds count requests like r, for the first buyers.
func (run *Run) Also(count int, r history.Request, outcome history.Outcome) {
	for n := range count {
		r.Seq, r.Buyer, r.Order, r.Outcome, r.Final = int64(n), n, run.Made[n].Order, outcome, outcome
		run.Made = append(run.Made, r)
	}
}

// AddBots hands the first wins to as many bot accounts, and has 20 accounts ask in all.
func (run *Run) AddBots(wins int, others history.Outcome) {
	run.Scenario.Crowd.Bots = scenarios.Bots{Clients: 1, Accounts: 20, QPS: 2}
	run.Scenario.Thresholds.BotWins = new(scenarios.Ratio(100))
	for n := range 20 {
		r := history.Request{
			Seq: int64(1000 + n), Bot: true, Buyer: Requests + n, Quantity: 1, Outcome: others, Final: others,
		}
		if n < wins {
			r.Outcome, r.Final, r.Order = history.Won, history.Won, run.Made[n].Order
			run.Audit.Orders.Rows[n].Buyer = run.Roster.Name(r.Buyer)
			run.Answer(n, n+1, history.SoldOut, history.NoCause)
		}
		run.Made = append(run.Made, r, r) // an order told twice is one win
	}
}
