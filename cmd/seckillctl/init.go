package main

import (
	"fmt"
	"path/filepath"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"seckillctl/internal/rehearsal/draft"
	"seckillctl/internal/rehearsal/starter"
)

const describeService = `Describe your service in %s: url, sale, buy and audit.
     Also add a setup command that resets the sale, because every run needs the full stock and no orders.`

const finishDraft = `Check the guesses and do what is listed above. The same notes are at the top of %s.`

const nextSteps = `
Next:
  1. %[1]s
  2. seckillctl doctor --target %[2]s --setup
     This runs setup and checks the file against the service. It sends no load. Add --try to make one purchase.
  3. seckillctl run %[3]s --target %[2]s
`

func newInitCommand() *cobra.Command {
	var from []string
	command := &cobra.Command{
		Use:   "init [DIR]",
		Short: "Write a commented scenario and target file to edit",
		Long: `Write scenario.yaml and target.yaml into DIR, by default the current folder, with the JSON Schemas
that let editors complete them. If any of the four files exists, nothing is written.

With --from, target.yaml is drafted from files that you have. Nothing in them is run, and their secrets are not copied.`,
		Example:           "  seckillctl init rehearsal\n  seckillctl init rehearsal --from purchase.har --from compose.yaml",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			dir, out := filepath.Clean(append(args, ".")[0]), cmd.OutOrStdout()
			drafted, first := &draft.Result{}, describeService
			if from != nil {
				if drafted, err = draft.From(from, dir); err != nil {
					return err
				}
				first = finishDraft
			}
			paths, err := starter.WriteDraft(dir, drafted.Target)
			if err != nil {
				return err
			}
			fmt.Fprintf(out, "Wrote %s\n", strings.Join(paths, "\n      "))
			for _, section := range drafted.Sections() {
				fmt.Fprintf(out, "\n%s:\n  - %s\n", section.Title, strings.Join(section.Notes, "\n  - "))
			}
			quoted := func(name string) string { return shellescape.Quote(filepath.Join(dir, name)) }
			target := quoted(starter.Target)
			fmt.Fprintf(out, nextSteps, fmt.Sprintf(first, target), target, quoted(starter.Scenario))
			return nil
		},
	}
	command.Flags().StringArrayVar(&from, "from", nil,
		"draft the target from a `FILE`: HAR, curl commands, a JMeter plan or a Compose file; may be repeated")
	return command
}
