package main

import (
	"errors"
	"time"

	"github.com/spf13/cobra"

	"seckillctl/internal/rehearsal"
	"seckillctl/internal/rehearsal/doctor"
	"seckillctl/internal/service/target"
	"seckillctl/scenarios"
)

func newDoctorCommand() *cobra.Command {
	var flags targetFlags
	options := doctor.Options{Scenario: scenarios.Default()}
	cmd := &cobra.Command{
		Use:   "doctor [--target FILE]",
		Short: "Check a target before a sale, without load",
		Long: `Check what can be read before a sale: the service, its buyers, the probes, the stock, the unique keys
and Redis. Each finding is ok, warn, fail or not readable, and says what to do.
Without --target, only this machine is checked.

It exits with 0 if nothing fails, 1 if something does, 2 for a bad file, and 4 if the service is unreachable.`,
		Example: `  seckillctl doctor --target shop.yaml
  seckillctl doctor --target shop.yaml --setup --try`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("target") {
				t, err := target.Load(flags.target, flags.allowedHosts)
				if err != nil {
					return err
				}
				defer t.Close()
				options.Target, options.Scenario.Sale, options.RunID = t, t.Sale, "doctor-"+time.Now().Format("20060102-150405.000")
				t.CommandEnv = rehearsal.CommandEnv(options.Scenario, options.RunID, time.Now())
			} else if options.Try || options.SetUp || flags.allowedHosts != nil {
				return errors.New("--try, --setup and --allow-host are about your own service; add --target FILE")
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
	flags.add(cmd)
	cmd.Flags().BoolVar(&options.Try, "try", false, "make one purchase, and show each request, reply and matching rule; uses up a unit")
	cmd.Flags().BoolVar(&options.SetUp, "setup", false, "run the file's setup first, and its teardown last")
	return cmd
}
