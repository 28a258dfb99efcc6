package main

import (
	"errors"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"seckillctl/internal/history"
	"seckillctl/internal/input"
	"seckillctl/internal/rehearsal"
	"seckillctl/internal/runfolder"
	"seckillctl/internal/settle"
	"seckillctl/internal/target"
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
It sends no load, runs no setup, and leaves the stored run as it is.`,
		Example: "  seckillctl audit --target shop.yaml",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := view.validate(cmd, append(args, runfolder.Latest)[0]); err != nil {
				return err
			}
			t, err := target.Load(flags.target, flags.allowedHosts)
			if err != nil {
				return err
			}
			defer t.Close()
			folder := runfolder.Folder{Dir: append(args, runfolder.Latest)[0]}
			report, err := reports.Reaudit(folder.Dir, func(scenario scenarios.Scenario, runID string) (history.Audit, error) {
				t.SellsSeveral, t.CommandEnv = scenario.Crowd.Quantity.Max > 1, rehearsal.CommandEnv(scenario, runID, time.Time{})
				t.LearnSecrets()
				audit := settle.Wait(cmd.Context(), t, scenario.Settle, settle.Owed{Stock: int64(scenario.Sale.Stock)})
				if audit.Orders == nil && audit.Stock == nil {
					return audit, input.Errorf(t.Path, "the file has no audit of orders or stock, so there is nothing to read again")
				}
				if failures := audit.Errors(); failures != nil {
					return audit, cannotRun(errors.New("cannot audit the target:\n  " + strings.Join(failures, "\n  ")))
				}
				return withUnreadStores(audit, folder)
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

// withUnreadStores marks as unreadable what the run audited and this audit did not, so that dropping a probe passes for no repair.
func withUnreadStores(audit history.Audit, folder runfolder.Folder) (history.Audit, error) {
	const dropped = "the run had this probe, and the target file no longer does"
	stored, err := history.ReadAudit(folder.Path(runfolder.Audit))
	if errors.Is(err, fs.ErrNotExist) {
		return audit, nil
	}
	if stored.Orders != nil && audit.Orders == nil {
		audit.Orders = &history.Orders{Error: dropped}
	}
	if stored.Backlog != nil && audit.Backlog == nil {
		audit.Backlog = &history.Reading{Store: stored.Backlog.Store, Error: dropped}
	}
	for _, was := range stored.Stock {
		if !slices.ContainsFunc(audit.Stock, func(now history.Reading) bool { return now.Store == was.Store }) {
			audit.Stock = append(audit.Stock, history.Reading{Store: was.Store, Error: dropped})
		}
	}
	return audit, err
}
