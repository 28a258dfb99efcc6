// Seckillctl rehearses a flash sale: it sends a crowd of buyers to a service, and checks its stock and orders.
package main

import (
	"cmp"
	"fmt"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"seckillctl/chaos/stack"
	"seckillctl/internal/platform/progress"
)

// version is set by the Makefile.
var version string

func main() {
	ctx, always := interruptible(), make(chan struct{})
	close(always)
	// Results wait for their reader until an interrupt. Progress never does.
	stdout, stderr := progress.NewStream(os.Stdout, ctx.Done()), progress.NewStream(os.Stderr, always)
	root := newRoot()
	root.SetOut(stdout)
	root.SetErr(stderr)
	err := execute(ctx, root)
	code, message := exitFor(cmp.Or(stdout.Flush(), err))
	if message != "" {
		fmt.Fprintln(stderr, "seckillctl:", message)
	}
	_ = stderr.Flush() // there is nowhere left to say so
	os.Exit(code)
}

func newRoot() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "seckillctl",
		Short: "Rehearse a flash sale, and check its stock and orders",
		Long: `Rehearse a flash sale: send a crowd of buyers to a service, then compare what each buyer was told
with the stock and the orders that the service has stored.

Start with "seckillctl run". Results go to stdout, and progress goes to stderr.

Exit codes:
  0  pass
  1  fail: an invariant was violated, a threshold was missed, or a part of the service crashed
  2  a flag or a file is wrong, and nothing was started
  3  inconclusive: the run has too little evidence for a pass or a fail
  4  the service could not be started or reached, or the run could not be stored`,
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(explainFlagError)
	hideSwitchValues(root)
	root.AddCommand(newRunCommand(), newChaosCommand(), newHuntCommand(), newReportCommand(), newCompareCommand(),
		newCapacityCommand(), newAuditCommand(), newDoctorCommand(), newServeCommand(), newListCommand(), newInitCommand(),
		&cobra.Command{
			Use: stack.ChildCommand, Hidden: true, Args: cobra.ExactArgs(2),
			RunE: func(cmd *cobra.Command, args []string) error {
				return stack.RunChild(cmd.Context(), args[0], args[1])
			},
		})
	return root
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}
