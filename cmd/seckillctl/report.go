package main

import (
	"strings"

	"github.com/spf13/cobra"

	"seckillctl/internal/runfolder"
	"seckillctl/reports"
)

func newReportCommand() *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:     "report [RUN_DIR]",
		Short:   "Show a stored run",
		Long:    "Show a stored run, by default runs/latest. The exit code is that of the run.",
		Example: "  seckillctl report --format json",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			report, err := reports.Open(append(args, runfolder.Latest)[0])
			if err != nil {
				return err
			}
			if err := report.Render(cmd.OutOrStdout(), format); err != nil {
				return cannotRun(err)
			}
			return exitWith(report.Verdict)
		},
	}
	cmd.Flags().StringVar(&format, "format", "text", "`name` of the format: "+strings.Join(reports.Formats(), ", "))
	completeWith(cmd, "format", reports.Formats())
	return cmd
}
