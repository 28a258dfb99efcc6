package shards

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/internal/rehearsal"
)

const dateTimeout = 5 * time.Second

// Joined is where the shards left off, for the rest of the rehearsal to go on from.
type Joined struct {
	history.Merge
	rehearsal.Earlier               // its clock is this machine's, set to the shards' times
	LastOrder         time.Duration // when the last buy ended that won or may have
	CancelledBy       history.Sightings

	generator history.Generator
}

// Join streams the shards' histories into one, with every reason why that cannot pass. It leaves out the Run and the
// Roster. The shards count from one start, so no time is changed.
func (s *Set) Join(ctx context.Context, into *history.Writer, read ReadDate, trustClocks bool) (*Joined, error) {
	j := &Joined{Merge: history.Merge{
		Split: s.first.Shard.Split, Shards: make([]history.Joined, s.Count()), Cancels: s.Scenario.Crowd.Cancels > 0,
	}}
	doubts := s.listShards(j.Shards)
	into.Note(history.Event{Clock: &s.first.Clock})
	if s.first.Views != nil {
		into.Note(history.Event{Views: s.first.Views})
	}
	if !s.first.Steps.IsZero() {
		into.Note(history.Event{Steps: s.first.Steps})
	}
	var started []*history.Shard
	for _, m := range s.started() {
		if err := j.add(m, into); err != nil {
			return nil, err
		}
		started = append(started, m.Shard)
	}
	doubts = append(doubts, judgeClocks(&j.Merge, started, trustClocks)...)
	if err := j.setClock(ctx, s.first, read, trustClocks); err != nil {
		doubts = append(doubts, fmt.Sprintf("this machine's clock could not be compared with the shards', "+
			"since %v; fix that, or merge with --trust-clocks", err))
	}
	for _, doubt := range doubts {
		into.Note(history.Event{Doubt: doubt})
	}
	into.Note(history.Event{Generator: &j.generator})
	into.Note(history.Event{Merge: &j.Merge})
	return j, nil
}

// listShards finds how complete each shard is, and passes on their own doubts.
func (s *Set) listShards(list []history.Joined) (doubts []string) {
	var missing []string
	for index, m := range s.members {
		switch {
		case m == nil:
			list[index].Presence, missing = history.Missing, append(missing, strconv.Itoa(index))
			continue
		case !m.Complete:
			list[index].Presence = history.CutShort
			doubts = append(doubts, fmt.Sprintf("the history of shard %d is incomplete", index))
		case !m.Shard.Started:
			list[index].Presence = history.NeverRan
			doubts = append(doubts, fmt.Sprintf("shard %d never started its load", index))
		default:
			list[index].Presence = history.Present
		}
		list[index].Machine, list[index].StartedLate = m.Run.Machine, m.Shard.StartedLate
		for _, doubt := range m.Doubts {
			doubts = append(doubts, fmt.Sprintf("shard %d: %s", index, doubt))
		}
	}
	if missing == nil {
		return doubts
	}
	lacking := fmt.Sprintf("shard %s of %d is missing; merge again with its folder", missing[0], len(list))
	if len(missing) > 1 {
		lacking = fmt.Sprintf("shards %s of %d are missing; merge again with their folders",
			strings.Join(missing, ", "), len(list))
	}
	return append([]string{lacking}, doubts...)
}

