package reports

import (
	"encoding/json"
	"encoding/xml"
	"slices"
	"strings"
	"testing"
	"time"

	"seckillctl/internal/evidence/evidencetest"
	"seckillctl/internal/evidence/history"
)

const hostile = "<script>alert(1)</script>]]>|`[x](http://example.com) @all \x1b[2J\u202e\n# end"

// hostileRun has text that wants to be markup in every place that a target or a user's file fills.
func hostileRun(t *testing.T) *Report {
	run := evidencetest.Passing()
	run.Scenario.Name, run.Scenario.About, run.Run.Repeat = hostile, hostile, hostile
	run.Roster.Names = slices.Repeat([]string{hostile}, run.Roster.Count)
	run.Audit.Stock[0].Store, run.Audit.Down = hostile, hostile
	run.Samples = append(run.Samples, history.Sample{Stock: map[string]int64{hostile: 1}})
	run.Faults = []history.Fault{
		{Kind: hostile, Node: hostile, Start: time.Second, Healed: 2 * time.Second, Confirmed: true},
	}
	run.Run.Parts = map[string]string{hostile: hostile}
	run.Exits = []history.Exit{
		{Part: hostile, How: hostile, Log: []string{hostile}},
		{Part: hostile + "2", How: hostile, Log: []string{hostile}, Restarted: true},
	}
	run.Made[0].Order = hostile
	last := &run.Made[evidencetest.Requests-1]
	last.Outcome, last.Final, last.Cause, last.Reply = history.Unknown, history.Unknown, history.ReplyUnmatched, hostile
	return judged(t, run)
}

