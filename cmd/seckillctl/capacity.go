package main

import (
	"cmp"
	"fmt"
	"runtime"
	"time"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"seckillctl/internal/evidence/runfolder"
	"seckillctl/internal/judge/ratesearch"
	"seckillctl/reports"
	"seckillctl/scenarios"
)

func newCapacityCommand() *cobra.Command {
	f := capacityFlags{first: 1000, most: scenarios.MaxQPS, length: scenarios.Duration(10 * time.Second)}
	cmd := &cobra.Command{
		Use:   "capacity [SCENARIO|FILE]",
		Short: "Find the highest rate that meets the thresholds",
		Long: `Rehearse at rising rates, on a fresh sale each time, until the thresholds are missed (by default a p99 of 500 ms
and 0.1% errors). Close in to within 5%, confirm the answer with a second run, and name the bottleneck.
The default scenario is flash-sale; its load is replaced. The folder gets capacity.html, with latency
against rate, capacity.md, capacity.json and a run folder for each step.

It exits 0 with an answer; 1 if any step broke an invariant, or no rate is low enough; 3 without an answer.`,
		Example: `  seckillctl capacity
  seckillctl capacity --stock 1000000 --users 1000000 --peak 100000
  seckillctl capacity --target shop.yaml --qps 200 --max-qps 5000 --p99 200ms`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.FixedCompletions(scenarios.Names(), cobra.ShellCompDirectiveDefault),
		RunE: func(cmd *cobra.Command, args []string) error {
			return f.search(cmd, append(args, "flash-sale")[0])
		},
	}
	f.add(cmd)
	return cmd
}

// search stores what it has after every step, so that even a kill loses none.
func (f *capacityFlags) search(cmd *cobra.Command, name string) error {
	plan, err := f.plan(cmd, name, min(f.first, f.most))
	if err != nil {
		return err
	}
	f.warned = true // each step reads the file again
	instances := plan.Scenario.Stack.Servers
	if plan.Target != nil {
		instances = len(plan.Target.Endpoints)
		warnAboutProbes(cmd, plan.Target)
		plan.Target.Close()
	}
	folder, err := createFolder(cmd, f.out, "capacity-"+plan.Scenario.Name)
	if err != nil {
		return err
	}
	found := reports.NewCapacity(reports.CapacityQuestion{
		Scenario: plan.Scenario, Instances: cmp.Or(f.instances, instances), Peak: f.peak, Cores: runtime.NumCPU(), Repeat: f.repeat(cmd, folder),
	})
	failure := cmp.Or(folder.WriteScenario(plan.Scenario), found.Save(folder))
	search := ratesearch.Search{Start: f.first, Max: f.most}
	for qps := search.Next(nil); qps > 0 && failure == nil; qps = search.Next(found.Tries()) {
		failure = cmp.Or(f.step(cmd, name, qps, folder, found), found.Save(folder))
	}
	switch {
	case failure == nil:
		found.Conclude()
	case cmd.Context().Err() != nil:
		failure = nil
	default:
		found.Status = reports.Broken
	}
	if err := cmp.Or(found.Save(folder), found.Render(cmd.OutOrStdout(), f.format, folder.Dir), failure); err != nil {
		return cannotRun(err)
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "\nChart and reports: %s\n", folder.Path(runfolder.CapacityHTML))
	return exitWith(found.Verdict)
}

// step reads the files anew, since a target is good for one rehearsal.
func (f *capacityFlags) step(cmd *cobra.Command, name string, qps int, folder runfolder.Folder, found *reports.Capacity) error {
	plan, err := f.plan(cmd, name, qps)
	if err != nil {
		return err
	}
	if plan.Target != nil {
		defer plan.Target.Close()
	}
	number := len(found.Steps) + 1
	dir := fmt.Sprintf("step-%02d", number)
	fmt.Fprintf(cmd.ErrOrStderr(), "Step %d: %d buys a second\n", number, qps)
	report, err := performOneOf(cmd, plan, f.rehearsalFlags, folder.Path(dir))
	if err != nil {
		return err
	}
	result, err := found.Add(qps, dir, report)
	fmt.Fprintf(cmd.ErrOrStderr(), "%s\n\n", result)
	return err
}

func (f *capacityFlags) repeat(cmd *cobra.Command, folder runfolder.Folder) string {
	words := append([]string{"seckillctl", "capacity", folder.Path(runfolder.Scenario)}, f.sameTarget(cmd)...)
	for _, name := range []string{"qps", "max-qps", "duration", "peak", "instances"} {
		if flag := cmd.Flag(name); flag.Changed {
			words = append(words, "--"+name, flag.Value.String())
		}
	}
	return shellescape.QuoteCommand(words)
}