func (j *Joined) add(m *member, into *history.Writer) error {
	var scheduled, usable int64
	var answered time.Duration
	lane := into.Lane(0)
	err := m.Requests(func(r *history.Request) {
		lane.Add(r)
		j.Ended = max(j.Ended, r.Resolved)
		if r.Action != history.Buy {
			return
		}
		if !r.Bot && !r.Repeat {
			scheduled, answered, j.NextSeq = scheduled+1, max(answered, r.Answered), max(j.NextSeq, r.Seq+1)
			if !r.Outcome.IsError() {
				usable++
			}
		}
		if r.Final == history.Won {
			j.Wins++
		}
		if r.Final.MayHaveEffect() {
			j.LastOrder = max(j.LastOrder, r.Resolved)
		}
	})
	if scheduled > 0 && usable == 0 { // which the others' answers would hide, where faults excuse errors
		into.Note(history.Event{Doubt: fmt.Sprintf("none of the %d buys of shard %d got a usable answer; "+
			"check that it can reach the target", scheduled, m.Shard.Index)})
	}
	if m.Generator == nil {
		m.Generator = &history.Generator{Interrupted: true, Scheduled: scheduled, Ended: answered}
	}
	j.addGenerator(*m.Generator)
	j.Shards[m.Shard.Index].Scheduled, j.Ended = scheduled, max(j.Ended, m.Shard.Ended, m.Generator.Ended)
	if m.Shard.CancelledBy != nil {
		j.CancelledBy = m.Shard.CancelledBy
	}
	m.copyEvents(into)
	return err
}

// addGenerator sums the work, and keeps the worst of the troubles: one starved shard is enough to spoil a figure.
func (j *Joined) addGenerator(g history.Generator) {
	all := &j.generator
	all.Scheduled += g.Scheduled
	all.Connections += g.Connections
	all.Waited += g.Waited
	all.CPU += g.CPU
	all.Ended, all.Interrupted = max(all.Ended, g.Ended), all.Interrupted || g.Interrupted
	all.Stalled, all.LongestStall = max(all.Stalled, g.Stalled), max(all.LongestStall, g.LongestStall)
	all.PeakCPU = max(all.PeakCPU, g.PeakCPU)
}

func (m *member) copyEvents(into *history.Writer) {
	for _, sample := range m.Samples {
		into.Note(history.Event{Sample: &sample})
	}
	for _, fault := range m.Faults {
		into.Note(history.Event{Fault: &fault})
	}
	for _, exit := range m.Exits {
		into.Note(history.Event{Exit: &exit})
	}
	for _, usage := range m.Usage {
		nodes := map[string]history.NodeUsage{}
		for name, use := range usage.Nodes {
			nodes[fmt.Sprint(name, " ", m.Shard.Index)] = use
		}
		into.Note(history.Event{Usage: &history.Usage{At: usage.At, Nodes: nodes}})
	}
	if m.Diagnosis != nil {
		into.Note(history.Event{Diagnosis: m.Diagnosis})
	}
}

// setClock keeps this machine's time where the target's Date header bears it out, and otherwise goes by the header.
func (j *Joined) setClock(ctx context.Context, first *member, read ReadDate, trust bool) error {
	asked := time.Now()
	j.Clock = first.Clock
	j.Clock.Start = asked.Add(first.Shard.StartAt.Sub(asked))
	set := func(now time.Duration) { j.Clock.Start = time.Now().Add(-now) }
	// whatever any clock says, the shards have ended
	defer func() { set(max(j.Clock.Now(), j.Ended+time.Millisecond)) }()

	date, err := read(ctx, asked.Add(dateTimeout))
	if ticks := first.Shard.Ticks; err == nil && len(ticks) > 0 {
		now := placeByDate(date, ticks[len(ticks)-1])
		now.Most += time.Since(asked)
		if own := j.Clock.Now(); own < now.Least || own > now.Most {
			set((now.Least + now.Most) / 2)
		}
		j.AuditSkew = min(max(j.Clock.Now()-now.Least, now.Most-j.Clock.Now())+j.Skew, history.UnknownSkew)
		return nil
	}
	if trust {
		j.AuditSkew = max(j.Skew, SkewTolerance)
		return nil
	}
	switch j.AuditSkew = history.UnknownSkew; {
	case j.Skew == history.UnknownSkew:
		return nil // that has been said
	case len(first.Shard.Ticks) == 0:
		return fmt.Errorf("on shard %d %s", first.Shard.Index, first.Shard.WhyNoTicks)
	}
	return err
}
