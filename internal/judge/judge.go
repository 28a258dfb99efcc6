// Package judge decides what the evidence of a run proves. The result is a Report, which the package reports renders.
//
// verdict.go makes the decision from three inputs: the invariants (package invariant), the limits of the scenario
// (thresholds.go), and the reasons why a run proves too little (doubts.go). The figures come from package measure.
// A part that ended by itself also fails a run (exits.go). Package cause explains a verdict, and has no say in it.
// baseline.go, comparison.go and capacity.go judge several runs together.
package judge

import (
	"seckillctl/internal/evidence/history"
	"seckillctl/internal/evidence/runfolder"
	"seckillctl/scenarios"
)

// Run judges the run that is stored in dir. It changes nothing in the folder.
func Run(dir string) (*Report, error) {
	e, err := runfolder.Folder{Dir: dir}.Evidence()
	if err != nil {
		return nil, err
	}
	return Evidence(e)
}

// Evidence judges a run. It fails only if the history cannot be read.
func Evidence(e runfolder.Evidence) (*Report, error) {
	a, err := analyse(e)
	if err != nil {
		return nil, err
	}
	return a.report(), nil
}

// Reaudit is Run with a new audit, which read makes from the run's scenario and id.
func Reaudit(dir string, read func(scenarios.Scenario, string) (history.Audit, error)) (*Report, error) {
	folder := runfolder.Folder{Dir: dir}
	e, err := folder.Evidence()
	if err != nil {
		return nil, err
	}
	if e.Shard != nil {
		return nil, refuseShard(dir, e.Shard)
	}
	now, err := read(e.Scenario, e.Run.ID)
	if err != nil {
		return nil, err
	}
	return rejudge(e, now, folder.Later())
}
