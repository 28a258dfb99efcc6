package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"seckillctl/chaos"
	"seckillctl/chaos/stack"
	"seckillctl/internal/load"
	"seckillctl/internal/platform/input"
	"seckillctl/internal/rehearsal"
	"seckillctl/internal/service/target"
	"seckillctl/scenarios"
)

// makePlan reads and checks all of a rehearsal's input, before anything starts. changes come after the flags.
func makePlan(cmd *cobra.Command, name string, flags rehearsalFlags, changes ...func(*rehearsal.Plan, *input.Source)) (rehearsal.Plan, error) {
	plan, source, err := readPlan(cmd, name, flags)
	if err != nil {
		return plan, err
	}
	if plan.Target != nil && cmd.Flags().Changed("set") {
		return plan, input.Errorf("--set", "this sets up the bundled server, which --target does not start; drop one of the two")
	}
	for _, change := range changes {
		change(&plan, source)
	}
	if checkPlan(cmd, &plan, source); source.Err() != nil {
		return plan, source.Err()
	}
	if plan.Target != nil && !plan.Target.UsersAwaitSetup() {
		return plan, plan.Target.ReadUsers(plan.Scenario.Crowd.Users, plan.ExactCrowd)
	}
	if plan.Target == nil {
		return plan, cannotRun(stack.Installed(plan.Scenario))
	}
	return plan, nil
}

// readPlan reads the files, and lays the flags over them.
func readPlan(cmd *cobra.Command, name string, flags rehearsalFlags) (plan rehearsal.Plan, source *input.Source, err error) {
	if plan.Scenario, source, err = scenarios.Load(name); err != nil {
		if source != nil && source.HasStray("url") && source.HasStray("buy") {
			err = input.Errorf(name, "this is a target file; name it with --target")
		}
		return plan, source, err
	}
	if flags.target != "" {
		if plan.Target, err = target.Load(flags.target, flags.allowedHosts); err != nil {
			return plan, source, err
		}
		if plan.Scenario.Sale = plan.Target.Sale; slices.Contains(scenarios.Names(), name) {
			plan.Scenario.About = "" // it speaks of the bundled sale
		}
		chosen := flags.faults != nil || cmd.Flags().NArg() > 0 && len(plan.Scenario.Faults) > 0
		if cmd.Name() == "chaos" && !chosen {
			return plan, source, input.Errorf(flags.target, "no fault is chosen; %s", offerFaults(plan.Target))
		}
	}
	applyOverrides(cmd.Flags(), &plan.Scenario, source)
	if applyFaults(flags.faults, &plan.Scenario, source); source.Err() != nil {
		return plan, source, source.Err()
	}
	if flags.faults != nil && cmd.Name() == "chaos" && cmd.Flags().NArg() == 0 {
		plan.Scenario.Name = nameAfter(plan.Scenario.Faults) // the default scenario is named after a fault that is gone
	}
	if !flags.warned && !slices.Contains(scenarios.Names(), name) {
		warnOfDefaults(cmd, name, plan.Scenario, source)
	}
	plan.ExactCrowd = cmd.Flags().Changed("users") || source.Has("crowd.users") && !slices.Contains(scenarios.Names(), name)
	return plan, source, nil
}

// nameAfter names a run after the kinds of its faults.
func nameAfter(faults []scenarios.Fault) string {
	const mostNamed = 3
	var kinds []string
	for _, fault := range faults {
		if !slices.Contains(kinds, fault.Kind) {
			kinds = append(kinds, fault.Kind)
		}
	}
	if len(kinds) > mostNamed {
		return fmt.Sprint(len(faults), "-faults")
	}
	return strings.Join(kinds, "+")
}

// warnOfDefaults speaks before the load, since the default rate can overwhelm a service that is not ready for it.
func warnOfDefaults(cmd *cobra.Command, file string, scenario scenarios.Scenario, source *input.Source) {
	rate := ""
	if !source.Has("load") && !cmd.Flags().Changed("qps") && cmd.Name() != "capacity" {
		rate = fmt.Sprintf(" The run will send %s requests a second for %s; set load or --qps to send fewer.",
			humanize.Comma(int64(scenario.Load[0].QPS)), scenario.Length())
	}
	if source.Empty() {
		fmt.Fprintf(cmd.ErrOrStderr(), "Warning: %s sets nothing, so every default applies.%s\n", file, rate)
	} else if rate != "" {
		fmt.Fprintf(cmd.ErrOrStderr(), "Warning: %s sets no load, so the default applies.%s\n", file, rate)
	}
}

