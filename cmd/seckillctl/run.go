package main

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"seckillctl/internal/evidence/runfolder"
	"seckillctl/internal/platform/input"
	"seckillctl/internal/rehearsal/plan"
	"seckillctl/internal/rehearsal/shards"
	"seckillctl/reports"
)

// runFlags are those of run and chaos.
type runFlags struct {
	options             plan.Options
	out, shard, startAt string
	lead                time.Duration
}

func newRunCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [SCENARIO|FILE]",
		Short: "Send the load, then check the stock and the orders",
		Long: `Start the reference server, send a scenario's buyers to it, read its stock and orders, and
give a verdict. With --target, test your own service instead.
The default scenario is flash-sale. Flags override the scenario.`,
		Example: `  seckillctl run
  seckillctl run last-ten --strategy redis-get-decr
  seckillctl run my-sale.yaml --qps 2000 --duration 30s --servers 2
  seckillctl run --target shop.yaml --qps 500 --users 5000
  seckillctl run --target shop.yaml --shard 0/3 --start-at 2030-01-01T12:00:00Z --out shard-0`,
	}
	f := &runFlags{options: plan.Options{Scenario: "flash-sale"}}
	f.add(cmd)
	return cmd
}

func newChaosCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "chaos [SCENARIO|FILE]",
		Short: "Send the load, inject faults during the sale, then check the stock and the orders",
		Long: `This is the run command with faults. Parts of the service are killed, paused or cut off during the
sale, and each fault is healed before the stock and the orders are checked.
The default scenario is redis-failover. "seckillctl list faults" shows the kinds of fault.
With --target and no fault, this command lists the faults that work on your service's parts.`,
		Example: `  seckillctl chaos
  seckillctl chaos --strategy lua-mq --redis cluster
  seckillctl chaos --fault queue-kill@2s+3s --fault worker-kill@3s
  seckillctl chaos storm --seed 7
  seckillctl chaos --target shop.yaml --fault redis-master-kill@3s --fault kill:writer@5s+1s`,
	}
	f := &runFlags{options: plan.Options{Scenario: "redis-failover", NeedsFaults: true}}
	f.add(cmd)
	addFault(cmd, &f.options.Faults)
	return cmd
}

func (f *runFlags) add(cmd *cobra.Command) {
	addOverrides(cmd, &f.options.Overrides)
	addTarget(cmd, &f.options.Target)
	flags := cmd.Flags()
	flags.StringVar(&f.startAt, "start-at", "", "start the load at this `time` (RFC 3339, such as 2030-01-01T12:00:00Z)")
	flags.StringVar(&f.shard, "shard", "",
		"send only part `I/N` of the load, where I starts at 0; \"report --merge\" then gives the verdict")
	flags.DurationVar(&f.lead, "lead", shards.DefaultLead,
		"with --shard: how long before the start the target's setup must finish, as a `duration`")
	flags.StringVar(&f.out, "out", "", "`folder` to store the run in (default runs/TIME-SCENARIO)")
	runWithScenario(cmd, &f.options, f.run)
}

func (f *runFlags) run(cmd *cobra.Command) error {
	if err := f.checkShardFlags(cmd); err != nil {
		return err
	}
	p, err := plan.Make(f.options)
	if err != nil {
		return err
	}
	plan.WarnOfProbes(cmd.ErrOrStderr(), p.File)
	rehearse, err := f.choose(cmd, p)
	if err != nil {
		return err
	}
	folder, err := createFolder(cmd, f.out, p.Scenario.Name)
	if err != nil {
		return err
	}
	report, err := rehearse(cmd.Context(), folder)
	if err != nil {
		return err
	}

	fmt.Fprintln(cmd.ErrOrStderr())
	if err := report.Render(cmd.OutOrStdout(), "text"); err != nil {
		return err
	}
	if report.ShardDone() { // a batch job must see it succeed, since only the merge has a verdict
		fmt.Fprintf(cmd.ErrOrStderr(), "\nThe merge needs this shard's folder: %s\n", folder.Dir)
		return nil
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "\nFull report: %s\n", folder.Path(runfolder.HTML))
	return exitWith(report.Verdict)
}

// checkShardFlags comes before any file is read, so that a missing flag is the first thing said.
func (f *runFlags) checkShardFlags(cmd *cobra.Command) error {
	switch sharded := cmd.Flags().Changed("shard"); {
	case !sharded && cmd.Flags().Changed("lead"):
		return input.Errorf("--lead", "this is for shards; add --shard, or remove --lead")
	case sharded && f.options.Target.Path == "":
		return input.Errorf("--shard", "shards send load to one running service; "+
			"add --target FILE (`seckillctl serve` writes one for the reference server)")
	case sharded && !cmd.Flags().Changed("start-at"):
		return input.Errorf("--shard", "shards need a common start; give them all the same, as in --start-at %s",
			plan.ExampleStart())
	}
	return nil
}

type rehearseFunc func(context.Context, runfolder.Folder) (*reports.Report, error)

// choose returns the rehearsal of the whole load, or of one shard.
func (f *runFlags) choose(cmd *cobra.Command, p plan.Plan) (rehearseFunc, error) {
	if cmd.Flags().Changed("start-at") {
		if err := p.SetStart(f.startAt); err != nil {
			return nil, err
		}
	}
	if cmd.Flags().Changed("shard") {
		shard, err := shards.Plan(p, f.shard, f.lead)
		return shard.Run, err
	}
	return p.Run, nil
}
