package hunt

import (
	"testing"

	"seckillctl/internal/judge"
	"seckillctl/internal/judge/finding"
)

func TestOnlyARepeatedReadOfAJobMayFailToCome(t *testing.T) {
	for name, c := range map[string]struct {
		call finding.Call
		want judge.Verdict
	}{
		"a job's second read":   {finding.Call{Background: true, Effect: finding.Reads, Occurrence: 2}, judge.Pass},
		"a job's first read":    {finding.Call{Background: true, Effect: finding.Reads, Occurrence: 1}, judge.Inconclusive},
		"a job's second commit": {finding.Call{Background: true, Effect: finding.Commits, Occurrence: 2}, judge.Inconclusive},
		"a buy's second read":   {finding.Call{Effect: finding.Reads, Occurrence: 2}, judge.Inconclusive},
	} {
		h := &Hunt{report: &finding.Hunt{Calls: []finding.Call{c.call}}}
		h.report.Trials.List = []finding.Trial{
			{Call: 1, Result: finding.Result{Status: finding.Passed}},
			{Call: 1, Result: finding.Result{Status: finding.NotRun, Note: neverCame}},
		}
		h.dropChanceReads()
		if h.report.Conclude(); h.report.Verdict != c.want || (h.report.NotCovered != nil) != (c.want == judge.Pass) {
			t.Errorf("%s: got %s, with %q untested", name, h.report.Verdict, h.report.NotCovered)
		}
	}
}