func TestTextFromOutsideStaysText(t *testing.T) {
	r := hostileRun(t)
	for _, format := range []string{"text", "html", "markdown", "junit"} {
		text := render(t, r, format)
		if strings.ContainsAny(text, "\x1b\u202e") || strings.Contains(text, "\n# end") ||
			!strings.Contains(text, "alert(1)") {
			t.Errorf("%s lets a control character through, or drops the text:\n%q", format, text)
		}
	}
	if page := render(t, r, "html"); strings.Contains(page, "<script") {
		t.Error("the page has a script")
	}
	for line := range strings.Lines(render(t, r, "markdown")) {
		if strings.HasPrefix(line, "    ") {
			continue // a code block
		}
		for _, markup := range []string{"<script", "|`", "[x]", "://", "@all"} {
			if strings.Count(line, markup) > strings.Count(line, `\`+markup) {
				t.Errorf("%s is live in %s", markup, line)
			}
		}
	}
	for line := range strings.Lines(render(t, r, "history")) {
		if !json.Valid([]byte(line)) {
			t.Fatalf("not one JSON value: %s", line)
		}
	}
	parseJUnit(t, r)
}

func parseJUnit(t *testing.T, r *Report) (suites junitSuites) {
	t.Helper()
	must(t, xml.Unmarshal([]byte(render(t, r, "junit")), &suites))
	return suites
}

func TestJUnitIsGreenOnlyForAPass(t *testing.T) {
	const cases = 12 // the invariants and min_rate
	for name, c := range map[string]struct {
		change func(*evidencetest.Run)
		want   junitCounts
	}{
		"pass": {func(*evidencetest.Run) {}, junitCounts{cases, 0, 0, 3}},
		"a violation": {func(run *evidencetest.Run) {
			run.Audit.Stock[0].Value = 1
		}, junitCounts{cases, 1, 0, 3}},
		"an unknown invariant": {func(run *evidencetest.Run) {
			run.Audit.Stock[0].Error = "gone"
		}, junitCounts{cases, 0, 2, 3}},
		"a doubt that has no case": {func(run *evidencetest.Run) {
			run.Doubts = []string{"a failover"}
		}, junitCounts{cases + 1, 0, 1, 3}},
		"a missed threshold": {func(run *evidencetest.Run) {
			run.Scenario.Thresholds.P99 = limitOf(time.Microsecond)
		}, junitCounts{cases + 1, 1, 0, 3}},
	} {
		run := evidencetest.Passing()
		c.change(run)
		if got := parseJUnit(t, judged(t, run)); got.Suite.junitCounts != c.want ||
			len(got.Suite.Cases) != c.want.Tests {
			t.Errorf("%s: got %+v, want %+v", name, got.Suite.junitCounts, c.want)
		}
	}
}

func TestOneBuyersStory(t *testing.T) {
	run := evidencetest.Passing()
	run.Audit.Orders.Rows = run.Audit.Orders.Rows[1:]
	story := func(name string) (string, error) {
		var text strings.Builder
		err := judged(t, run).RenderBuyer(&text, name, "text")
		return text.String(), err
	}
	for name, want := range map[string]string{
		"0": "none in the ledger", "7": "order-7: user 7, quantity 1, unpaid", "50": "sold_out",
		"150": "Requests   none",
	} {
		if got, err := story(name); err != nil || !strings.Contains(got, want) || strings.Contains(got, "order-17") {
			t.Errorf("buyer %s: %v, want %q in:\n%s", name, err, want, got)
		}
	}
	if _, err := story("nobody"); err == nil || !strings.Contains(err.Error(), "not one of this run's 200 buyers") {
		t.Errorf("got %v", err)
	}
	run.Roster.Anonymous = true
	if got, err := story("8"); err != nil || !strings.Contains(got, "order-7: user 7") ||
		strings.Contains(got, "order-8") {
		t.Errorf("row 8: %v\n%s", err, got)
	}
}

func TestBaseline(t *testing.T) {
	taking := func(reply time.Duration) *evidencetest.Run {
		run := evidencetest.Passing()
		run.Delay(0, reply)
		return run
	}
	doubtful, elsewhere := taking(500*time.Millisecond), taking(100*time.Millisecond)
	doubtful.Doubts, elsewhere.Scenario.Client.Connections = []string{"a failover"}, 8
	for name, c := range map[string]struct {
		baseline, current *evidencetest.Run
		verdict           Verdict
		shows             string
	}{
		"within the tolerance": {taking(100 * time.Millisecond), taking(115 * time.Millisecond), Pass, "+15%"},
		"past it": {
			taking(100 * time.Millisecond), taking(130 * time.Millisecond), Fail,
			"p99 went from 100 ms in the baseline to 130 ms",
		},
		"better":                {taking(100 * time.Millisecond), taking(10 * time.Millisecond), Pass, "-90%"},
		"doubled, within noise": {taking(time.Millisecond), taking(2 * time.Millisecond), Pass, "+100%"},
		"not comparable": {
			taking(100 * time.Millisecond), elsewhere, Pass, "not comparable: the client was 256 connections",
		},
		"worse and inconclusive": {taking(100 * time.Millisecond), doubtful, Inconclusive, "this run is inconclusive"},
	} {
		r := judged(t, c.current)
		r.Compare(judged(t, c.baseline), 20)
		if text := render(t, r, "text"); r.Verdict != c.verdict || !strings.Contains(text, c.shows) {
			t.Errorf("%s: want %s and %q in:\n%s", name, c.verdict, c.shows, text)
		}
		if red := parseJUnit(t, r); (red.Failures+red.Errors == 0) != (c.verdict == Pass) ||
			!strings.Contains(render(t, r, "html"), "Compared with the baseline") {
			t.Errorf("%s: JUnit or the page lacks the comparison", name)
		}
	}
}

func TestNoLagIsShownWhileWinsAreMissing(t *testing.T) {
	run := evidencetest.Passing()
	run.Audit.Orders.Rows, run.Scenario.Thresholds.OrderLag = run.Audit.Orders.Rows[1:], limitOf(time.Hour)
	r := judged(t, run)
	if text := render(t, r, "text"); r.Orders.Lag != nil ||
		!strings.Contains(text, "1 of the 30 wins were never stored") || strings.Contains(text, "order_lag met") {
		t.Errorf("got\n%s", text)
	}
}

func TestEveryFormatNamesWhatWasNotExercised(t *testing.T) {
	r := judged(t, evidencetest.Passing())
	for _, format := range []string{"text", "markdown", "html", "json", "junit"} {
		if text := render(t, r, format); !strings.Contains(text, "set crowd.clicks to 2") {
			t.Errorf("%s does not say how to exercise one-order-per-user", format)
		}
	}
}

func TestRoutesAndTheServersMetricsAreShown(t *testing.T) {
	run := evidencetest.Passing()
	if text := render(t, judged(t, run), "text"); strings.Contains(text, "Routes") || strings.Contains(text, "Server") {
		t.Errorf("a plain run shows more than it has:\n%s", text)
	}
	run.Also(evidencetest.Requests-1, history.Request{Action: history.Link}, history.Won)
	run.Also(1, history.Request{Action: history.Link}, history.Unknown)
	run.Answer(evidencetest.Stock, evidencetest.Stock+1, history.NotSent, history.PrepareFailed)
	run.Made[evidencetest.Stock].EndedAtLink = true
	run.Diagnosis = []history.Metric{
		{Name: "refused", Labels: map[string]string{"pool": "redis"}, Value: 3210, PeakPerSecond: new(900.0)},
		{Name: "idle", PeakPerSecond: new(0.0)},
	}
	r := judged(t, run)
	if r.Verdict != Pass || len(r.Errors) != 1 || len(r.Routes) != 2 || r.Routes[1].Count != evidencetest.Requests-1 ||
		strings.Contains(render(t, r, "text"), "idle") {
		t.Errorf("%s, with the errors %+v and the routes %+v", r.Verdict, r.Errors, r.Routes)
	}
	for _, format := range []string{"text", "markdown", "html"} {
		if text := render(t, r, format); !strings.Contains(text, "99 ok, 1 unknown") ||
			!strings.Contains(text, "refused (redis): 3,210, at most 900/s") {
			t.Errorf("%s lacks the link or the server's account", format)
		}
	}
}
