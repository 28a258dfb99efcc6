// Package compare rehearses one scenario on several strategies of the reference server.
package compare

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"seckillctl/internal/evidence/runfolder"
	"seckillctl/reports"
)

// After so many stacks in a row have failed, the machine is to blame and not the strategies.
const maxFailuresInARow = 3

// Run rehearses each strategy in turn. It stores the comparison after every rehearsal, so that even a kill loses no
// finished row. If there is an error, the comparison is nil unless a rehearsal was tried.
func (l Lineup) Run(ctx context.Context, folder runfolder.Folder) (*reports.Comparison, error) {
	first := l.plans[0]
	repeat := first.Command("compare", folder, "--strategy", strings.Join(l.Names(), ","))
	comparison := reports.NewComparison(first.Scenario, l.Names(), l.leftOut, repeat)
	if err := cmp.Or(folder.WriteScenario(first.Scenario), comparison.Save(folder)); err != nil {
		return nil, err
	}
	failures := 0
	for i, p := range l.plans {
		name := p.Scenario.Stack.Strategy
		fmt.Fprintf(p.Progress, "Strategy %d of %d: %s\n", i+1, len(l.plans), name)
		report, err := p.RunOneOf(ctx, p.System(), folder.Path(name))
		if err == nil {
			err = comparison.Add(report)
		}
		switch {
		case err == nil:
			failures = 0
			fmt.Fprintf(p.Progress, "%s: %s\n\n", name, report.Verdict)
		case ctx.Err() != nil:
			comparison.Abandon(name, "it was interrupted", reports.Unfinished)
			return comparison, comparison.Save(folder)
		default:
			failures++
			comparison.Abandon(name, err.Error(), reports.Broken)
			fmt.Fprintf(p.Progress, "%s could not run: %v\n\n", name, err)
		}
		if err := comparison.Save(folder); err != nil || failures == maxFailuresInARow {
			return comparison, err
		}
	}
	return comparison, nil
}
