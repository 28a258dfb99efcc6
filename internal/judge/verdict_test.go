package judge

import (
	"strings"
	"testing"
	"time"

	"seckillctl/internal/evidence/evidencetest"
	"seckillctl/internal/evidence/history"
	"seckillctl/internal/judge/invariant"
)

// verdictCase changes a passing run in one way.
type verdictCase struct {
	name   string
	want   Verdict
	reason string
	change func(*evidencetest.Run)
}

func checkVerdicts(t *testing.T, cases []verdictCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			run := evidencetest.Passing()
			c.change(run)
			if got := judged(t, run); got.Verdict != c.want ||
				!strings.Contains(strings.Join(got.Reasons, "\n"), c.reason) {
				t.Errorf("got %s because %q, want %s because %q", got.Verdict, got.Reasons, c.want, c.reason)
			}
		})
	}
}

func TestVerdict(t *testing.T) {
	checkVerdicts(t, []verdictCase{
		{"a correct run", Pass, "held", func(*evidencetest.Run) {}},
		{"no probes", Pass, "no orders were audited", func(run *evidencetest.Run) { run.WithoutProbes() }},
		{"recovered orders", Pass, "held", func(run *evidencetest.Run) {
			run.Answer(0, 5, history.Unknown, history.TimedOut)
		}},
		{"only ever queued", Pass, "held", func(run *evidencetest.Run) {
			run.Answer(0, evidencetest.Stock, history.Queued, history.NoCause)
		}},
		{"a fault amid selling", Pass, "held", func(run *evidencetest.Run) { run.Inject(time.Second) }},
		{"a violation", Fail, "no-lost-order is violated", func(run *evidencetest.Run) {
			run.Audit.Orders.Rows = run.Audit.Orders.Rows[1:]
		}},
		{"a violation outranks a doubt", Fail, "is violated", func(run *evidencetest.Run) {
			run.Audit.Orders.Rows = run.Audit.Orders.Rows[1:]
			run.Doubts = []string{"the run was interrupted"}
		}},
		{"a violation in the replies alone", Fail, "no-oversell is violated", func(run *evidencetest.Run) {
			run.WithoutProbes()
			run.Answer(evidencetest.Stock, evidencetest.Stock+1, history.Won, history.NoCause)
		}},
		{"an unknown invariant", Inconclusive, "counts-reconcile could not be checked", func(run *evidencetest.Run) {
			run.Audit.Stock[0].Error = "refused"
		}},
		{"nobody won", Inconclusive, "nobody won", func(run *evidencetest.Run) {
			run.WithoutProbes()
			run.Answer(0, evidencetest.Requests, history.Rejected, history.NoCause)
		}},
		{"queued, with no order to show", Inconclusive, "nobody won", func(run *evidencetest.Run) {
			run.WithoutProbes()
			run.Answer(0, evidencetest.Requests, history.Queued, history.NoCause)
		}},
		{"only a late buyer won", Inconclusive, "nobody won", func(run *evidencetest.Run) {
			run.WithoutProbes()
			run.Answer(1, evidencetest.Requests, history.Throttled, history.NoCause)
			run.Made[0].Late, run.Generator.Scheduled = true, evidencetest.Requests-1
		}},
		{"most replies match no rule", Inconclusive, "no rule matches", func(run *evidencetest.Run) {
			run.Answer(evidencetest.Stock, evidencetest.Requests, history.Unknown, history.ReplyUnmatched)
		}},
		{"a fault after the sell-out", Inconclusive, "did not hit the sale", func(run *evidencetest.Run) {
			run.Inject(8 * time.Second)
		}},
		{"a fault that was not confirmed", Inconclusive, "did not hit the sale", func(run *evidencetest.Run) {
			run.Inject(time.Second).Confirmed = false
		}},
		{"a fault that was not healed", Inconclusive, "still down", func(run *evidencetest.Run) {
			run.Inject(time.Second).Problem = "still down"
		}},
		{"a fault that was never injected", Inconclusive, "never injected", func(run *evidencetest.Run) {
			run.Inject(time.Second)
			run.Faults = nil
		}},
		{"a recorded doubt", Inconclusive, "nobody ordered", func(run *evidencetest.Run) {
			run.Doubts = []string{"a failover happened that nobody ordered"}
		}},
		{"interrupted", Inconclusive, "did not run to its end", func(run *evidencetest.Run) {
			run.Generator.Interrupted = true
		}},
		{"a cut history", Inconclusive, "the history is incomplete", func(run *evidencetest.Run) {
			run.Complete, run.Generator = false, nil
		}},
		{"requests are missing", Inconclusive, "the history holds", func(run *evidencetest.Run) {
			run.Generator.Scheduled++
		}},
		{"never audited", Inconclusive, "never audited", func(run *evidencetest.Run) { run.Audited = false }},
		{"still moving", Inconclusive, "still changing; if the service", func(run *evidencetest.Run) {
			run.Audit.Orders.Rows = run.Audit.Orders.Rows[1:]
			run.Audit.Settled = false
		}},
		{"no time for the quiet", Inconclusive, "lower settle.quiet", func(run *evidencetest.Run) {
			run.Audit.Settled, run.Scenario.Settle.Timeout = false, run.Scenario.Settle.Quiet/2
		}},
		{"the target is down", Inconclusive, "not alive", func(run *evidencetest.Run) { run.Audit.Down = "refused" }},
		{"a stuck backlog", Inconclusive, "stuck at 3", func(run *evidencetest.Run) {
			run.Audit.Backlog = &history.Reading{Value: 3}
		}},
		{"a stuck backlog beside a lost order", Fail, "stuck at 1", func(run *evidencetest.Run) {
			run.Audit.Orders.Rows = run.Audit.Orders.Rows[1:]
			run.Audit.Backlog = &history.Reading{Value: 1}
		}},
		{"an unread backlog", Inconclusive, "backlog could not be read", func(run *evidencetest.Run) {
			run.Audit.Backlog = &history.Reading{Error: "refused"}
		}},
	})
}

