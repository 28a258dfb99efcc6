package judge

import (
	"fmt"
	"slices"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/judge/cause"
	"seckillctl/internal/judge/invariant"
	"seckillctl/internal/platform/input"
)

// ShardInfo says which shard of several a run is.
type ShardInfo struct {
	Index int  `json:"index" jsonschema:"counted from 0"`
	Count int  `json:"count"`
	Done  bool `json:"done" jsonschema:"it did all of its part"`
}

// MergeInfo describes a run that was joined from shards.
type MergeInfo struct {
	Shards        []MergedShard `json:"shards"`
	ClockSkew     *Milliseconds `json:"clock_skew_ms" jsonschema:"the most by which two shards' clocks differ; null if that is not known"`
	ClocksTrusted bool          `json:"clocks_trusted" jsonschema:"clock_skew_ms was assumed, and not measured"`
}

// MergedShard is one shard, as the merge found it.
type MergedShard struct {
	Index       int           `json:"index"`
	History     string        `json:"history" jsonschema:"whole, cut_short, never_started or missing"`
	Machine     string        `json:"machine,omitempty"`
	Scheduled   int64         `json:"scheduled"`
	StartedLate Milliseconds  `json:"started_late_ms"`
	AheadLeast  *Milliseconds `json:"clock_ahead_least_ms,omitempty" jsonschema:"how far its clock is ahead of that of the first shard that was measured"`
	AheadMost   *Milliseconds `json:"clock_ahead_most_ms,omitempty"`
}

// ShardDone reports whether this is one shard, which did all of its part.
func (r *Report) ShardDone() bool { return r.Shard != nil && r.Shard.Done }

// asShard removes every judgement, because one shard has seen only a part of the sale.
func (a *analysis) asShard(r *Report) {
	unconfirmed := slices.ContainsFunc(a.Faults, func(f history.Fault) bool { return !f.Confirmed })
	cutOff := r.Load.Scheduled > 0 && r.Load.Sent == 0
	r.Shard = &ShardInfo{a.Shard.Index, a.Shard.Count, a.Shard.Done && a.Complete && !unconfirmed && !cutOff}
	for i, inv := range r.Invariants {
		r.Invariants[i] = Invariant{
			ID: inv.ID, Status: string(invariant.Unknown), Note: "it is checked when the shards are merged",
			Examples: []Example{},
		}
	}
	did := map[bool]string{true: "sent its part of the load", false: "did not do all of its part"}[r.Shard.Done]
	reason := fmt.Sprintf("shard %s %s; a single shard cannot give a verdict", a.Shard.Part, did)
	r.Verdict, r.Reasons = Inconclusive, append([]string{reason}, a.Doubts...)
	for _, f := range a.Faults {
		if f.Problem != "" {
			r.Reasons = append(r.Reasons, cause.Name(f)+": "+f.Problem)
		}
	}
	if !a.Complete {
		r.Reasons = append(r.Reasons, "the history is incomplete")
	}
	r.Reasons = append(r.Reasons,
		fmt.Sprintf("for the verdict, copy the folders of all %d shards to one machine and run: %s",
			a.Shard.Count, a.Shard.MergeCommand))
	r.Thresholds, r.Faults = []Threshold{}, []Fault{} // whether a fault landed depends on the others' wins
	r.Orders.Lag = nil
}

// scaleToShard lowers the target rate to the shard's share of it.
func (a *analysis) scaleToShard() {
	var planned int64
	for _, stage := range a.Scenario.Load {
		planned += stage.Requests()
	}
	share := 1 / float64(a.Shard.Count)
	if !a.generator.Interrupted && planned > 0 {
		share = float64(a.generator.Scheduled) / float64(planned)
	}
	a.rate.Target *= share
	for i := range a.stageRates {
		a.stageRates[i].Target *= share
	}
	for i := range a.figures.Series.Target {
		a.figures.Series.Target[i] *= share
	}
}

func (a *analysis) mergeInfo() *MergeInfo {
	if a.Merge == nil {
		return nil
	}
	info := &MergeInfo{ClocksTrusted: a.Merge.Trusted}
	if a.Merge.Skew < history.UnknownSkew {
		info.ClockSkew = new(ms(a.Merge.Skew))
	}
	for index, shard := range a.Merge.Shards {
		merged := MergedShard{
			Index: index, History: string(shard.Presence), Machine: shard.Machine, Scheduled: shard.Scheduled,
			StartedLate: ms(shard.StartedLate),
		}
		if shard.Ahead != nil {
			merged.AheadLeast, merged.AheadMost = new(ms(shard.Ahead.Least)), new(ms(shard.Ahead.Most))
		}
		info.Shards = append(info.Shards, merged)
	}
	return info
}

// shardsInStep reports whether the load was the scenario's, as far as its shards go.
func (a *analysis) shardsInStep() bool {
	return a.Merge == nil || !a.Merge.LacksAny() && !a.Merge.OutOfStep
}

func refuseShard(dir string, shard *history.Shard) error {
	return input.Errorf(dir,
		"this is only shard %s of the run at %s; merge the shards first, with `%s`, and name the merged folder",
		shard.Part, shard.StartAt.Format(time.RFC3339), shard.MergeCommand)
}
