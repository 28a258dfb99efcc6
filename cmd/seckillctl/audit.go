package main

import (
	"github.com/spf13/cobra"

	"seckillctl/internal/rehearsal"
	"seckillctl/internal/rehearsal/plan"
)

func newAuditCommand() *cobra.Command {
	var service plan.Target
	var view reportFlags
	cmd := &cobra.Command{
		Use:   "audit [RUN_DIR] --target FILE",
		Short: "Read the stock and the orders again after a repair, and judge a stored run against them",
		Long: `Check a stored run, by default runs/latest, against what the target's stores hold now.
It sends no load, runs no setup, and does not change the stored run. The exit code shows the new verdict.
If the stores now hold a different sale, they are not checked, and the run cannot pass.`,
		Example: "  seckillctl audit --target shop.yaml",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			dir := chosenRun(cmd, args)
			if err := view.validate(cmd, dir); err != nil {
				return err
			}
			file, err := service.Load()
			if err != nil {
				return err
			}
			plan.WarnOfProbes(cmd.ErrOrStderr(), file)
			report, err := rehearsal.Reaudit(cmd.Context(), dir, file)
			if err != nil {
				return err
			}
			return view.show(cmd, report)
		},
	}
	addTarget(cmd, &service)
	view.add(cmd)
	_ = cmd.MarkFlagRequired("target") // it was just declared
	return cmd
}
