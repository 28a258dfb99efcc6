package judge

import (
	"slices"
	"strings"
	"testing"
	"time"

	"seckillctl/internal/evidence/evidencetest"
	"seckillctl/internal/evidence/history"
	"seckillctl/scenarios"
)

func TestVerdictsOnJourneysAndCrowds(t *testing.T) {
	view, latePay := history.Request{Action: history.View}, history.Request{Action: history.Pay, AtDeadline: true}
	viewUnderFault := history.Request{
		Action: history.View, Scheduled: time.Second, Sent: time.Second, Answered: time.Second,
	}
	refuse := func(people int) func(*evidencetest.Run) {
		return func(run *evidencetest.Run) {
			run.Scenario.Thresholds.PeopleRefused = new(scenarios.Percent(1))
			run.Answer(evidencetest.Stock, evidencetest.Stock+people, history.Throttled, history.NoCause)
			run.Also(5, history.Request{Quantity: 1}, history.Throttled) // winners, who do not count
			run.Generator.Scheduled += 5
		}
	}
	for name, c := range map[string]struct {
		change  func(*evidencetest.Run)
		verdict Verdict
		reason  string
	}{
		"a view that fails": {
			func(run *evidencetest.Run) { run.Also(9, view, history.Unknown) }, Inconclusive,
			"9 of the 9 requests of the view page",
		},
		"one under a fault": {func(run *evidencetest.Run) {
			run.Also(9, viewUnderFault, history.Unknown)
			run.Inject(time.Second)
		}, Pass, ""},
		"one before a fault": {func(run *evidencetest.Run) {
			run.Also(9, view, history.Unknown)
			run.Inject(time.Second)
		}, Inconclusive, "outside the faults"},
		"a view that is mostly shed": {func(run *evidencetest.Run) {
			run.Also(9, view, history.Throttled)
			run.Also(1, view, history.Won)
		}, Pass, ""},
		"a view that is never served": {func(run *evidencetest.Run) {
			run.Also(9, view, history.Throttled)
		}, Inconclusive, "were throttled or failed"},
		"late payments refused": {func(run *evidencetest.Run) {
			run.Also(9, latePay, history.Rejected)
		}, Pass, ""},
		"late payments lost": {
			func(run *evidencetest.Run) { run.Also(9, latePay, history.NotSent) }, Inconclusive,
			"none of the 9 requests to pay at the deadline",
		},
		"a late payment taken and not stored": {func(run *evidencetest.Run) {
			run.Also(1, latePay, history.Won)
		}, Fail, "payment-final"},
		"no payment link": {func(run *evidencetest.Run) {
			run.Also(9, history.Request{Action: history.PayLink}, history.Rejected)
		}, Inconclusive, "pay.prepare"},
		"bots as lucky as people": {func(run *evidencetest.Run) {
			run.AddBots(5, history.SoldOut)
		}, Pass, ""},
		"bots luckier": {func(run *evidencetest.Run) {
			run.AddBots(6, history.SoldOut)
		}, Fail, "bot_wins is 125%"},
		"bots that never asked": {
			func(run *evidencetest.Run) { run.AddBots(0, history.NotSent) }, Inconclusive, "bot_wins cannot be judged",
		},
		"one person refused": {refuse(1), Pass, ""},
		"two people refused": {refuse(2), Fail, "people_refused is 2%"},
	} {
		run := evidencetest.Passing()
		run.Views = []string{"page"}
		c.change(run)
		if r := judged(t, run); r.Verdict != c.verdict || !strings.Contains(strings.Join(r.Reasons, "\n"), c.reason) ||
			r.Outcomes["unknown"] > 0 {
			t.Errorf("%s: %s, %q", name, r.Verdict, r.Reasons)
		}
	}
}

func TestViewsAreNoPartOfTheBuysFigures(t *testing.T) {
	want, run := judged(t, evidencetest.Passing()), evidencetest.Passing()
	run.Delay(3*time.Second, time.Millisecond)
	for i := range run.Made {
		run.Made[i].Viewing = 3 * time.Second
	}
	if got := judged(t, run); got.Latency != want.Latency || got.SendLag != want.SendLag || got.Load != want.Load {
		t.Errorf("got %+v and %+v, want %+v and %+v", got.Latency, got.Load, want.Latency, want.Load)
	}
}

func TestOtherDefencesViewsOrBotsAreNotComparable(t *testing.T) {
	run := evidencetest.Passing()
	run.Scenario.Server.Guards.Enabled, run.Scenario.Server.Items.Jitter, run.Scenario.Crowd.Views = false, 0,
		[]string{"page"}
	run.AddBots(0, history.SoldOut)
	want := []string{
		"the bot crowd was none in the baseline, and is 1 clients with 20 accounts at 2/s each in this run",
		"the journey was none in the baseline, and is page over 1 items, 0% missing among 1000000 ids in this run",
		"the server setup was none in the baseline, and is guards.enabled=false, items.jitter=0s in this run",
	}
	if got := judged(t, run).whyNotComparable(judged(t, evidencetest.Passing())); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
