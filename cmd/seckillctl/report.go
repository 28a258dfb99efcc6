package main

import (
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"seckillctl/internal/evidence/runfolder"
	"seckillctl/internal/platform/input"
	"seckillctl/reports"
	"seckillctl/scenarios"
)

const defaultTolerance scenarios.Percent = 20

// storedRunFlags are those of report without --merge.
type storedRunFlags struct {
	user, baseline string
	recheck        bool
	tolerance      scenarios.Percent
}

func newReportCommand() *cobra.Command {
	var view reportFlags
	var stored storedRunFlags
	var merge mergeFlags
	cmd := &cobra.Command{
		Use:   "report [RUN_DIR | --merge RUN_DIR...]",
		Short: "Show a stored run, or merge the shards of one",
		Long: `Show a stored run, by default runs/latest, using only its folder. The folder is never changed.
The exit code is the run's exit code, also with --user. It is 1 if the run is worse than --baseline by
more than --tolerance.
For the folder of a comparison or a capacity search, its table is shown.

With --merge, join the folders that the shards of one run wrote into a new run folder. The merge reads
the live stores, sends the late buyers and runs teardown, so do it once, after the last shard has ended.`,
		Example: `  seckillctl report -o report.html
  seckillctl report --format markdown >> "$GITHUB_STEP_SUMMARY"
  seckillctl report --user 4711
  seckillctl report --baseline runs/last-release --tolerance 10%
  seckillctl report --merge shard-0 shard-1 shard-2 --target shop.yaml`,
		Args: merge.checkArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			if merge.merge {
				return merge.run(cmd, args, &view)
			}
			endWithReader()
			return stored.show(cmd, chosenRun(cmd, args), &view)
		},
	}
	view.add(cmd)
	cmd.Flags().SortFlags = false
	cmd.Flags().StringVar(&stored.user, "user", "", "show the requests and orders of the buyer with this `id`")
	cmd.Flags().BoolVar(&stored.recheck, "recheck", false, "judge the run again from its stored evidence")
	cmd.Flags().StringVar(&stored.baseline, "baseline", "", "compare with the run in this `folder`")
	cmd.Flags().TextVar(&stored.tolerance, "tolerance", defaultTolerance,
		"how much worse than the baseline a result may be, as a `percentage`")
	cmd.MarkFlagsMutuallyExclusive("user", "baseline")
	merge.add(cmd)
	return cmd
}

func (f *storedRunFlags) show(cmd *cobra.Command, dir string, view *reportFlags) error {
	if err := view.validate(cmd, dir); err != nil {
		return err
	}
	if f.user != "" && !slices.Contains(reports.BuyerFormats, view.format) {
		return input.Errorf("--user", "one buyer can be shown as text, json or history, and not as %s", view.format)
	}
	if cmd.Flags().Changed("tolerance") && f.baseline == "" {
		return input.Errorf("--tolerance", "there is nothing to compare with; add --baseline RUN_DIR")
	}
	if (runfolder.Folder{Dir: dir}).Summary() != "" && !f.recheck && f.user+f.baseline == "" {
		return view.showSummary(cmd, dir)
	}
	open := reports.Open
	if f.recheck {
		open = reports.Recheck
	}
	report, err := open(dir)
	if err != nil {
		return input.Bad(err)
	}
	if f.baseline != "" {
		earlier, err := open(f.baseline)
		if err != nil {
			return input.Bad(err)
		}
		if earlier.Run.ID == report.Run.ID {
			fmt.Fprintf(cmd.ErrOrStderr(), "The baseline %s is this same run, so nothing can differ.\n", f.baseline)
		}
		report.Compare(earlier, f.tolerance)
	}
	if f.user != "" {
		return view.write(cmd, report, func(w io.Writer) error { return report.RenderBuyer(w, f.user, view.format) })
	}
	return view.show(cmd, report)
}
