package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"seckillctl/internal/evidence/runfolder"
	"seckillctl/internal/judge/finding"
	"seckillctl/internal/rehearsal/hunt"
	"seckillctl/internal/rehearsal/plan"
)

type huntFlags struct {
	files       plan.Options
	options     hunt.Options
	only        []string
	out, format string
}

func newHuntCommand() *cobra.Command {
	f := &huntFlags{}
	cmd := &cobra.Command{
		Use:   "hunt --target FILE | --strategy NAME",
		Short: "Break each call of a purchase in turn, and explain what goes wrong",
		Long: `Watch the calls that one purchase makes to Redis, SQL and the queue. Then, for each call, run a tiny sale in
which the caller is killed, the request or the reply is lost, or a rival comes in between. A payment and a
cancellation are hunted too, if the target has them.
The output folder gets report.html, junit.xml, hunt.json and a run folder for each finding.
The exit code is 1 if there is a finding, 0 if every planned trial ran and passed, and otherwise 3.`,
		Example: `  seckillctl hunt --strategy lua-mq
  seckillctl hunt --target shop.yaml --only crash,race --budget 2m
  seckillctl hunt --target shop.yaml --replay runs/latest/findings/1`,
		Args: cobra.NoArgs,
		RunE: f.run,
	}
	flags := cmd.Flags()
	addTarget(cmd, &f.files.Target)
	flags.DurationVar(&f.options.Budget, "budget", hunt.DefaultBudget,
		"stop after this `duration`; the likeliest trials come first")
	flags.StringSliceVar(&f.only, "only", nil, "`kinds` of trial to run: crash, reply-lost, request-lost, race")
	flags.StringVar(&f.options.Replay, "replay", "", "run only the trial of the finding in this `folder`")
	flags.DurationVar(&f.options.Quiet, "quiet-for", 0,
		"watch the sale for at least this `duration` after each broken call, for a service that retries or undoes late")
	flags.BoolVar(&f.options.Resends, "resends", false,
		"also send a buy twice, with the same key or link; the service must then make at most one order")
	addOverrides(cmd, &f.files.Overrides, "strategy", "settle", "timeout", "redis", "queue", "db", "runtime")
	flags.StringVar(&f.out, "out", "", "`folder` to store the hunt in (default runs/TIME-hunt)")
	addSummaryFormat(cmd, &f.format)
	return cmd
}

func (f *huntFlags) run(cmd *cobra.Command, _ []string) error {
	if err := checkSummaryFormat(f.format); err != nil {
		return err
	}
	f.files.Version, f.files.Progress = buildVersion(), cmd.ErrOrStderr()
	for _, kind := range f.only {
		f.options.Only = append(f.options.Only, finding.Kind(kind))
	}
	search, err := hunt.Plan(f.files, f.options)
	if err != nil {
		return err
	}
	folder, err := createFolder(cmd, f.out, "hunt")
	if err != nil {
		return err
	}
	found, err := search.Run(cmd.Context(), folder)
	if err != nil && len(found.Findings) == 0 {
		return err
	}
	fmt.Fprintln(cmd.ErrOrStderr())
	if err := found.Render(cmd.OutOrStdout(), f.format, folder.Dir); err != nil {
		return err
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "\nDiagram and reports: %s\n", folder.Path(runfolder.HTML))
	return exitWith(found.Verdict)
}
