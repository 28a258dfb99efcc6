package reports

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"seckillctl/internal/evidence/evidencetest"
	"seckillctl/internal/evidence/runfolder"
	"seckillctl/internal/judge"
	"seckillctl/scenarios"
)

// storeAlone writes a file into a folder that has no evidence to check it against, as a kept baseline has none.
func storeAlone(t *testing.T, name string, content any) (dir string) {
	text, err := json.Marshal(content)
	must(t, err)
	dir = t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, name), text, 0o600))
	return dir
}

func TestOnlyTheVerdictThatARunGotOpens(t *testing.T) {
	for name, change := range map[string]func(*evidencetest.Run){
		"a pass":               func(*evidencetest.Run) {},
		"a pass by replies":    (*evidencetest.Run).WithoutProbes,
		"a violation":          func(run *evidencetest.Run) { run.Audit.Stock[0].Value = 1 },
		"an unknown invariant": func(run *evidencetest.Run) { run.Audit.Stock[0].Error = "gone" },
		"a doubt alone":        func(run *evidencetest.Run) { run.Doubts = []string{"the run was interrupted"} },
		"a missed threshold":   func(run *evidencetest.Run) { run.Scenario.Thresholds.P99 = limitOf(time.Microsecond) },
	} {
		run := evidencetest.Passing()
		change(run)
		report := judged(t, run)
		got := report.Verdict
		for _, report.Verdict = range []Verdict{Pass, Fail, Inconclusive} {
			_, err := Open(storeAlone(t, runfolder.Report, report))
			if refused := err != nil && strings.Contains(err.Error(), "--recheck"); refused != (report.Verdict != got) {
				t.Errorf("%s, stored as %s: %v", name, report.Verdict, err)
			}
		}
	}
}

func TestAPassIsRefusedWhateverContradictsIt(t *testing.T) {
	for want, change := range map[string]func(*Report){
		"no-oversell is violated":         func(r *Report) { r.Invariants[1].Status = judge.Violated },
		`has the status "helf"`:           func(r *Report) { r.Invariants[1].Status = "helf" },
		"no-oversell has cases":           func(r *Report) { r.Invariants[1].Count = 3 },
		"no-oversell is missing":          func(r *Report) { r.Invariants = slices.Delete(r.Invariants, 1, 2) },
		"min_rate is missed":              func(r *Report) { r.Thresholds[0].Status = judge.Missed },
		`min_rate has the status "unkn`:   func(r *Report) { r.Thresholds[0].Status = judge.Unjudged },
		"queue-kill did not hit the sale": func(r *Report) { r.Faults = []judge.Fault{{Kind: "queue-kill"}} },
		"one shard":                       func(r *Report) { r.Shard = &judge.ShardInfo{Count: 2} },
		"never audited":                   func(r *Report) { r.Run.Audited = false },
		"not alive":                       func(r *Report) { r.Run.TargetDown = "refused" },
		"worse than in its baseline": func(r *Report) {
			r.Baseline = &judge.Baseline{Differences: []judge.Difference{{Regressed: true}}}
		},
	} {
		report := judged(t, evidencetest.Passing())
		change(report)
		if _, err := Open(storeAlone(t, runfolder.Report, report)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAFailAgainstABaselineOpens(t *testing.T) {
	slow := evidencetest.Passing()
	slow.Delay(0, 90*time.Millisecond)
	report := judged(t, slow)
	report.Compare(judged(t, evidencetest.Passing()), 20)
	if stored, err := Open(storeAlone(t, runfolder.Report, report)); err != nil || stored.Verdict != Fail {
		t.Errorf("the verdict %s opened with %v", report.Verdict, err)
	}
}

func TestRecheckCorrectsAnEditedVerdict(t *testing.T) {
	dir := copyOfFormatOne(t)
	edit(t, filepath.Join(dir, runfolder.Report), func(text []byte) []byte {
		return bytes.Replace(text, []byte(`"fail"`), []byte(`"pass"`), 1)
	})
	if _, err := Open(dir); err == nil || !strings.Contains(err.Error(), "its verdict is pass, but") {
		t.Errorf("got %v", err)
	}
	if report, err := Recheck(dir); err != nil || report.Verdict != Fail {
		t.Errorf("got %v", err)
	}
}

func TestAnEditedComparisonIsRefused(t *testing.T) {
	for want, change := range map[string]func(*Comparison){
		"":                              func(*Comparison) {},
		"but counts-reconcile is viola": func(c *Comparison) { c.Rows[0].Verdict = Pass },
		"but its first reason is":       func(c *Comparison) { c.Rows[0].Verdict, c.Rows[0].Broken = Pass, nil },
		"but lua-mq was not run":        func(c *Comparison) { c.Status = Complete },
	} {
		run := evidencetest.Passing()
		run.Audit.Stock[0].Value = 1
		comparison := NewComparison(scenarios.Default(), []string{"reference", "lua-mq"}, nil, "")
		must(t, comparison.Add(judged(t, run)))
		change(comparison)
		_, err := OpenComparison(storeAlone(t, runfolder.Comparison, comparison))
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAnEditedCapacityIsRefused(t *testing.T) {
	for want, change := range map[string]func(*Capacity){
		"":                      func(*Capacity) {},
		"do not confirm 200":    func(c *Capacity) { c.QPS = 200 },
		"do not confirm 100":    func(c *Capacity) { c.Steps = c.Steps[:2] },
		"violated an invariant": func(c *Capacity) { c.Steps[1].Result = judge.Violated },
		"did not end":           func(c *Capacity) { c.Status = Unfinished },
		"it gives a capacity":   func(c *Capacity) { c.Verdict = Inconclusive },
	} {
		search := &Capacity{
			FormatVersion: FormatVersion, Status: Complete, Verdict: Pass, QPS: 100,
			Steps: []judge.CapacityStep{
				{QPS: 100, Result: judge.Met}, {QPS: 104, Result: judge.Missed}, {QPS: 100, Result: judge.Met},
			},
		}
		change(search)
		_, err := OpenCapacity(storeAlone(t, runfolder.Capacity, search))
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAPassInTheWordsOfTheFirstReleaseOpens(t *testing.T) {
	for _, reason := range []string{
		"every invariant that applies held", "the replies show nothing wrong; no orders were audited",
	} {
		report := judged(t, evidencetest.Passing())
		report.Reasons = []string{reason}
		if _, err := Open(storeAlone(t, runfolder.Report, report)); err != nil {
			t.Errorf("%q: %v", reason, err)
		}
	}
}
