package shards

import (
	"time"

	"al.essio.dev/pkg/shellescape"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/platform/input"
	"seckillctl/internal/rehearsal/plan"
)

const (
	// DefaultLead is how long before the start the target's setup must be over, unless the user says otherwise.
	DefaultLead = 10 * time.Second
	// readyLead is how long before the start a shard must be ready. It leaves time to see the target's clock tick.
	readyLead    = 2 * time.Second
	shortestLead = readyLead + time.Second
)

// Plan checks that a plan, which has a target file and a start, can be sent as the part I/N.
func Plan(p plan.Plan, partText string, lead time.Duration) (*Shard, error) {
	part, err := ParsePart(partText)
	if err != nil {
		return nil, input.Errorf("--shard", "%v", err)
	}
	if p.File.Parts != nil || p.File.WarmUp > 0 {
		return nil, input.Errorf("--shard", "shards share a service that runs without them, and do not warm it up; "+
			"start it yourself, and use a target file without parts and warm_up")
	}
	if lead < shortestLead || lead >= plan.FurthestStart {
		return nil, input.Errorf("--lead", "%s is out of range; use from %s to under %s",
			lead, shortestLead, plan.FurthestStart)
	}
	if people := p.Scenario.Crowd.Users - p.Scenario.Crowd.Bots.AllAccounts(); people < part.Count {
		return nil, input.Errorf("--shard", "%d people are too few for %d shards; raise --users, or use fewer shards",
			people, part.Count)
	}
	merge := append([]string{"seckillctl", "report", "--merge", "RUN_DIR..."}, p.Options.Target.Flags()...)
	record := history.Shard{Part: part, StartAt: p.StartAt, MergeCommand: shellescape.QuoteCommand(merge)}
	if p.File.HasSetup() {
		record.Lead = lead
	}
	switch left := time.Until(p.StartAt); {
	case left <= readyLead:
		return nil, input.Errorf("--start-at", "this is too near: a shard must be ready %s before the start; "+
			"choose a later one, such as %s", readyLead, plan.ExampleStart())
	case part.Index == 0 && left <= record.Lead+SkewTolerance:
		return nil, input.Errorf("--start-at",
			"this leaves no time for setup, which must finish %s before the start; "+
				"choose a later one, or a shorter --lead", lead)
	}
	return &Shard{plan: p, record: record}, nil
}