// checkPlan completes the plan, and records in source what is wrong with it.
func checkPlan(cmd *cobra.Command, plan *rehearsal.Plan, source *input.Source) {
	if plan.Scenario.Validate(source); source.Err() == nil {
		if users := load.FitToStock(&plan.Scenario, source); !cmd.Flags().Changed("users") {
			plan.Scenario.Crowd.Users = max(plan.Scenario.Crowd.Users, users)
		}
	}
	chaos.ValidateTimes(plan.Scenario, source)
	if plan.Target == nil {
		validateBundled(plan.Scenario, source)
		chaos.Validate(plan.Scenario, source)
		plan.StockKey = strategyOf(plan.Scenario).StockKey
	} else {
		validateForTarget(cmd, *plan, source)
	}
	if cmd.Name() == "chaos" && len(plan.Scenario.Faults) == 0 {
		source.Problemf("", "this scenario has no faults; add one, as with --fault queue-kill@3s+2s, or use `seckillctl run`")
	}
}

func applyFaults(specs []string, scenario *scenarios.Scenario, source *input.Source) {
	if specs == nil {
		return
	}
	source.SetByFlag("faults", "--fault")
	scenario.Faults, scenario.About = nil, ""
	for _, spec := range specs {
		fault, err := chaos.ParseFault(spec)
		if err != nil {
			source.Problemf("faults", "%v", err)
		}
		scenario.Faults = append(scenario.Faults, fault)
	}
}

func validateForTarget(cmd *cobra.Command, plan rehearsal.Plan, source *input.Source) {
	for _, o := range overrides {
		if strings.HasPrefix(o.key, "stack.") && cmd.Flags().Changed(o.flag) {
			source.Problemf(o.key, "this sets up the bundled stack, which --target does not start; drop one of the two")
		}
	}
	defined := slices.Sorted(maps.Keys(plan.Target.Faults))
	for i, fault := range plan.Scenario.Faults {
		if key := input.Item("faults", i); !slices.Contains(defined, fault.Kind) {
			source.Problemf(key, "%s has no fault %q; %s", plan.Target.Path, fault.Kind, offerFaults(plan.Target))
		} else if fault.Lag != nil {
			source.Problemf(key+".lag", "your own fault commands take no lag; remove it")
		}
	}
	if plan.Scenario.Crowd.Pays > 0 && plan.Target.Pay == nil {
		source.Problemf("crowd.pays", "%s has no pay step; add one, or remove pays", plan.Target.Path)
	}
	if plan.Scenario.Crowd.PaysLate > 0 && plan.Target.Pay == nil {
		source.Problemf("crowd.pays_late", "%s has no pay step; add one, or remove pays_late", plan.Target.Path)
	}
	plan.Scenario.Crowd.ValidateViews(source, plan.Target.Path, slices.Sorted(maps.Keys(plan.Target.Views)))
	if plan.Scenario.Crowd.Cancels > 0 && plan.Target.Cancel == nil {
		source.Problemf("crowd.cancels", "%s has no cancel step; add one, or remove cancels", plan.Target.Path)
	}
	if plan.Scenario.Crowd.Quantity.Max > 1 && !plan.Target.UsesQuantity() {
		source.Problemf("crowd.quantity", "no request in %s uses {{quantity}}, so the service would never hear of it", plan.Target.Path)
	}
}

func offerFaults(t *target.Target) string {
	defined := slices.Sorted(maps.Keys(t.Faults))
	if len(defined) == 0 {
		return "it defines none, so add one, as in faults: {queue-kill: {inject: COMMAND, heal: COMMAND}}"
	}
	return fmt.Sprintf("it defines %s, so choose one, as with --fault %s@3s+2s", strings.Join(defined, ", "), defined[0])
}
