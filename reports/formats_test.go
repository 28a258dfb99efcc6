package reports

import (
	"encoding/json"
	"encoding/xml"
	"slices"
	"strings"
	"testing"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/judge/check"
	"seckillctl/scenarios"
)

const hostile = "<script>alert(1)</script>]]>|`[x](http://example.com) @all \x1b[2J\u202e\n# end"

// hostileRun has text that wants to be markup in every place that a target or a user's file fills.
func hostileRun(t *testing.T) *Report {
	run := soundRun()
	run.scenario.Name, run.scenario.About, run.Run.Repeat = hostile, hostile, hostile
	run.Roster.Names = slices.Repeat([]string{hostile}, run.Roster.Count)
	run.audit.Stock[0].Store, run.audit.Down = hostile, hostile
	run.Samples = append(run.Samples, history.Sample{Stock: map[string]int64{hostile: 1}})
	run.Faults = []history.Fault{{Kind: hostile, Node: hostile, Start: time.Second, Healed: 2 * time.Second, Confirmed: true}}
	run.requests[0].Order = hostile
	last := &run.requests[runRequests-1]
	last.Outcome, last.Final, last.Cause, last.Reply = history.Unknown, history.Unknown, history.ReplyUnmatched, hostile
	return run.report(t)
}

func TestTextFromOutsideStaysText(t *testing.T) {
	r := hostileRun(t)
	for _, format := range []string{"text", "html", "markdown", "junit"} {
		text := render(t, r, format)
		if strings.ContainsAny(text, "\x1b\u202e") || strings.Contains(text, "\n# end") || !strings.Contains(text, "alert(1)") {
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
		change func(*testRun)
		want   junitCounts
	}{
		"pass":                     {func(*testRun) {}, junitCounts{cases, 0, 0, 3}},
		"a violation":              {func(run *testRun) { run.audit.Stock[0].Value = 1 }, junitCounts{cases, 1, 0, 3}},
		"an unknown invariant":     {func(run *testRun) { run.audit.Stock[0].Error = "gone" }, junitCounts{cases, 0, 2, 3}},
		"a doubt that has no case": {func(run *testRun) { run.Doubts = []string{"a failover"} }, junitCounts{cases + 1, 0, 1, 3}},
		"a missed threshold":       {func(run *testRun) { run.scenario.Thresholds.P99 = limitOf(time.Microsecond) }, junitCounts{cases + 1, 1, 0, 3}},
	} {
		run := soundRun()
		c.change(run)
		if got := parseJUnit(t, run.report(t)); got.Suite.junitCounts != c.want || len(got.Suite.Cases) != c.want.Tests {
			t.Errorf("%s: got %+v, want %+v", name, got.Suite.junitCounts, c.want)
		}
	}
}

func TestEveryInvariantIsPutInPlainWords(t *testing.T) {
	for _, inv := range check.Invariants {
		if (invariant{ID: inv.ID}).Rule() == "" {
			t.Errorf("%s has none", inv.ID)
		}
	}
}

func TestOneBuyersStory(t *testing.T) {
	run := soundRun()
	run.audit.Orders.Rows = run.audit.Orders.Rows[1:]
	story := func(name string) (string, error) {
		var text strings.Builder
		err := run.report(t).RenderBuyer(&text, name, "text")
		return text.String(), err
	}
	for name, want := range map[string]string{"0": "none in the ledger", "7": "order-7: user 7, quantity 1, unpaid", "50": "sold_out", "150": "Requests   none"} {
		if got, err := story(name); err != nil || !strings.Contains(got, want) || strings.Contains(got, "order-17") {
			t.Errorf("buyer %s: %v, want %q in:\n%s", name, err, want, got)
		}
	}
	if _, err := story("nobody"); err == nil || !strings.Contains(err.Error(), "none of this run's 200 buyers") {
		t.Errorf("got %v", err)
	}
	run.Roster.Anonymous = true
	if got, err := story("8"); err != nil || !strings.Contains(got, "order-7: user 7") || strings.Contains(got, "order-8") {
		t.Errorf("row 8: %v\n%s", err, got)
	}
}

func TestBaseline(t *testing.T) {
	taking := func(reply time.Duration) *testRun {
		run := soundRun()
		run.delay(0, reply)
		return run
	}
	doubtful, elsewhere := taking(500*time.Millisecond), taking(100*time.Millisecond)
	doubtful.Doubts, elsewhere.scenario.Client.Connections = []string{"a failover"}, 8
	for name, c := range map[string]struct {
		baseline, current *testRun
		verdict           Verdict
		shows             string
	}{
		"within the tolerance":   {taking(100 * time.Millisecond), taking(115 * time.Millisecond), Pass, "+15%"},
		"past it":                {taking(100 * time.Millisecond), taking(130 * time.Millisecond), Fail, "p99 went from 100 ms in the baseline to 130 ms"},
		"better":                 {taking(100 * time.Millisecond), taking(10 * time.Millisecond), Pass, "-90%"},
		"doubled, within noise":  {taking(time.Millisecond), taking(2 * time.Millisecond), Pass, "+100%"},
		"not comparable":         {taking(100 * time.Millisecond), elsewhere, Pass, "not comparable: the client was 256 connections"},
		"worse and inconclusive": {taking(100 * time.Millisecond), doubtful, Inconclusive, "this run is inconclusive"},
	} {
		r := c.current.report(t)
		r.Compare(c.baseline.report(t), 20)
		if text := render(t, r, "text"); r.Verdict != c.verdict || !strings.Contains(text, c.shows) {
			t.Errorf("%s: want %s and %q in:\n%s", name, c.verdict, c.shows, text)
		}
		if red := parseJUnit(t, r); (red.Failures+red.Errors == 0) != (c.verdict == Pass) || !strings.Contains(render(t, r, "html"), "Against the baseline") {
			t.Errorf("%s: JUnit or the page lacks the comparison", name)
		}
	}
}

func TestThresholdsPerStageAndOutcome(t *testing.T) {
	const half = runRequests / 2
	run := soundRun()
	for i := range run.requests {
		r := &run.requests[i]
		if r.Stage = i / half; r.Outcome == history.Won {
			r.Answered += 50 * time.Millisecond
			r.Resolved = r.Answered
		}
	}
	run.answer(90, 95, history.Unknown, history.TimedOut)
	p99 := scenarios.OutcomeThresholds{P99: limitOf(10 * time.Millisecond)}
	limits := &scenarios.Thresholds{
		P99: p99.P99, ErrorRate: new(scenarios.Percent(6)), MinRate: new(scenarios.Percent(95)), OrderLag: limitOf(time.Second), Recovery: limitOf(time.Second),
		Outcomes: map[string]scenarios.OutcomeThresholds{"won": p99, "sold_out": p99},
	}
	stage := scenarios.Stage{QPS: 10, For: scenarios.Duration(runLength / 2), Thresholds: limits}
	run.scenario.Load, run.scenario.Thresholds = []scenarios.Stage{stage, stage}, *limits

	got := each(run.report(t).Thresholds, func(t threshold) string { return t.ID + " " + t.Status })
	want := []string{
		"p99 missed", "won.p99 missed", "sold_out.p99 met", "error_rate met", "min_rate met", "recovery skipped", "order_lag met",
		"stage-1.p99 missed", "stage-1.won.p99 missed", "stage-1.sold_out.p99 met", "stage-1.error_rate met", "stage-1.min_rate met",
		"stage-1.recovery skipped", "stage-1.order_lag met",
		"stage-2.p99 met", "stage-2.won.p99 unknown", "stage-2.sold_out.p99 met", "stage-2.error_rate missed", "stage-2.min_rate met",
		"stage-2.recovery skipped", "stage-2.order_lag unknown",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestEveryOutcomeCanHaveAThreshold(t *testing.T) {
	scenario, source, err := scenarios.Load("flash-sale")
	must(t, err)
	scenario.Thresholds.Outcomes = map[string]scenarios.OutcomeThresholds{"wom": {}}
	for _, outcome := range history.OutcomeNames() {
		scenario.Thresholds.Outcomes[outcome] = scenarios.OutcomeThresholds{}
	}
	if scenario.Validate(source); source.Err() == nil || strings.Count(source.Err().Error(), "unknown outcome") != 1 {
		t.Errorf("want only wom refused, got %v", source.Err())
	}
}
