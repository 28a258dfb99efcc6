package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"seckillctl/chaos"
	"seckillctl/chaos/stack"
	"seckillctl/internal/input"
	"seckillctl/internal/rehearsal"
	"seckillctl/internal/target"
	"seckillctl/scenarios"
	"seckillctl/server"
)

// makePlan reads and checks all of a rehearsal's input, before anything starts.
func makePlan(cmd *cobra.Command, name string, flags rehearsalFlags) (plan rehearsal.Plan, err error) {
	var source *input.Source
	if plan.Scenario, source, err = scenarios.Load(name); err != nil {
		return plan, err
	}
	if flags.target != "" {
		if plan.Target, err = target.Load(flags.target, flags.allowedHosts); err != nil {
			return plan, err
		}
		plan.Scenario.Sale = plan.Target.Sale
	}
	applyOverrides(cmd.Flags(), &plan.Scenario, source)
	if applyFaults(flags.faults, &plan.Scenario, source); source.Err() != nil {
		return plan, source.Err()
	}
	plan.ExactCrowd = cmd.Flags().Changed("users") || source.Has("crowd.users") && !slices.Contains(scenarios.Names(), name)

	plan.Scenario.Validate(source)
	chaos.ValidateTimes(plan.Scenario, source)
	if plan.Target == nil {
		stack.Validate(plan.Scenario, strategyNames(), source)
		chaos.Validate(plan.Scenario, source)
		plan.StockKey = stockKey(plan.Scenario)
	} else {
		validateForTarget(cmd, plan, source)
	}
	if cmd.Name() == "chaos" && len(plan.Scenario.Faults) == 0 {
		source.Problemf("", "this scenario has no faults; add one, as with --fault queue-kill@3s+2s, or use `seckillctl run`")
	}
	if err := source.Err(); err != nil {
		return plan, err
	}
	if _, err := stack.RedisProgram(); plan.Target == nil && stack.NeedsRealRedis(plan.Scenario) {
		return plan, cannotRun(err)
	}
	return plan, nil
}

func applyFaults(specs []string, scenario *scenarios.Scenario, source *input.Source) {
	if specs == nil {
		return
	}
	source.SetByFlag("faults", "--fault")
	scenario.Faults = nil
	for _, spec := range specs {
		fault, err := chaos.ParseFault(spec)
		if err != nil {
			source.Problemf("faults", "%v", err)
		}
		scenario.Faults = append(scenario.Faults, fault)
	}
}

func stockKey(scenario scenarios.Scenario) string {
	for _, strategy := range server.Strategies() {
		if strategy.Name == scenario.Stack.Strategy {
			return strategy.StockKey
		}
	}
	return ""
}

func validateForTarget(cmd *cobra.Command, plan rehearsal.Plan, source *input.Source) {
	for _, o := range overrides {
		if strings.HasPrefix(o.key, "stack.") && cmd.Flags().Changed(o.flag) {
			source.Problemf(o.key, "this sets up the bundled stack, which --target does not start; drop one of the two")
		}
	}
	if len(plan.Scenario.Faults) > 0 {
		source.Problemf("faults", "faults strike the bundled stack only")
	}
	if plan.Scenario.Crowd.Quantity.Max > 1 && !plan.Target.UsesQuantity() {
		source.Problemf("crowd.quantity", "no request in %s uses {{quantity}}, so the service would never hear of it", plan.Target.Path)
	}
}
