package rehearsal

import (
	"cmp"
	"context"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/platform/input"
	"seckillctl/internal/service/settle"
	"seckillctl/internal/service/target"
	"seckillctl/internal/service/targetfile"
	"seckillctl/reports"
	"seckillctl/scenarios"
)

// Reaudit judges a stored run against what the service's stores hold now. It sends no load, and changes no file.
func Reaudit(ctx context.Context, dir string, file *targetfile.File) (*reports.Report, error) {
	if file.StartsParts() {
		return nil, input.Errorf(file.Path, "its parts and proxies ended with the run, so there is nothing to read again; "+
			"`seckillctl report --recheck` judges the stored evidence")
	}
	var probeErr error
	report, err := reports.Reaudit(dir, func(scenario scenarios.Scenario, runID string) (history.Audit, error) {
		t := target.Open(file, target.Run{ID: runID, Scenario: scenario})
		defer t.Close()
		t.LearnSecrets()
		audit := settle.Wait(ctx, t, scenario.Settle, owedBy(dir, scenario))
		if audit.Orders == nil && audit.Stock == nil {
			return audit, input.Errorf(file.Path,
				"the file has no audit of orders or stock, so there is nothing to read again")
		}
		probeErr = audit.Err()
		return audit, probeErr
	})
	return report, cmp.Or(probeErr, input.Bad(err))
}

// owedBy counts the run's wins, so that a backlog of zero does not end the wait while their orders are being written.
func owedBy(dir string, scenario scenarios.Scenario) settle.Owed {
	owed := settle.Owed{Sale: history.SaleOf(scenario.Sale)}
	stored, err := reports.Open(dir)
	if err != nil { // a damaged report must not stop an audit, or cut its wait short
		stored, err = reports.Recheck(dir)
	}
	if err == nil {
		owed.Orders = stored.Orders.Won
	}
	return owed
}
