package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"seckillctl/internal/evidence/runfolder"
	"seckillctl/internal/rehearsal/compare"
	"seckillctl/internal/rehearsal/plan"
	"seckillctl/internal/service/bundled"
)

type compareFlags struct {
	options     plan.Options
	strategies  []string
	out, format string
}

func newCompareCommand() *cobra.Command {
	f := &compareFlags{options: plan.Options{Scenario: "lock-ladder"}}
	cmd := &cobra.Command{
		Use:   "compare [SCENARIO|FILE]",
		Short: "Run one scenario on several strategies, and show one table",
		Long: `Run each strategy in turn, on a fresh stack and with the same load, and show which are correct and how
fast they are. The default scenario is lock-ladder. Flags override the scenario.
The output folder gets compare.html, compare.md, compare.json and a run folder for each strategy.

The exit code is 0 once every strategy has run, whatever the verdicts are. It is 3 if the comparison was
interrupted, and 4 if a stack could not run.`,
		Example: `  seckillctl compare
  seckillctl compare last-ten --strategy reference,redis-get-decr
  seckillctl compare --strategy all --db mysql
  seckillctl compare queue-outage --format markdown >> "$GITHUB_STEP_SUMMARY"`,
	}
	cmd.Flags().StringSliceVar(&f.strategies, "strategy", []string{"reference", "lua-mq"},
		"`names` of the designs to compare (see \"seckillctl list\"), or \"all\" for every one that the stack can run")
	_ = cmd.RegisterFlagCompletionFunc("strategy", completeStrategies) // it was just declared
	addOverrides(cmd, &f.options.Overrides)
	addFault(cmd, &f.options.Faults)
	cmd.Flags().StringVar(&f.out, "out", "", "`folder` to store the comparison in (default runs/TIME-compare-SCENARIO)")
	addSummaryFormat(cmd, &f.format)
	runWithScenario(cmd, &f.options, f.run)
	return cmd
}

func (f *compareFlags) run(cmd *cobra.Command) error {
	if err := checkSummaryFormat(f.format); err != nil {
		return err
	}
	lineup, err := compare.Plan(f.options, f.strategies)
	if err != nil {
		return err
	}
	folder, err := createFolder(cmd, f.out, "compare-"+lineup.Scenario(), lineup.Names()...)
	if err != nil {
		return err
	}
	comparison, err := lineup.Run(cmd.Context(), folder)
	if comparison != nil {
		err = errors.Join(err, comparison.Render(cmd.OutOrStdout(), f.format, folder.Dir))
	}
	if err != nil {
		return err
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "\nChart and reports: %s\n", folder.Path(runfolder.ComparisonHTML))
	return exitAfter(comparison)
}

// completeStrategies completes the last name of a list.
func completeStrategies(_ *cobra.Command, _ []string, typed string) (offers []string, _ cobra.ShellCompDirective) {
	before := typed[:strings.LastIndex(typed, ",")+1]
	if before == "" {
		offers = append(offers, compare.All)
	}
	for _, name := range bundled.StrategyNames() {
		if !slices.Contains(strings.Split(before, ","), name) {
			offers = append(offers, before+name)
		}
	}
	return offers, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
}