func TestEveryInvariantIsPutInPlainWords(t *testing.T) {
	for _, inv := range invariant.All {
		if (Invariant{ID: inv.ID}).Rule() == "" {
			t.Errorf("%s has none", inv.ID)
		}
	}
}

func TestAMergePassesOnlyWithEveryShardInStep(t *testing.T) {
	for name, c := range map[string]struct {
		second    history.Presence
		outOfStep bool
		want      Verdict
	}{
		"whole":       {history.Present, false, Pass},
		"missing":     {history.Missing, false, Inconclusive},
		"never ran":   {history.NeverRan, false, Inconclusive},
		"out of step": {history.Present, true, Inconclusive},
	} {
		run := evidencetest.Passing()
		run.Merge = &history.Merge{
			Split:  history.Split{Shards: 2, People: evidencetest.Requests, Crowd: evidencetest.Requests},
			Shards: []history.Joined{{Presence: history.Present}, {Presence: c.second}}, OutOfStep: c.outOfStep,
			Ended: evidencetest.Length,
		}
		if report := judged(t, run); report.Verdict != c.want {
			t.Errorf("%s: %s, %v", name, report.Verdict, report.Reasons)
		}
	}
}

func TestAStatusThatWasNeverSetIsNoPass(t *testing.T) {
	a, err := analyse(evidencetest.Passing().Gathered())
	must(t, err)
	for name, forget := range map[string]func(*Report){
		"an invariant": func(r *Report) { r.Invariants[0].Status = "" },
		"a threshold":  func(r *Report) { r.Thresholds[0].Status = "" },
	} {
		r := a.report()
		forget(r)
		if verdict, _ := a.verdict(r); verdict != Inconclusive {
			t.Errorf("%s without a status gives %s", name, verdict)
		}
	}
}
