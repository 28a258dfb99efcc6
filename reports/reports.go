// Package reports renders and stores the result of a run, of a comparison and of a capacity search.
// It decides nothing: every verdict comes from internal/judge.
package reports

import (
	"seckillctl/internal/evidence/history"
	"seckillctl/internal/evidence/runfolder"
	"seckillctl/internal/judge"
	"seckillctl/scenarios"
)

// FormatVersion is the version of report.json and of the run folder around it.
const FormatVersion = runfolder.FormatVersion

// Verdict is how a run ended.
type Verdict = judge.Verdict

// The verdicts.
const (
	Pass         = judge.Pass
	Fail         = judge.Fail
	Inconclusive = judge.Inconclusive
)

// Report is the content of report.json. Times in milliseconds count from the start of the load.
type Report judge.Report

func (r *Report) judged() *judge.Report { return (*judge.Report)(r) }

// Recheck judges a run again from its history and audit. It changes nothing in the folder.
func Recheck(dir string) (*Report, error) {
	report, err := judge.Run(dir)
	return (*Report)(report), err
}

// Reaudit is Recheck with a new audit, which read makes from the run's scenario and id.
func Reaudit(dir string, read func(scenarios.Scenario, string) (history.Audit, error)) (*Report, error) {
	report, err := judge.Reaudit(dir, read)
	return (*Report)(report), err
}

// Compare adds the differences from a baseline, and fails a pass if a figure is worse by more than the tolerance.
func (r *Report) Compare(baseline *Report, tolerance scenarios.Percent) {
	r.judged().Compare(baseline.judged(), tolerance)
}

// ShardDone reports whether this is one shard, which did all of its part.
func (r *Report) ShardDone() bool { return r.judged().ShardDone() }
