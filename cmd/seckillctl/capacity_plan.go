package main

import (
	"slices"
	"time"

	"github.com/spf13/cobra"

	"seckillctl/internal/judge/ratesearch"
	"seckillctl/internal/platform/input"
	"seckillctl/internal/rehearsal"
	"seckillctl/reports"
	"seckillctl/scenarios"
)

const (
	defaultP99       = scenarios.Duration(500 * time.Millisecond)
	defaultErrorRate = scenarios.Percent(0.1)
	maxPeak          = 1_000_000_000
	maxInstances     = 100_000
)

type capacityFlags struct {
	rehearsalFlags
	first, most, peak, instances int
	length, p99                  scenarios.Duration
	errorRate                    scenarios.Percent
	format                       string
}

func (f *capacityFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.IntVar(&f.first, "qps", f.first, "`rate` of the first step")
	flags.IntVar(&f.most, "max-qps", f.most, "highest `rate` to try")
	flags.TextVar(&f.length, "duration", f.length, "`time` that each step lasts")
	flags.TextVar(&f.p99, "p99", defaultP99, "`time` that 99% of the buys must be answered in, in place of the scenario's")
	flags.TextVar(&f.errorRate, "error-rate", defaultErrorRate, "`share` of the buys that may fail or be turned away, in place of the scenario's")
	flags.IntVar(&f.peak, "peak", 0, "say how many instances this `rate` needs")
	flags.IntVar(&f.instances, "instances", 0, "for --peak: `number` of instances behind the target's addresses (default one each)")
	addOverrides(cmd)
	f.targetFlags.add(cmd)
	flags.StringVar(&f.out, "out", "", "the search's `folder` (default runs/TIME-capacity-SCENARIO)")
	addSummaryFormat(cmd, &f.format)
}

// plan is the rehearsal of one step.
func (f *capacityFlags) plan(cmd *cobra.Command, name string, qps int) (rehearsal.Plan, error) {
	if err := f.validate(cmd); err != nil {
		return rehearsal.Plan{}, err
	}
	return makePlan(cmd, name, f.rehearsalFlags, func(plan *rehearsal.Plan, source *input.Source) {
		plan.FewLateBuyers = true
		scenario, limits := &plan.Scenario, &plan.Scenario.Thresholds
		scenario.About, scenario.Load = "", []scenarios.Stage{{QPS: scenarios.Rate(qps), For: f.length}}
		source.SetByFlag("load", "--duration")
		if limits.P99 == nil || cmd.Flags().Changed("p99") {
			limits.P99 = &f.p99
			source.SetByFlag("thresholds.p99", "--p99")
		}
		if limits.ErrorRate == nil || cmd.Flags().Changed("error-rate") {
			limits.ErrorRate = &f.errorRate
			source.SetByFlag("thresholds.error_rate", "--error-rate")
		}
		if len(scenario.Faults) > 0 {
			source.Problemf("faults", "capacity is measured without faults; remove them, and try the rate that it finds with `seckillctl chaos --qps`")
		}
		if plan.Target != nil && !plan.Target.HasSetup() {
			source.SetByFlag("target", "--target")
			source.Problemf("target", "every step needs a fresh sale; give %s a `setup` command that resets it", plan.Target.Path)
		}
	})
}

func (f *capacityFlags) validate(cmd *cobra.Command) error {
	source := input.NewSource("capacity")
	problem := func(flag, format string, args ...any) {
		source.SetByFlag(flag, "--"+flag)
		source.Problemf(flag, format, args...)
	}
	within := func(flag string, value, least, most int) {
		if cmd.Flags().Changed(flag) && (value < least || value > most) {
			problem(flag, "%d is out of range; use %d to %d", value, least, most)
		}
	}
	within("qps", f.first, ratesearch.Floor, scenarios.MaxQPS)
	within("max-qps", f.most, ratesearch.Floor, scenarios.MaxQPS)
	within("peak", f.peak, 1, maxPeak)
	within("instances", f.instances, 1, maxInstances)
	if f.length.Std() < time.Second {
		problem("duration", "a step of %s is too short to show a queue growing; use 1s or more", f.length)
	}
	if f.p99 <= 0 {
		problem("p99", "no reply comes in %s; use more", f.p99)
	}
	if f.instances != 0 && f.target == "" {
		problem("instances", "this describes your own service; for the bundled one, use --servers")
	}
	if !slices.Contains(reports.SummaryFormats(), f.format) {
		problem("format", "%s", input.Unknown("format", f.format, reports.SummaryFormats()))
	}
	return source.Err()
}
