package reports

import (
	"fmt"
	"slices"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/judge/check"
	"seckillctl/internal/platform/input"
)

type shardInfo struct {
	Index int  `json:"index" jsonschema:"counted from 0"`
	Count int  `json:"count"`
	Done  bool `json:"done" jsonschema:"it did all of its part"`
}

type mergeInfo struct {
	Shards        []mergedShard `json:"shards"`
	ClockSkew     *milliseconds `json:"clock_skew_ms" jsonschema:"the most by which two shards' clocks differ; null if that is not known"`
	ClocksTrusted bool          `json:"clocks_trusted" jsonschema:"clock_skew_ms was taken on trust, and not measured"`
}

type mergedShard struct {
	Index       int           `json:"index"`
	History     string        `json:"history" jsonschema:"whole, cut_short, never_started or missing"`
	Machine     string        `json:"machine,omitempty"`
	Scheduled   int64         `json:"scheduled"`
	StartedLate milliseconds  `json:"started_late_ms"`
	AheadLeast  *milliseconds `json:"clock_ahead_least_ms,omitempty" jsonschema:"of the clock of the first shard that was measured"`
	AheadMost   *milliseconds `json:"clock_ahead_most_ms,omitempty"`
}

// ShardDone reports whether this is one shard, which did all of its part.
func (r *Report) ShardDone() bool { return r.Shard != nil && r.Shard.Done }

// asShard takes back every judgement: one shard has seen only some of the sale.
func (a *analysis) asShard(r *Report) {
	unconfirmed := slices.ContainsFunc(a.Faults, func(f history.Fault) bool { return !f.Confirmed })
	cutOff := r.Load.Scheduled > 0 && r.Load.Sent == 0
	r.Shard = &shardInfo{a.Shard.Index, a.Shard.Count, a.Shard.Done && a.Complete && !unconfirmed && !cutOff}
	for i, inv := range r.Invariants {
		r.Invariants[i] = invariant{ID: inv.ID, Status: string(check.Unknown), Note: "the merge judges it", Examples: []example{}}
	}
	did := map[bool]string{true: "sent its part of the load", false: "did not do all of its part"}[r.Shard.Done]
	r.Verdict, r.Reasons = Inconclusive, append([]string{fmt.Sprintf("shard %s %s; one shard says nothing about the sale", a.Shard.Part, did)}, a.Doubts...)
	for _, f := range a.Faults {
		if f.Problem != "" {
			r.Reasons = append(r.Reasons, fmt.Sprintf("%s at %s: %s", f.Kind, ms(f.Start).clock(), f.Problem))
		}
	}
	if !a.Complete {
		r.Reasons = append(r.Reasons, "the history is cut short")
	}
	r.Reasons = append(r.Reasons, fmt.Sprintf("for the verdict, gather the folders of all %d shards and run: %s", a.Shard.Count, a.Shard.MergeCommand))
	r.Thresholds, r.Faults = []threshold{}, []fault{} // whether a fault landed depends on the others' wins
	r.Orders.Lag = nil
}

// scaleToShard holds a shard to its share of the rate.
func (a *analysis) scaleToShard() {
	var planned int64
	for _, stage := range a.scenario.Load {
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

func (a *analysis) mergeInfo() *mergeInfo {
	if a.Merge == nil {
		return nil
	}
	info := &mergeInfo{ClocksTrusted: a.Merge.Trusted}
	if a.Merge.Skew < history.UnknownSkew {
		info.ClockSkew = new(ms(a.Merge.Skew))
	}
	for index, shard := range a.Merge.Shards {
		merged := mergedShard{Index: index, History: string(shard.Presence), Machine: shard.Machine, Scheduled: shard.Scheduled, StartedLate: ms(shard.StartedLate)}
		if shard.Ahead != nil {
			merged.AheadLeast, merged.AheadMost = new(ms(shard.Ahead.Least)), new(ms(shard.Ahead.Most))
		}
		info.Shards = append(info.Shards, merged)
	}
	return info
}

// doubtsAboutShards needs no word from the merge, so that none that it failed to record can make a pass.
func (a *analysis) doubtsAboutShards() []string {
	if !a.shardsInStep() && len(a.Doubts) == 0 {
		return []string{"the shards did not all send their parts in step"}
	}
	return nil
}

// shardsInStep reports whether the load was the scenario's, as far as its shards go.
func (a *analysis) shardsInStep() bool {
	return a.Merge == nil || !a.Merge.LacksAny() && !a.Merge.OutOfStep
}

func (r *Report) mergeLines() []string {
	if r.Merge == nil {
		return nil
	}
	var whole int
	var latest milliseconds
	for _, shard := range r.Merge.Shards {
		if latest = max(latest, shard.StartedLate); shard.History == string(history.Present) {
			whole++
		}
	}
	clocks := "clocks not measured"
	if r.Merge.ClocksTrusted {
		clocks = "clocks taken on trust"
	} else if r.Merge.ClockSkew != nil {
		clocks = fmt.Sprintf("clocks within %s", r.Merge.ClockSkew)
	}
	return []string{fmt.Sprintf("from %d of %d shards; %s; the last started %s late", whole, len(r.Merge.Shards), clocks, latest)}
}

func refuseShard(dir string, shard *history.Shard) error {
	return input.Errorf(dir, "this is only shard %s of the run at %s; merge the shards first, with `%s`, and name the merged folder",
		shard.Part, shard.StartAt.Format(time.RFC3339), shard.MergeCommand)
}
