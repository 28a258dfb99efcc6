package main

import (
	"errors"

	"github.com/spf13/cobra"

	"seckillctl/internal/platform/input"
	"seckillctl/internal/rehearsal/doctor"
	"seckillctl/internal/rehearsal/plan"
)

func newDoctorCommand() *cobra.Command {
	var service plan.Target
	var options doctor.Options
	cmd := &cobra.Command{
		Use:   "doctor [--target FILE]",
		Short: "Check a target before a sale, without load",
		Long: `Check that a service is ready for a sale, without sending load. This checks the service, its buyers, the
probes, the stock, the unique keys and Redis.
Each finding is ok, warn, fail or not readable, and says what to do.
Without --target, only this machine is checked.

The exit code is 0 if no check fails, 1 if one fails, 2 for a bad file, and 4 if the service is unreachable.`,
		Example: `  seckillctl doctor --target shop.yaml
  seckillctl doctor --target shop.yaml --setup --try`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("target") {
				var err error
				if options.File, err = service.Load(); err != nil {
					return err
				}
			} else if options.Try || options.SetUp || service.AllowedHosts != nil {
				return input.Bad(errors.New("--try, --setup and --allow-host are about your own service; " +
					"add --target FILE"))
			}
			switch result := doctor.Examine(cmd.Context(), cmd.OutOrStdout(), options); {
			case cmd.Context().Err() != nil:
				return exitError{exitInconclusive, "interrupted, so the findings are incomplete"}
			case result.BadUsers:
				return exitError{code: exitBadInput}
			case result.Unreachable:
				return exitError{code: exitCannotRun}
			case result.Count(doctor.Fail) > 0:
				return exitError{code: exitFail}
			}
			return nil
		},
	}
	addTarget(cmd, &service)
	cmd.Flags().BoolVar(&options.Try, "try", false,
		"make one purchase, and show each request, reply and matching rule; this uses up a unit")
	cmd.Flags().BoolVar(&options.SetUp, "setup", false,
		"run the target file's setup command before the checks, and its teardown command after them")
	return cmd
}
