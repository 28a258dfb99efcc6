package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/platform/input"
	"seckillctl/internal/rehearsal"
	"seckillctl/internal/service/settle"
	"seckillctl/internal/service/target"
	"seckillctl/reports"
	"seckillctl/scenarios"
)

func newAuditCommand() *cobra.Command {
	var flags targetFlags
	var view reportFlags
	cmd := &cobra.Command{
		Use:   "audit [RUN_DIR] --target FILE",
		Short: "Read the live stores again and recheck a run, after a repair",
		Long: `Check a stored run, by default runs/latest, against what the target's stores hold now.
It sends no load, runs no setup, and leaves the stored run as it is. The exit code is the new verdict's.
If the stores hold another sale by now, they are not judged, and the run cannot pass.`,
		Example: "  seckillctl audit --target shop.yaml",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			dir := chosenRun(cmd, args)
			if err := view.validate(cmd, dir); err != nil {
				return err
			}
			t, err := target.Load(flags.target, flags.allowedHosts)
			if err != nil {
				return err
			}
			defer t.Close()
			warnAboutProbes(cmd, t)
			report, err := reports.Reaudit(dir, func(scenario scenarios.Scenario, runID string) (history.Audit, error) {
				t.SellsSeveral, t.CommandEnv = scenario.Crowd.Quantity.Max > 1, rehearsal.CommandEnv(scenario, runID, time.Time{})
				t.LearnSecrets()
				audit := settle.Wait(cmd.Context(), t, scenario.Settle, owedBy(dir, scenario))
				if audit.Orders == nil && audit.Stock == nil {
					return audit, input.Errorf(t.Path, "the file has no audit of orders or stock, so there is nothing to read again")
				}
				return audit, cannotRun(audit.Err())
			})
			if err != nil {
				return err
			}
			return view.show(cmd, report)
		},
	}
	flags.add(cmd)
	view.add(cmd)
	_ = cmd.MarkFlagRequired("target") // it was just declared
	return cmd
}

// owedBy counts the run's wins, so that a backlog of zero does not end the wait while their orders are being written.
func owedBy(dir string, scenario scenarios.Scenario) settle.Owed {
	owed := settle.Owed{Stock: int64(scenario.Sale.Stock)}
	stored, err := reports.Open(dir)
	if err != nil { // a damaged report must not stop an audit, or cut its wait short
		stored, err = reports.Recheck(dir)
	}
	if err == nil {
		owed.Orders = stored.Orders.Won
	}
	return owed
}

// warnAboutProbes repeats what doctor says of them, for those who never ask it.
func warnAboutProbes(cmd *cobra.Command, t *target.Target) {
	if warning := t.Probes.OrdersWarning(); warning != nil {
		fmt.Fprintf(cmd.ErrOrStderr(), "In the orders query, %s; %s.\n", warning.Found, warning.Advice)
	}
}
