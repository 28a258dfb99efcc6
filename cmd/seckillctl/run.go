package main

import (
	"cmp"
	"fmt"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"seckillctl/internal/evidence/runfolder"
	"seckillctl/internal/platform/progress"
	"seckillctl/internal/rehearsal"
	"seckillctl/reports"
	"seckillctl/scenarios"
)

// targetFlags name the user's own service.
type targetFlags struct {
	target       string
	allowedHosts []string
}

func (f *targetFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.target, "target", "", "`file` that describes your own service")
	cmd.Flags().StringSliceVar(&f.allowedHosts, "allow-host", nil, "`host` that may get requests although it is not loopback")
}

// words writes the flags as they would be typed.
func (f *targetFlags) words() (words []string) {
	if f.target != "" {
		words = []string{"--target", f.target}
	}
	for _, host := range f.allowedHosts {
		words = append(words, "--allow-host", host)
	}
	return words
}

// sameTarget is what a stored scenario needs beside it to meet the same sale again.
func (f *targetFlags) sameTarget(cmd *cobra.Command) []string {
	if stock := cmd.Flag("stock"); f.target != "" && stock.Changed { // or the target file's would replace it
		return append(f.words(), "--stock", stock.Value.String())
	}
	return f.words()
}

// rehearsalFlags are the flags of a rehearsal that are not keys of its scenario.
type rehearsalFlags struct {
	targetFlags
	start  startFlags
	out    string
	faults []string
	warned bool // of what the scenario file leaves to the defaults
}

func newRunCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [SCENARIO|FILE]",
		Short: "Send the load, then check the books",
		Long: `Start the bundled stack, send a scenario's crowd at it, audit the stores and give a verdict.
With --target, rehearse your own service instead. The default scenario is flash-sale.
Flags override the scenario.`,
		Example: `  seckillctl run
  seckillctl run last-ten --strategy redis-get-decr
  seckillctl run my-sale.yaml --qps 2000 --duration 30s --servers 2
  seckillctl run --target shop.yaml --qps 500 --users 5000
  seckillctl run --target shop.yaml --shard 0/3 --start-at 2030-01-01T12:00:00Z --out shard-0`,
	}
	asRehearsal(cmd, "flash-sale")
	return cmd
}

// asRehearsal gives cmd the arguments, flags and body of a rehearsal.
func asRehearsal(cmd *cobra.Command, defaultScenario string) *rehearsalFlags {
	var flags rehearsalFlags
	addOverrides(cmd)
	flags.add(cmd)
	flags.start.add(cmd)
	cmd.Flags().StringVar(&flags.out, "out", "", "the run `folder` (default runs/TIME-SCENARIO)")
	cmd.Args = cobra.MaximumNArgs(1)
	cmd.ValidArgsFunction = cobra.FixedCompletions(scenarios.Names(), cobra.ShellCompDirectiveDefault)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := flags.requireCompanions(cmd); err != nil {
			return err
		}
		plan, err := makePlan(cmd, append(args, defaultScenario)[0], flags)
		if err != nil {
			return err
		}
		if plan.Target != nil {
			defer plan.Target.Close()
			warnAboutProbes(cmd, plan.Target)
		}
		if err := flags.schedule(cmd, &plan); err != nil {
			return err
		}
		return rehearse(cmd, plan, flags)
	}
	return &flags
}

func rehearse(cmd *cobra.Command, plan rehearsal.Plan, flags rehearsalFlags) (err error) {
	if plan.Folder, err = createFolder(cmd, flags.out, plan.Scenario.Name); err != nil {
		return err
	}
	report, err := perform(cmd, plan, flags)
	if err != nil {
		return cannotRun(err)
	}
	fmt.Fprintln(cmd.ErrOrStderr())
	if err := report.Render(cmd.OutOrStdout(), "text"); err != nil {
		return cannotRun(err)
	}
	if report.ShardDone() { // a batch job must see it complete; the verdict is the merge's
		fmt.Fprintf(cmd.ErrOrStderr(), "\nThe merge needs this shard's folder: %s\n", plan.Folder.Dir)
		return nil
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "\nCharts and cases: %s\n", plan.Folder.Path(runfolder.HTML))
	return exitWith(report.Verdict)
}

// perform runs a plan that has its folder, and shows the progress.
func perform(cmd *cobra.Command, plan rehearsal.Plan, flags rehearsalFlags) (*reports.Report, error) {
	plan.Repeat, plan.Version = repeatCommand(cmd, plan.Folder, flags), buildVersion()
	plan.Display = progress.New(cmd.ErrOrStderr())
	defer plan.Display.Close()
	return rehearsal.Run(cmd.Context(), plan)
}

// performOneOf runs a step of a search or a row of a comparison. One that was cut short gives no report, since its
// figures are for another load.
func performOneOf(cmd *cobra.Command, plan rehearsal.Plan, flags rehearsalFlags, dir string) (_ *reports.Report, err error) {
	if plan.Folder, err = runfolder.Create(dir, ""); err != nil {
		return nil, err
	}
	report, err := perform(cmd, plan, flags)
	return report, cmp.Or(err, cmd.Context().Err())
}

func repeatCommand(cmd *cobra.Command, folder runfolder.Folder, flags rehearsalFlags) string {
	words := []string{"seckillctl", cmd.Name(), folder.Path(runfolder.Scenario)}
	if cmd.Name() != "chaos" { // one run of a comparison or a search is repeated alone
		words[1] = "run"
	}
	words = append(words, flags.sameTarget(cmd)...)
	if flags.start.shard != "" {
		words = append(words, "--shard", flags.start.shard, "--start-at", "TIME")
	}
	return shellescape.QuoteCommand(words)
}
