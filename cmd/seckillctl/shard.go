package main

import (
	"time"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/platform/input"
	"seckillctl/internal/rehearsal"
	"seckillctl/internal/rehearsal/shards"
)

const (
	// furthestStart also catches most mistakes of time zone.
	furthestStart = time.Hour
	defaultLead   = 10 * time.Second
	shortestLead  = rehearsal.ShardReady + time.Second
)

// startFlags say when the load starts, and which part of it this generator sends.
type startFlags struct {
	shard, startAt string
	lead           time.Duration
}

func (f *startFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.startAt, "start-at", "", "start the load at this `time`, in RFC 3339")
	cmd.Flags().StringVar(&f.shard, "shard", "", "send part `I/N` of the load, counted from 0; report --merge gives the verdict")
	cmd.Flags().DurationVar(&f.lead, "lead", defaultLead, "with --shard: the `time` before the start by which the target's setup must be over")
}

// requireCompanions comes before any file is read, so that the fix is the first thing said.
func (f rehearsalFlags) requireCompanions(cmd *cobra.Command) error {
	switch sharded := cmd.Flags().Changed("shard"); {
	case !sharded && cmd.Flags().Changed("lead"):
		return input.Errorf("--lead", "this is for shards; add --shard, or drop it")
	case sharded && f.target == "":
		return input.Errorf("--shard", "shards load one running service; add --target FILE (`seckillctl serve` writes one for the bundled server)")
	case sharded && !cmd.Flags().Changed("start-at"):
		return input.Errorf("--shard", "shards need a common start; give them all the same, as in --start-at %s", soon())
	}
	return nil
}

func soon() string { return time.Now().Add(time.Minute).UTC().Format(time.RFC3339) }

// schedule gives the plan its start and its part.
func (f rehearsalFlags) schedule(cmd *cobra.Command, plan *rehearsal.Plan) (err error) {
	if !cmd.Flags().Changed("start-at") {
		return nil
	}
	if plan.StartAt, err = parseStart(f.start.startAt); err != nil {
		return err
	}
	if sale := plan.Scenario.Sale; plan.Target == nil && sale.Opens+sale.Closes > 0 {
		return input.Errorf("--start-at", "the bundled stack times this sale's opening and close by its own start; drop the flag, or use --target")
	}
	if !cmd.Flags().Changed("shard") {
		return nil
	}
	part, err := shards.ParsePart(f.start.shard)
	if err != nil {
		return input.Errorf("--shard", "%v", err)
	}
	if f.start.lead < shortestLead || f.start.lead >= furthestStart {
		return input.Errorf("--lead", "%s is out of range; use from %s to under %s", f.start.lead, shortestLead, furthestStart)
	}
	if people := plan.Scenario.Crowd.Users - plan.Scenario.Crowd.Bots.AllAccounts(); people < part.Count {
		return input.Errorf("--shard", "%d people are too few for %d shards; raise --users, or use fewer shards", people, part.Count)
	}
	merge := append([]string{"seckillctl", "report", "--merge", "RUN_DIR..."}, f.words()...)
	plan.Shard = &history.Shard{Part: part, StartAt: plan.StartAt, MergeCommand: shellescape.QuoteCommand(merge)}
	if plan.Target.HasSetup() {
		plan.Shard.Lead = f.start.lead
	}
	switch left := time.Until(plan.StartAt); {
	case left <= rehearsal.ShardReady:
		return input.Errorf("--start-at", "this is too near: a shard must be ready %s before the start; choose a later one, such as %s", rehearsal.ShardReady, soon())
	case part.Index == 0 && left <= plan.Shard.Lead+shards.SkewTolerance:
		return input.Errorf("--start-at", "this leaves no time for setup, which must be over %s before the start; choose a later one, or a shorter --lead", f.start.lead)
	}
	return nil
}

func parseStart(text string) (time.Time, error) {
	start, err := time.Parse(time.RFC3339, text)
	switch left := time.Until(start); {
	case err != nil:
		return start, input.Errorf("--start-at", "%q is not a time in RFC 3339; write it with its zone, as in %s", text, soon())
	case left <= 0:
		return start, input.Errorf("--start-at", "%s passed %s ago by this machine's clock; choose a later one, such as %s", text, left.Abs().Round(time.Second), soon())
	case left > furthestStart:
		return start, input.Errorf("--start-at", "%s is %s away by this machine's clock, and the limit is %s; check its date and zone, or launch the run later",
			text, left.Round(time.Second), furthestStart)
	}
	return start, nil
}
