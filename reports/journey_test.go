package reports

import (
	"slices"
	"strings"
	"testing"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/scenarios"
)

// also adds count requests like r, for the first buyers.
func (run *testRun) also(count int, r history.Request, outcome history.Outcome) {
	for n := range count {
		r.Seq, r.Buyer, r.Order, r.Outcome, r.Final = int64(n), n, run.requests[n].Order, outcome, outcome
		run.requests = append(run.requests, r)
	}
}

// bots hands the first wins to as many bot accounts, and has 20 accounts ask in all.
func (run *testRun) bots(wins int, others history.Outcome) {
	run.scenario.Crowd.Bots, run.scenario.Thresholds.BotWins = scenarios.Bots{Clients: 1, Accounts: 20, QPS: 2}, new(scenarios.Ratio(100))
	for n := range 20 {
		r := history.Request{Seq: int64(1000 + n), Bot: true, Buyer: runRequests + n, Quantity: 1, Outcome: others, Final: others}
		if n < wins {
			r.Outcome, r.Final, r.Order = history.Won, history.Won, run.requests[n].Order
			run.audit.Orders.Rows[n].Buyer = run.Roster.Name(r.Buyer)
			run.answer(n, n+1, history.SoldOut, history.NoCause)
		}
		run.requests = append(run.requests, r, r) // an order told twice is one win
	}
}

func TestVerdictsOnJourneysAndCrowds(t *testing.T) {
	view, latePay := history.Request{Action: history.View}, history.Request{Action: history.Pay, AtDeadline: true}
	viewUnderFault := history.Request{Action: history.View, Scheduled: time.Second, Sent: time.Second, Answered: time.Second}
	refuse := func(people int) func(*testRun) {
		return func(run *testRun) {
			run.scenario.Thresholds.PeopleRefused = new(scenarios.Percent(1))
			run.answer(runStock, runStock+people, history.Throttled, history.NoCause)
			run.also(5, history.Request{Quantity: 1}, history.Throttled) // winners, who do not count
			run.Generator.Scheduled += 5
		}
	}
	for name, c := range map[string]struct {
		change  func(*testRun)
		verdict Verdict
		reason  string
	}{
		"a view that fails":                   {func(run *testRun) { run.also(9, view, history.Unknown) }, Inconclusive, "9 of the 9 requests of the view page"},
		"one under a fault":                   {func(run *testRun) { run.also(9, viewUnderFault, history.Unknown); run.strike(time.Second) }, Pass, ""},
		"one before a fault":                  {func(run *testRun) { run.also(9, view, history.Unknown); run.strike(time.Second) }, Inconclusive, "outside the faults"},
		"a view that is mostly shed":          {func(run *testRun) { run.also(9, view, history.Throttled); run.also(1, view, history.Won) }, Pass, ""},
		"a view that is never served":         {func(run *testRun) { run.also(9, view, history.Throttled) }, Inconclusive, "were throttled or failed"},
		"late payments refused":               {func(run *testRun) { run.also(9, latePay, history.Rejected) }, Pass, ""},
		"late payments lost":                  {func(run *testRun) { run.also(9, latePay, history.NotSent) }, Inconclusive, "none of the 9 requests to pay at the deadline"},
		"a late payment taken and not stored": {func(run *testRun) { run.also(1, latePay, history.Won) }, Fail, "payment-final"},
		"no payment link":                     {func(run *testRun) { run.also(9, history.Request{Action: history.PayLink}, history.Rejected) }, Inconclusive, "pay.prepare"},
		"bots as lucky as people":             {func(run *testRun) { run.bots(5, history.SoldOut) }, Pass, ""},
		"bots luckier":                        {func(run *testRun) { run.bots(6, history.SoldOut) }, Fail, "bot_wins is 125%"},
		"bots that never asked":               {func(run *testRun) { run.bots(0, history.NotSent) }, Inconclusive, "bot_wins cannot be judged"},
		"one person refused":                  {refuse(1), Pass, ""},
		"two people refused":                  {refuse(2), Fail, "people_refused is 2%"},
	} {
		run := soundRun()
		run.Views = []string{"page"}
		c.change(run)
		if r := run.report(t); r.Verdict != c.verdict || !strings.Contains(strings.Join(r.Reasons, "\n"), c.reason) || r.Outcomes["unknown"] > 0 {
			t.Errorf("%s: %s, %q", name, r.Verdict, r.Reasons)
		}
	}
}

func TestViewsAreNoPartOfTheBuysFigures(t *testing.T) {
	want, run := soundRun().report(t), soundRun()
	run.delay(3*time.Second, time.Millisecond)
	for i := range run.requests {
		run.requests[i].Viewing = 3 * time.Second
	}
	if got := run.report(t); got.Latency != want.Latency || got.SendLag != want.SendLag || got.Load != want.Load {
		t.Errorf("got %+v and %+v, want %+v and %+v", got.Latency, got.Load, want.Latency, want.Load)
	}
}

func TestRoutesAndTheServersAccountAreShown(t *testing.T) {
	run := soundRun()
	if text := render(t, run.report(t), "text"); strings.Contains(text, "Routes") || strings.Contains(text, "Server") {
		t.Errorf("a plain run shows more than it has:\n%s", text)
	}
	run.also(runRequests-1, history.Request{Action: history.Link}, history.Won)
	run.also(1, history.Request{Action: history.Link}, history.Unknown)
	run.answer(runStock, runStock+1, history.NotSent, history.PrepareFailed)
	run.requests[runStock].EndedAtLink = true
	run.Diagnosis = []history.Metric{
		{Name: "refused", Labels: map[string]string{"pool": "redis"}, Value: 3210, PeakPerSecond: new(900.0)}, {Name: "idle", PeakPerSecond: new(0.0)},
	}
	r := run.report(t)
	if r.Verdict != Pass || len(r.Errors) != 1 || len(r.Routes) != 2 || r.Routes[1].Count != runRequests-1 || strings.Contains(render(t, r, "text"), "idle") {
		t.Errorf("%s, with the errors %+v and the routes %+v", r.Verdict, r.Errors, r.Routes)
	}
	for _, format := range []string{"text", "markdown", "html"} {
		if text := render(t, r, format); !strings.Contains(text, "99 ok, 1 unknown") || !strings.Contains(text, "refused (redis): 3,210, at most 900/s") {
			t.Errorf("%s lacks the link or the server's account", format)
		}
	}
}

func TestOtherDefencesViewsOrBotsAreNotComparable(t *testing.T) {
	run := soundRun()
	run.scenario.Server.Guards.Enabled, run.scenario.Server.Items.Jitter, run.scenario.Crowd.Views = false, 0, []string{"page"}
	run.bots(0, history.SoldOut)
	want := []string{
		"the bot crowd was none and is 1 clients with 20 accounts at 2/s each",
		"the journey was none and is page over 1 items, 0% missing among 1000000 ids",
		"the server setup was none and is guards.enabled=false, items.jitter=0s",
	}
	if got := run.report(t).unlike(soundRun().report(t)); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
