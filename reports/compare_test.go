package reports

import (
	"os"
	"strings"
	"testing"
	"time"

	"seckillctl/internal/evidence/evidencetest"
	"seckillctl/internal/evidence/history"
	"seckillctl/internal/evidence/runfolder"
	"seckillctl/scenarios"
)

func addRun(t *testing.T, c *Comparison, run *evidencetest.Run, strategy string) {
	t.Helper()
	run.Scenario.Stack.Strategy = strategy
	must(t, c.Add(judged(t, run)))
}

// threeWays compares a fast design that loses an order, a slow one that refuses buyers, and a correct one.
func threeWays(t *testing.T, leftOut ...Absence) *Comparison {
	c := NewComparison(scenarios.Default(), []string{"lossy", "slow", "correct"}, leftOut, "seckillctl compare")
	lossy, slow, correct := evidencetest.Passing(), evidencetest.Passing(), evidencetest.Passing()
	lossy.Audit.Orders.Rows = lossy.Audit.Orders.Rows[1:]
	addRun(t, c, lossy, "lossy")
	slow.Delay(0, 400*time.Millisecond)
	slow.Answer(40, 90, history.Throttled, history.NoCause)
	slow.Answer(90, 100, history.Rejected, history.NoCause)
	addRun(t, c, slow, "slow")
	correct.Delay(0, evidencetest.Gap)
	addRun(t, c, correct, "correct")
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

func TestAFastWrongDesignIsNeverTheWinner(t *testing.T) {
	c := threeWays(t)
	const headline = "2 of 3 passed. Of those, correct sold fastest"
	for _, format := range []string{"text", "markdown", "html"} {
		comparisonShows(t, c, format, headline, "lossy", "✗ fail", "no-lost-order", "slow", "✓ pass", "60 (60%)",
			"correct")
	}
	comparisonShows(t, c, "html", `href="a%20%231/lossy/report.html"`, "Wins per second</b>", "✓ correct",
		"✓ slow, 60 (60%) not served", "✗ lossy: WRONG")
	comparisonShows(t, c, "json", `"status": "complete"`, `"no-lost-order"`, `"throttled": 50`, `"rejected": 10`,
		`"wins_per_second": 10,`, `"left_out": []`)
}

func TestEveryFormatSaysWhatIsMissing(t *testing.T) {
	c := NewComparison(scenarios.Default(), []string{"first", "second"},
		[]Absence{{Strategy: "redlock", Reason: "needs three masters"}},
		"")
	c.Abandon("first", "redis ended\nand its log", Broken)
	for _, format := range SummaryFormats() {
		comparisonShows(t, c, format, "first", "redis ended", "second", "ended before this strategy was run", "redlock",
			"needs three masters")
	}
	if addRun(t, c, evidencetest.Passing(), "second"); c.Status != Broken {
		t.Errorf("a later row made the comparison %s", c.Status)
	}
}

func TestTextInAComparisonStaysText(t *testing.T) {
	const hostile = "<script>[a](b)\x1b[2J"
	c := threeWays(t, Absence{Strategy: hostile, Reason: hostile})
	c.Scenario, c.Rows[0].Strategy = hostile, hostile
	for format, signs := range map[string][]string{
		"text": {"\x1b"}, "html": {"\x1b", "<script"}, "markdown": {"\x1b", "<script>", "[a]"},
	} {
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
	for stored, want := range map[string]string{
		`{}`: "damaged", `{"rows": [`: "damaged", `{"format_version": 2}`: "upgrade",
	} {
		must(t, os.WriteFile(folder.Path(runfolder.Comparison), []byte(stored), 0o600))
		if _, err := OpenComparison(folder.Dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", stored, err, want)
		}
	}
}
