package main

import (
	"github.com/spf13/cobra"

	"seckillctl/chaos"
)

func newChaosCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "chaos [SCENARIO|FILE]",
		Short: "Send the load, break parts mid-sale, then check the books",
		Long: `Like run, but with faults: parts are killed, paused or cut off while buyers are winning, and healed
before the audit. The default scenario is redis-failover. "seckillctl list faults" shows the kinds.`,
		Example: `  seckillctl chaos
  seckillctl chaos --strategy lua-mq --redis cluster
  seckillctl chaos --fault queue-kill@2s+3s --fault worker-kill@3s
  seckillctl chaos storm --seed 7`,
	}
	asRehearsal(cmd, "redis-failover").addFault(cmd)
	return cmd
}

func (f *rehearsalFlags) addFault(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.faults, "fault", nil, "a fault as `KIND@AT[+FOR]`, in place of the scenario's; may be repeated")
	completeWith(cmd, "fault", chaos.Names())
}
