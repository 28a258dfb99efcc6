package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"seckillctl/internal/evidence/runfolder"
	"seckillctl/internal/platform/input"
	"seckillctl/internal/rehearsal"
	"seckillctl/reports"
	"seckillctl/scenarios"
)

// After so many stacks in a row have failed, the machine is to blame and not the strategies.
const maxFailuresInARow = 3

func newCompareCommand() *cobra.Command {
	var flags rehearsalFlags
	var strategies []string
	var format string
	cmd := &cobra.Command{
		Use:   "compare [SCENARIO|FILE]",
		Short: "Run one scenario on several strategies, and show one table",
		Long: `Rehearse each strategy in turn, on a fresh stack and the same load, and show which are correct and how fast.
The default scenario is lock-ladder. Flags override the scenario. The folder gets compare.html, compare.md,
compare.json and a run folder for each strategy.

It exits 0 once every strategy has run, whatever the verdicts; 3 if interrupted; 4 if a stack could not run.`,
		Example: `  seckillctl compare
  seckillctl compare last-ten --strategy reference,redis-get-decr
  seckillctl compare --strategy all --db mysql
  seckillctl compare queue-outage --format markdown >> "$GITHUB_STEP_SUMMARY"`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.FixedCompletions(scenarios.Names(), cobra.ShellCompDirectiveDefault),
		RunE: func(cmd *cobra.Command, args []string) error {
			if !slices.Contains(reports.SummaryFormats(), format) {
				return input.Errorf("--format", "%s", input.Unknown("format", format, reports.SummaryFormats()))
			}
			lineup, err := makeLineup(cmd, append(args, "lock-ladder")[0], flags, strategies)
			if err != nil {
				return err
			}
			return compare(cmd, lineup, flags.out, format)
		},
	}
	cmd.Flags().StringSliceVar(&strategies, "strategy", []string{"reference", "lua-mq"}, "`names` of the designs to compare (see list), or all that the stack can run")
	_ = cmd.RegisterFlagCompletionFunc("strategy", completeStrategies) // it was just declared
	addOverrides(cmd)
	flags.addFault(cmd)
	cmd.Flags().StringVar(&flags.out, "out", "", "the comparison's `folder` (default runs/TIME-compare-SCENARIO)")
	addSummaryFormat(cmd, &format)
	return cmd
}

// completeStrategies completes the last name of a list.
func completeStrategies(_ *cobra.Command, _ []string, typed string) (offers []string, _ cobra.ShellCompDirective) {
	before := typed[:strings.LastIndex(typed, ",")+1]
	if before == "" {
		offers = append(offers, allStrategies)
	}
	for _, name := range strategyNames() {
		if !slices.Contains(strings.Split(before, ","), name) {
			offers = append(offers, before+name)
		}
	}
	return offers, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
}

func compare(cmd *cobra.Command, l lineup, out, format string) error {
	scenario := l.plans[0].Scenario
	folder, err := createFolder(cmd, out, "compare-"+scenario.Name, l.names()...)
	if err != nil {
		return err
	}
	repeat := shellescape.QuoteCommand([]string{"seckillctl", "compare", folder.Path(runfolder.Scenario), "--strategy", strings.Join(l.names(), ",")})
	comparison := reports.NewComparison(scenario, l.names(), l.leftOut, repeat)
	if err := cmp.Or(folder.WriteScenario(scenario), comparison.Save(folder)); err != nil {
		return cannotRun(err)
	}
	stored := rehearseEach(cmd, l.plans, folder, comparison)
	if err := errors.Join(stored, comparison.Render(cmd.OutOrStdout(), format, folder.Dir)); err != nil {
		return cannotRun(err)
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "\nChart and reports: %s\n", folder.Path(runfolder.ComparisonHTML))
	return exitAfter(comparison)
}

// rehearseEach stores the comparison after every rehearsal, so that even a kill loses no finished row.
func rehearseEach(cmd *cobra.Command, plans []rehearsal.Plan, folder runfolder.Folder, comparison *reports.Comparison) error {
	failures := 0
	for i, plan := range plans {
		name := plan.Scenario.Stack.Strategy
		fmt.Fprintf(cmd.ErrOrStderr(), "Strategy %d of %d: %s\n", i+1, len(plans), name)
		report, err := performOneOf(cmd, plan, rehearsalFlags{}, folder.Path(name))
		if err == nil {
			err = comparison.Add(report)
		}
		switch {
		case err == nil:
			failures = 0
			fmt.Fprintf(cmd.ErrOrStderr(), "%s: %s\n\n", name, report.Verdict)
		case cmd.Context().Err() != nil:
			comparison.Abandon(name, "it was interrupted", reports.Unfinished)
			return comparison.Save(folder)
		default:
			failures++
			comparison.Abandon(name, err.Error(), reports.Broken)
			fmt.Fprintf(cmd.ErrOrStderr(), "%s could not run: %v\n\n", name, err)
		}
		if err := comparison.Save(folder); err != nil || failures == maxFailuresInARow {
			return err
		}
	}
	return nil
}

func exitAfter(comparison *reports.Comparison) error {
	switch comparison.Status {
	case reports.Complete:
		return nil
	case reports.Broken:
		return exitError{exitCannotRun, "not every strategy could run; the comparison says why"}
	}
	return exitError{code: exitInconclusive}
}
