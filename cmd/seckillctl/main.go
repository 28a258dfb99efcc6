// Seckillctl rehearses a flash sale: it sends a crowd at a sale service, and checks the books buyer by buyer.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"seckillctl/chaos/stack"
)

// version is set by the Makefile.
var version string

func main() {
	endings := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // to listen for it would undo nohup
		endings = append(endings, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), endings...)
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the program at once; the janitor stops the nodes
	code, message := exitFor(newRoot().ExecuteContext(ctx))
	if message != "" {
		fmt.Fprintln(os.Stderr, "seckillctl:", message)
	}
	os.Exit(code)
}

func newRoot() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "seckillctl",
		Short: "Rehearse a flash sale, and check the books buyer by buyer",
		Long: `Rehearse a flash sale, and check the books buyer by buyer.

Start with "seckillctl run". Results go to stdout, progress to stderr.

Exit codes:
  0  pass
  1  fail: an invariant was violated or a threshold missed
  2  bad flag or file; nothing was started
  3  inconclusive: the run proves too little
  4  the stack or target could not be started or reached, or the run not stored`,
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(explainFlagError)
	root.AddCommand(newRunCommand(), newChaosCommand(), newReportCommand(), newCompareCommand(), newCapacityCommand(),
		newAuditCommand(), newDoctorCommand(), newServeCommand(), newListCommand(), newInitCommand(), &cobra.Command{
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
