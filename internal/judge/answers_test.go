package judge

import (
	"strconv"
	"testing"
	"time"

	"seckillctl/internal/evidence/evidencetest"
	"seckillctl/internal/evidence/history"
)

// sellOnly leaves the first few wins, gives everyone else the outcome, and has one late buyer win.
func sellOnly(run *evidencetest.Run, wins int, others history.Outcome) {
	run.Answer(wins, evidencetest.Requests, others, history.NoCause)
	late := history.Request{
		Seq: evidencetest.Requests, Buyer: evidencetest.Requests, Late: true, Quantity: 1, Order: "late",
		Outcome: history.Won, Final: history.Won,
	}
	late.Scheduled, late.Sent, late.Answered, late.Resolved = run.Late.At, run.Late.At, run.Late.At, run.Late.At
	run.Made, run.Samples = append(run.Made, late), run.Samples[:wins]
	run.Audit.Orders.Rows = append(run.Audit.Orders.Rows[:wins],
		history.Order{ID: late.Order, Buyer: strconv.Itoa(late.Buyer), Quantity: 1, State: history.Unpaid})
	run.Late.Units, run.Late.Cap = int64(evidencetest.Stock-wins), 1
	run.Audit.Stock[0].Value = run.Late.Units - 1
}

func TestFalseAnswersWithStockLeftNeverPass(t *testing.T) {
	checkVerdicts(t, []verdictCase{
		{"sold_out", Inconclusive, "95 of 100 buyers", func(run *evidencetest.Run) { sellOnly(run, 5, history.SoldOut) }},
		{"duplicate", Inconclusive, "95 of 100 buyers", func(run *evidencetest.Run) {
			sellOnly(run, 5, history.Duplicate)
		}},
		{"duplicate, with no probe", Inconclusive, "95 of 100 buyers", func(run *evidencetest.Run) {
			run.Answer(5, evidencetest.Requests, history.Duplicate, history.NoCause)
			run.WithoutProbes()
		}},
		{"throttled is honest", Pass, "held", func(run *evidencetest.Run) { sellOnly(run, 5, history.Throttled) }},
		{"duplicate is no recovery", Fail, "never recovered", func(run *evidencetest.Run) {
			sellOnly(run, 10, history.Duplicate)
			run.Inject(time.Second)
			run.Scenario.Thresholds.Recovery = limitOf(time.Second)
		}},
	})
}

func TestAUnitThatIsReservedForAWhileIsNoOutage(t *testing.T) {
	checkVerdicts(t, []verdictCase{{"one of 30", Pass, "held", func(run *evidencetest.Run) {
		run.Inject(time.Second)
		run.Scenario.Thresholds.Recovery = limitOf(2 * time.Second)
		run.Answer(10, 11, history.Unknown, history.ConnectionBroken)
		back := &run.Made[80] // gets the unit that the broken buy had reserved
		back.Outcome, back.Final, back.Order = history.Won, history.Won, "order-10"
		run.Audit.Orders.Rows[10].Buyer = "80"
	}}})
}

func TestOneStrayErrorIsNoTraceOfAFault(t *testing.T) {
	checkVerdicts(t, []verdictCase{{"one of 20", Inconclusive, "any effect", func(run *evidencetest.Run) {
		fault := run.Inject(time.Second)
		fault.Unchecked, fault.Healed, fault.Ready = true, 3*time.Second, 3*time.Second
		run.Answer(15, 16, history.Unknown, history.ConnectionBroken)
		run.Made[15].Order = "order-15" // it was served, and only its reply was lost
	}}})
}

func TestAPauseInTheLoadIsNoSlowRecovery(t *testing.T) {
	// After the fault at 1 s, the next reply comes at 4 s.
	gap := func(sentAt time.Duration) func(*evidencetest.Run) {
		return func(run *evidencetest.Run) {
			run.Inject(950 * time.Millisecond)
			run.Scenario.Thresholds.Recovery = limitOf(2 * time.Second)
			for i := 10; i < 40; i++ {
				r := &run.Made[i]
				r.Sent, r.Answered, r.Resolved = max(r.Sent, sentAt), 4*time.Second, 4*time.Second
			}
		}
	}
	checkVerdicts(t, []verdictCase{
		{"nobody asked", Inconclusive, "no buy was sent", gap(4 * time.Second)},
		{"buyers waited", Fail, "recovery is 3.", gap(0)},
	})
}

func TestTheRecoveryLimitExcusesOnlyPaymentsThatRecover(t *testing.T) {
	// The payments are sent from 4 s to 7 s: after the grace, and within the limit.
	refuse := func(count int) func(*evidencetest.Run) {
		return func(run *evidencetest.Run) {
			run.Inject(time.Second)
			run.Scenario.Thresholds.Recovery = limitOf(time.Minute)
			run.Pay(count, 4*time.Second)
			if count == evidencetest.Stock { // one that was accepted before the fault
				first := &run.Made[evidencetest.Requests]
				first.Scheduled, first.Sent, first.Answered = evidencetest.Gap, evidencetest.Gap, evidencetest.Gap
				first.Outcome, first.Final, run.Audit.Orders.Rows[0].State = history.Won, history.Won, history.Paid
			}
		}
	}
	checkVerdicts(t, []verdictCase{
		{"for a while", Pass, "held", refuse(15)},
		{"for ever", Inconclusive, "29 of the 30 orders", refuse(evidencetest.Stock)},
	})
}
