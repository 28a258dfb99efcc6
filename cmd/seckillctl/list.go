package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"seckillctl/chaos"
	"seckillctl/internal/platform/input"
	"seckillctl/scenarios"
	"seckillctl/server"
)

var listings = []struct {
	name  string
	write func(io.Writer) error
}{
	{"scenarios", listScenarios},
	{"strategies", listStrategies},
	{"faults", listFaults},
}

func newListCommand() *cobra.Command {
	cmd := &cobra.Command{
		Short: "List the built-in scenarios, strategies and faults",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 && !slices.Contains(cmd.ValidArgs, args[0]) {
				return input.Bad(errors.New(input.Unknown("list", args[0], cmd.ValidArgs)))
			}
			table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
			gap := ""
			for _, listing := range listings {
				if len(args) > 0 && args[0] != listing.name {
					continue
				}
				fmt.Fprintf(table, "%s%s\n", gap, strings.ToUpper(listing.name))
				if err := listing.write(table); err != nil {
					return err
				}
				gap = "\n"
			}
			return table.Flush()
		},
	}
	for _, listing := range listings {
		cmd.ValidArgs = append(cmd.ValidArgs, listing.name)
	}
	cmd.Use = "list [" + strings.Join(cmd.ValidArgs, "|") + "]"
	return cmd
}

func listScenarios(w io.Writer) error {
	for _, name := range scenarios.Names() {
		scenario, _, err := scenarios.Load(name)
		if err != nil {
			return err
		}
		fmt.Fprintf(w, "  %s\t%s\n", name, scenario.About)
	}
	return nil
}

func listFaults(w io.Writer) error {
	for _, kind := range chaos.Kinds {
		fmt.Fprintf(w, "  %s\t%s\n", kind.Name, kind.About)
	}
	_, err := fmt.Fprintf(w, "  %s\trandom faults, chosen by --seed, are injected one at a time\n", chaos.Storm)
	return err
}

func listStrategies(w io.Writer) error {
	for _, strategy := range server.Strategies() {
		fmt.Fprintf(w, "  %s\t%s\n", strategy.Name, strategy.Design)
		for _, trial := range strategy.Trials {
			result := "no violation"
			switch {
			case trial.Inconclusive:
				result = "sells nothing"
			case trial.Breaks != nil:
				result = "violates " + strings.Join(trial.Breaks, ", ")
			case trial.Misses != "":
				result = "misses the threshold " + trial.Misses
			}
			fmt.Fprintf(w, "\t  %s in %q\n", result, trial.Command)
		}
	}
	return nil
}
