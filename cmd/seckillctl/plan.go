package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"seckillctl/chaos/stack"
	"seckillctl/internal/input"
	"seckillctl/internal/rehearsal"
	"seckillctl/internal/target"
	"seckillctl/scenarios"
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
	if applyOverrides(cmd.Flags(), &plan.Scenario, source); source.Err() != nil {
		return plan, source.Err()
	}
	plan.ExactCrowd = cmd.Flags().Changed("users") || source.Has("crowd.users") && !slices.Contains(scenarios.Names(), name)

	plan.Scenario.Validate(source)
	if plan.Target == nil {
		stack.Validate(plan.Scenario, strategyNames(), source)
	} else {
		validateForTarget(cmd, plan, source)
	}
	if len(plan.Scenario.Faults) > 0 {
		source.Problemf("faults", "faults cannot be injected; remove them")
	}
	return plan, source.Err()
}

func validateForTarget(cmd *cobra.Command, plan rehearsal.Plan, source *input.Source) {
	for _, o := range overrides {
		if strings.HasPrefix(o.key, "stack.") && cmd.Flags().Changed(o.flag) {
			source.Problemf(o.key, "this sets up the bundled stack, which --target does not start; drop one of the two")
		}
	}
	if plan.Scenario.Crowd.Quantity.Max > 1 && !plan.Target.UsesQuantity() {
		source.Problemf("crowd.quantity", "no request in %s uses {{quantity}}, so the service would never hear of it", plan.Target.Path)
	}
}
