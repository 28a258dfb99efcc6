package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"seckillctl/internal/input"
	"seckillctl/internal/runfolder"
	"seckillctl/reports"
)

// reportFlags say how a report is shown.
type reportFlags struct {
	format string
}

func (f *reportFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.format, "format", "text", "`name` of the format: "+strings.Join(reports.Formats(), ", "))
	completeWith(cmd, "format", reports.Formats())
}

func (f *reportFlags) validate() error {
	if !slices.Contains(reports.Formats(), f.format) {
		return input.Errorf("--format", "%s", input.Unknown("format", f.format, reports.Formats()))
	}
	return nil
}

// show exits as the run did.
func (f *reportFlags) show(cmd *cobra.Command, report *reports.Report) error {
	if err := report.Render(cmd.OutOrStdout(), f.format); err != nil {
		return cannotRun(err)
	}
	return exitWith(report.Verdict)
}

func newReportCommand() *cobra.Command {
	var view reportFlags
	cmd := &cobra.Command{
		Use:     "report [RUN_DIR]",
		Short:   "Show a stored run",
		Long:    "Show a stored run, by default runs/latest. The exit code is that of the run.",
		Example: "  seckillctl report --format json",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := view.validate(); err != nil {
				return err
			}
			report, err := reports.Open(append(args, runfolder.Latest)[0])
			if err != nil {
				return err
			}
			return view.show(cmd, report)
		},
	}
	view.add(cmd)
	return cmd
}
