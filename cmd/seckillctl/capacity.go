package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"seckillctl/internal/evidence/runfolder"
	"seckillctl/internal/rehearsal/capacity"
	"seckillctl/internal/rehearsal/plan"
	"seckillctl/scenarios"
)

type capacityFlags struct {
	files                        plan.Options
	qps, maxQPS, peak, instances int
	stepLength, p99              scenarios.Duration
	errorRate                    scenarios.Percent
	out, format                  string
}

func newCapacityCommand() *cobra.Command {
	f := &capacityFlags{files: plan.Options{Scenario: "flash-sale"}}
	cmd := &cobra.Command{
		Use:   "capacity [SCENARIO|FILE]",
		Short: "Find the highest rate that meets the thresholds",
		Long: `Run the sale at rising rates, on a fresh sale each time, until a threshold is missed. The default
thresholds are a p99 of 500 ms and 0.1% errors. The search narrows the answer to within 5%, confirms
it with a second run, and names the bottleneck.
The default scenario is flash-sale; its load is replaced. The output folder gets capacity.html (a chart
of latency against rate), capacity.md, capacity.json and a run folder for each step.

The exit code is 0 if a rate was found, 1 if a step violated an invariant or even the lowest rate did
not pass, and 3 if the search is inconclusive.`,
		Example: `  seckillctl capacity
  seckillctl capacity --stock 1000000 --users 1000000 --peak 100000
  seckillctl capacity --target shop.yaml --qps 200 --max-qps 5000 --p99 200ms`,
	}
	flags := cmd.Flags()
	flags.IntVar(&f.qps, "qps", capacity.DefaultQPS, "`rate` of the first step")
	flags.IntVar(&f.maxQPS, "max-qps", capacity.DefaultMaxQPS, "highest `rate` to try")
	flags.TextVar(&f.stepLength, "duration", capacity.DefaultStepLength, "`duration` of each step")
	flags.TextVar(&f.p99, "p99", capacity.DefaultP99,
		"`duration` within which 99% of the buys must be answered; replaces the scenario's threshold")
	flags.TextVar(&f.errorRate, "error-rate", capacity.DefaultErrorRate,
		"`percentage` of the buys that may fail or be throttled or rejected; replaces the scenario's threshold")
	flags.IntVar(&f.peak, "peak", 0, "expected peak `rate`; the result shows how many instances it needs")
	flags.IntVar(&f.instances, "instances", 0,
		"for --peak: `number` of instances behind the target's addresses (default one for each address)")
	addOverrides(cmd, &f.files.Overrides)
	addTarget(cmd, &f.files.Target)
	flags.StringVar(&f.out, "out", "", "`folder` to store the search in (default runs/TIME-capacity-SCENARIO)")
	addSummaryFormat(cmd, &f.format)
	runWithScenario(cmd, &f.files, f.run)
	return cmd
}

func (f *capacityFlags) run(cmd *cobra.Command) error {
	if err := checkSummaryFormat(f.format); err != nil {
		return err
	}
	search, err := capacity.Plan(f.files, capacity.Options{
		QPS:        given(cmd, "qps", f.qps),
		MaxQPS:     given(cmd, "max-qps", f.maxQPS),
		StepLength: given(cmd, "duration", f.stepLength),
		P99:        given(cmd, "p99", f.p99),
		ErrorRate:  given(cmd, "error-rate", f.errorRate),
		Peak:       given(cmd, "peak", f.peak),
		Instances:  given(cmd, "instances", f.instances),
	})
	if err != nil {
		return err
	}
	folder, err := createFolder(cmd, f.out, "capacity-"+search.Scenario())
	if err != nil {
		return err
	}
	found, err := search.Run(cmd.Context(), folder)
	if err := errors.Join(err, found.Render(cmd.OutOrStdout(), f.format, folder.Dir)); err != nil {
		return err
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "\nChart and reports: %s\n", folder.Path(runfolder.CapacityHTML))
	return exitWith(found.Verdict)
}
