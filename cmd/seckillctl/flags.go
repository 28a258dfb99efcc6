package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"seckillctl/chaos"
	"seckillctl/internal/rehearsal/plan"
	"seckillctl/scenarios"
)

// addOverrides gives cmd the named flags of plan.Flags, or all of them, except any that it has declared in its own way.
func addOverrides(cmd *cobra.Command, into *plan.Overrides, only ...string) {
	flags := cmd.Flags()
	flags.SortFlags, into.Flags = false, map[string]string{}
	for _, flag := range plan.Flags {
		if (only == nil || slices.Contains(only, flag.Name)) && flags.Lookup(flag.Name) == nil {
			flags.Func(flag.Name, flag.Usage, func(text string) error {
				into.Flags[flag.Name] = text
				return nil
			})
			completeWith(cmd, flag.Name, flag.Choices)
		}
	}
	flags.StringArrayVar(&into.Settings, "set", nil,
		"a setting of the reference server as `KEY=VALUE`, such as guards.enabled=false; may be repeated")
}

func addTarget(cmd *cobra.Command, into *plan.Target) {
	cmd.Flags().StringVar(&into.Path, "target", "", "`file` that describes your own service")
	cmd.Flags().StringSliceVar(&into.AllowedHosts, "allow-host", nil,
		"allow requests to this `host`; without it, only loopback is allowed")
}

func addFault(cmd *cobra.Command, into *[]string) {
	cmd.Flags().StringArrayVar(into, "fault", nil,
		"inject the fault `KIND[:PART]@AT[+FOR]` instead of the scenario's faults; may be repeated")
	completeWith(cmd, "fault", chaos.Names())
}

// runWithScenario lets cmd take a scenario as its argument, and calls run once the options are complete.
func runWithScenario(cmd *cobra.Command, options *plan.Options, run func(*cobra.Command) error) {
	cmd.Args = cobra.MaximumNArgs(1)
	cmd.ValidArgsFunction = cobra.FixedCompletions(scenarios.Names(), cobra.ShellCompDirectiveDefault)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) > 0 {
			options.Scenario, options.ScenarioNamed = args[0], true
		}
		options.Version, options.Progress = buildVersion(), cmd.ErrOrStderr()
		return run(cmd)
	}
}

// given returns the value of a flag, or nil if the user did not give it.
func given[T any](cmd *cobra.Command, flag string, value T) *T {
	if !cmd.Flags().Changed(flag) {
		return nil
	}
	return &value
}

func completeWith(cmd *cobra.Command, flag string, values []string) {
	complete := cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)
	if err := cmd.RegisterFlagCompletionFunc(flag, complete); err != nil {
		panic(fmt.Sprintf("--%s is not declared: %v", flag, err))
	}
}

// hideSwitchValues removes the "[=true|false]" that pflag prints after a switch, which looks like a required value.
func hideSwitchValues(root *cobra.Command) {
	const values = "[=true|false]"
	usage := root.UsageFunc()
	root.SetUsageFunc(func(cmd *cobra.Command) error {
		var text strings.Builder
		out := cmd.OutOrStderr()
		cmd.SetOut(&text)
		err := usage(cmd)
		cmd.SetOut(out)
		// Spaces keep the columns aligned.
		fmt.Fprint(out, strings.ReplaceAll(text.String(), values, strings.Repeat(" ", len(values))))
		return err
	})
}
