package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"seckillctl/internal/evidence/runfolder"
	"seckillctl/internal/platform/input"
	"seckillctl/internal/rehearsal/plan"
	"seckillctl/internal/rehearsal/shards"
)

// mergeFlags are those of report --merge.
type mergeFlags struct {
	service            plan.Target
	merge, trustClocks bool
	out                string
}

func (f *mergeFlags) add(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.merge, "merge", false,
		"join the folders of a run's shards, read the stock and the orders, and give the verdict")
	addTarget(cmd, &f.service)
	cmd.Flag("target").Usage = "with --merge: the target `file` (default the one that the shards used)"
	cmd.Flags().StringVar(&f.out, "out", "", "with --merge: the `folder` of the merged run (default runs/TIME-SCENARIO)")
	cmd.Flags().BoolVar(&f.trustClocks, "trust-clocks", false,
		"with --merge: assume that the shards' clocks agree, where that cannot be measured")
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
			return input.Errorf("--"+flag, "this is for joining shards; add --merge, or remove this flag")
		}
	}
	return nil
}

func (f *mergeFlags) run(cmd *cobra.Command, dirs []string, view *reportFlags) error {
	set, err := shards.Open(dirs)
	if err != nil {
		return input.Bad(err)
	}
	if err := f.checkOutputs(cmd, set, view); err != nil {
		return err
	}
	merge, err := set.PlanMerge(f.service, f.trustClocks, cmd.ErrOrStderr())
	if err != nil {
		return err
	}
	folder, err := createFolder(cmd, f.out, set.Scenario.Name)
	if err != nil {
		return err
	}
	report, err := merge.Run(cmd.Context(), folder)
	if err != nil {
		return err
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "\nThe merged run is in %s\n\n", folder.Dir)
	if err := view.validate(cmd, folder.Dir); err != nil { // only now are its files there to be named
		return err
	}
	return view.show(cmd, report)
}

func (f *mergeFlags) checkOutputs(cmd *cobra.Command, set *shards.Set, view *reportFlags) error {
	if out := cmp.Or(f.out, runfolder.DefaultParent); set.Encloses(out) {
		return input.Errorf("--out", "%s is in a shard's folder, which is never changed; name another", out)
	}
	if view.output != "" && set.Encloses(view.output) {
		return input.Errorf("--output", "%s is in a shard's folder, which is never changed; name another file",
			view.output)
	}
	return view.validate(cmd, f.out)
}
