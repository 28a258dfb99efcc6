package main

import (
	"cmp"
	"fmt"
	"os"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"seckillctl/internal/evidence/runfolder"
	"seckillctl/internal/platform/input"
	"seckillctl/internal/platform/progress"
	"seckillctl/internal/rehearsal"
	"seckillctl/internal/rehearsal/shards"
	"seckillctl/internal/service/target"
)

// mergeFlags are those of report --merge.
type mergeFlags struct {
	targetFlags
	merge, trustClocks bool
	out                string
}

func (f *mergeFlags) add(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.merge, "merge", false, "join the folders of a run's shards, audit the live stores and give the verdict")
	f.targetFlags.add(cmd)
	cmd.Flag("target").Usage = "with --merge: the target `file` (default the one that the shards had)"
	cmd.Flags().StringVar(&f.out, "out", "", "with --merge: the `folder` of the merged run (default runs/TIME-SCENARIO)")
	cmd.Flags().BoolVar(&f.trustClocks, "trust-clocks", false, "with --merge: take it that the shards' clocks agree, where that cannot be measured")
	for _, other := range []string{"user", "recheck", "baseline", "tolerance"} {
		cmd.MarkFlagsMutuallyExclusive("merge", other)
	}
}

func (f *mergeFlags) checkArgs(cmd *cobra.Command, dirs []string) error {
	switch {
	case f.merge && len(dirs) == 0:
		return input.Errorf("--merge", "name the folder of each shard, as in --merge shard-0 shard-1 shard-2")
	case f.merge:
		return nil
	case len(dirs) > 1:
		return input.Errorf(dirs[1], "report shows one run; name one folder or, to join shards, add --merge")
	}
	for _, flag := range []string{"target", "allow-host", "out", "trust-clocks"} {
		if cmd.Flags().Changed(flag) {
			return input.Errorf("--"+flag, "this is for joining shards; add --merge, or drop it")
		}
	}
	return nil
}

func (f *mergeFlags) run(cmd *cobra.Command, dirs []string, view *reportFlags) error {
	set, err := shards.Open(dirs)
	if err != nil {
		return err
	}
	if err := f.checkOutputs(cmd, set, view); err != nil {
		return err
	}
	plan := rehearsal.Plan{Scenario: set.Scenario}
	if plan.Target, err = f.loadTarget(set); err != nil {
		return err
	}
	defer plan.Target.Close()
	warnAboutProbes(cmd, plan.Target)
	if err := cmp.Or(set.RequireProbes(plan.Target), rehearsal.ReadShardedUsers(plan.Target, set)); err != nil {
		return err
	}
	if plan.Folder, err = createFolder(cmd, f.out, set.Scenario.Name); err != nil {
		return err
	}
	plan.Repeat, plan.Display = f.repeatCommand(plan, set.Count()), progress.New(cmd.ErrOrStderr())
	report, err := rehearsal.Merge(cmd.Context(), plan, set, f.trustClocks)
	if plan.Display.Close(); err != nil {
		return cannotRun(err)
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "\nThe merged run is in %s\n\n", plan.Folder.Dir)
	if err := view.validate(cmd, plan.Folder.Dir); err != nil { // only now are its files there to be named
		return err
	}
	return view.show(cmd, report)
}

func (f *mergeFlags) checkOutputs(cmd *cobra.Command, set *shards.Set, view *reportFlags) error {
	if out := cmp.Or(f.out, runfolder.DefaultParent); set.Encloses(out) {
		return input.Errorf("--out", "%s is in a shard's folder, which is never changed; name another", out)
	}
	if view.output != "" && set.Encloses(view.output) {
		return input.Errorf("--output", "%s is in a shard's folder, which is never changed; name another file", view.output)
	}
	return view.validate(cmd, f.out)
}

func (f *mergeFlags) loadTarget(set *shards.Set) (*target.Target, error) {
	if f.target == "" {
		if _, err := os.Stat(set.Run.Target); err != nil {
			return nil, input.Errorf("--merge", "the shards had the target file %s, which is not here; name it with --target", set.Run.Target)
		}
		f.target = set.Run.Target
	}
	return target.Load(f.target, f.allowedHosts)
}

func (f *mergeFlags) repeatCommand(plan rehearsal.Plan, shards int) string {
	words := append([]string{"seckillctl", "run", plan.Folder.Path(runfolder.Scenario)}, f.words()...)
	if len(plan.Scenario.Faults) > 0 {
		words[1] = "chaos"
	}
	if stock := plan.Scenario.Sale.Stock; stock != plan.Target.Sale.Stock {
		words = append(words, "--stock", fmt.Sprint(stock))
	}
	return shellescape.QuoteCommand(append(words, "--shard", fmt.Sprint("I/", shards), "--start-at", "TIME"))
}
