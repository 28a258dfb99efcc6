package main

import (
	"fmt"
	"path/filepath"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"seckillctl/internal/rehearsal/starter"
)

const nextSteps = `Wrote %[1]s

Next:
  1. Describe your service in %[2]s: url, sale, buy and audit.
     Also add a setup command that resets the sale, because every run needs the full stock and no orders.
  2. seckillctl doctor --target %[2]s --setup
     This runs setup and checks the file against the service. It sends no load. Add --try to make one purchase.
  3. seckillctl run %[3]s --target %[2]s
`

func newInitCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init [DIR]",
		Short: "Write a commented scenario and target file to edit",
		Long: `Write scenario.yaml and target.yaml into DIR, by default the current folder, with the JSON Schemas
that let editors complete them. If any of the four files exists, nothing is written.`,
		Example:           "  seckillctl init rehearsal",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
		RunE: func(cmd *cobra.Command, args []string) error {
			dir := filepath.Clean(append(args, ".")[0])
			paths, err := starter.Write(dir)
			if err != nil {
				return err
			}
			quoted := func(name string) string { return shellescape.Quote(filepath.Join(dir, name)) }
			fmt.Fprintf(cmd.OutOrStdout(), nextSteps, strings.Join(paths, "\n      "), quoted(starter.Target),
				quoted(starter.Scenario))
			return nil
		},
	}
}
