package reports

import (
	"math"
	"os"
	"strings"
	"testing"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/evidence/runfolder"
	"seckillctl/scenarios"
)

func (run *testRun) joins(t *testing.T, c *Comparison, strategy string) comparedRun {
	t.Helper()
	run.scenario.Stack.Strategy = strategy
	must(t, c.Add(run.report(t)))
	return c.Rows[len(c.Rows)-1]
}

// threeWays compares a fast design that loses an order, a slow one that turns buyers away, and a sound one.
func threeWays(t *testing.T, leftOut ...Absence) *Comparison {
	c := NewComparison(scenarios.Default(), []string{"lossy", "slow", "sound"}, leftOut, "seckillctl compare")
	lossy, slow, sound := soundRun(), soundRun(), soundRun()
	lossy.audit.Orders.Rows = lossy.audit.Orders.Rows[1:]
	lossy.joins(t, c, "lossy")
	slow.delay(0, 400*time.Millisecond)
	slow.answer(40, 90, history.Throttled, history.NoCause)
	slow.answer(90, 100, history.Rejected, history.NoCause)
	slow.joins(t, c, "slow")
	sound.delay(0, runGap)
	sound.joins(t, c, "sound")
	return c
}

func comparisonShows(t *testing.T, c *Comparison, format string, inOrder ...string) string {
	t.Helper()
	var out strings.Builder
	must(t, c.Render(&out, format, "a #1"))
	rest := out.String()
	for _, text := range inOrder {
		var found bool
		if _, rest, found = strings.Cut(rest, text); !found {
			t.Fatalf("%s lacks %q, in the order of %q:\n%s", format, text, inOrder, &out)
		}
	}
	return out.String()
}

func TestPaceCoversOnlyTheTimeOfWinning(t *testing.T) {
	for name, test := range map[string]struct {
		change func(*testRun)
		wins   int64
		rate   float64
	}{
		"sold out after 3 of 10 seconds": {func(*testRun) {}, 30, 10},
		"closed for the first second":    {func(run *testRun) { run.answer(0, 10, history.Closed, history.NoCause) }, 20, 10},
		"nobody wins":                    {func(run *testRun) { run.answer(0, runStock, history.SoldOut, history.NoCause) }, 0, 0},
		"a win is told again": {func(run *testRun) {
			r := &run.requests[99]
			r.Buyer, r.Order, r.Outcome, r.Final = 0, "order-0", history.Won, history.Won
		}, 30, 10},
		"a late buyer wins": {func(run *testRun) {
			late := run.requests[0]
			late.Late, late.Seq, late.Buyer, late.Order = true, runRequests, runRequests, "late"
			late.Scheduled, late.Sent, late.Answered, late.Resolved = time.Minute, time.Minute, time.Minute+runGap, time.Minute+runGap
			run.requests = append(run.requests, late)
		}, 30, 10},
	} {
		run := soundRun()
		run.delay(0, runGap)
		test.change(run)
		got := run.joins(t, NewComparison(run.scenario, nil, nil, ""), "any").pace
		if got.Wins != test.wins || math.Abs(got.WinsPerSecond-test.rate) > 0.01 || got.Finish != ms(runLength) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestAFastWrongDesignIsNeverTheWinner(t *testing.T) {
	c := threeWays(t)
	const headline = "2 of 3 passed. Of those, sound sold fastest"
	for _, format := range []string{"text", "markdown", "html"} {
		comparisonShows(t, c, format, headline, "lossy", "✗ fail", "no-lost-order", "slow", "✓ pass", "60 (60%)", "sound")
	}
	comparisonShows(t, c, "html", `href="a%20%231/lossy/report.html"`, "Wins per second</b>", "✓ sound", "✓ slow, 60 (60%) not served", "✗ lossy: WRONG")
	comparisonShows(t, c, "json", `"status": "complete"`, `"no-lost-order"`, `"throttled": 50`, `"rejected": 10`, `"wins_per_second": 10,`, `"left_out": []`)
}

func TestEveryFormatSaysWhatIsMissing(t *testing.T) {
	c := NewComparison(scenarios.Default(), []string{"first", "second"}, []Absence{{"redlock", "needs three masters"}}, "")
	c.Abandon("first", "redis ended\nand its log", Broken)
	for _, format := range SummaryFormats() {
		comparisonShows(t, c, format, "first", "redis ended", "second", "did not get this far", "redlock", "needs three masters")
	}
	if soundRun().joins(t, c, "second"); c.Status != Broken {
		t.Errorf("a later row made the comparison %s", c.Status)
	}
}

func TestTextInAComparisonStaysText(t *testing.T) {
	const hostile = "<script>[a](b)\x1b[2J"
	c := threeWays(t, Absence{hostile, hostile})
	c.Scenario, c.Rows[0].Strategy = hostile, hostile
	for format, signs := range map[string][]string{"text": {"\x1b"}, "html": {"\x1b", "<script"}, "markdown": {"\x1b", "<script>", "[a]"}} {
		for _, sign := range signs {
			if strings.Contains(comparisonShows(t, c, format), sign) {
				t.Errorf("%s holds %q", format, sign)
			}
		}
	}
}

func TestAStoredComparisonReadsBack(t *testing.T) {
	c, folder := threeWays(t), runfolder.Folder{Dir: t.TempDir()}
	must(t, c.Save(folder))
	read, err := OpenComparison(folder.Dir)
	must(t, err)
	comparisonShows(t, read, "html", comparisonShows(t, c, "html"))
	for stored, want := range map[string]string{`{}`: "damaged", `{"rows": [`: "damaged", `{"format_version": 2}`: "upgrade"} {
		must(t, os.WriteFile(folder.Path(runfolder.Comparison), []byte(stored), 0o600))
		if _, err := OpenComparison(folder.Dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", stored, err, want)
		}
	}
}
