package shards

import (
	"fmt"
	"time"

	"seckillctl/internal/evidence/history"
)

const (
	// SkewTolerance is how far two shards' clocks may be apart.
	SkewTolerance = 250 * time.Millisecond
	// LateTolerance is how long after the start a shard may begin.
	LateTolerance = 500 * time.Millisecond

	// dateLag is how stale a Date header may be: many servers renew theirs once a second, and not on the second.
	dateLag = time.Second
)

// ahead bounds how far one shard's clock is ahead of another's. A tick that both saw is one moment, however stale
// the header is. Without one, only the header's value ties them together.
func ahead(one, other []history.Tick) history.Bounds {
	both := history.Bounds{Least: -history.UnknownSkew, Most: history.UnknownSkew}
	for _, a := range one {
		for _, b := range other {
			least, most := a.After-b.By, a.By-b.After
			if a.Second != b.Second {
				apart := seconds(a.Second - b.Second)
				least, most = least-apart-dateLag, most-apart+dateLag
			}
			both = history.Bounds{Least: max(both.Least, least), Most: min(both.Most, most)}
		}
	}
	// Ticks contradict each other if a clock jumped, and then the gap between them is what is known.
	return history.Bounds{Least: min(both.Least, both.Most), Most: max(both.Least, both.Most)}
}

func seconds(n int64) time.Duration {
	const limit = int64(history.UnknownSkew / time.Second)
	return time.Duration(min(max(n, -limit), limit)) * time.Second
}

// gap is the distance between two shards' clocks.
type gap struct {
	one, other int
	history.Bounds
}

func (g gap) atMost() time.Duration  { return max(g.Most, -g.Least) }
func (g gap) atLeast() time.Duration { return max(g.Least, -g.Most, 0) }

func (g gap) String() string {
	apart := fmt.Sprintf("the clocks of shards %d and %d are between %s and %s apart, and the tolerance is %s",
		g.one, g.other, g.atLeast().Round(time.Millisecond), g.atMost().Round(time.Millisecond), SkewTolerance)
	if g.atLeast() > SkewTolerance {
		return apart + "; synchronise them and run again"
	}
	return apart + "; the ready request was too slow to tell, so run again or merge with --trust-clocks"
}

// judgeClocks fills in what the merge knows of the shards' clocks and starts, and returns what speaks against them.
// Trust stands in for a measurement that could not be made, and never for one that proves the clocks apart.
func judgeClocks(merge *history.Merge, started []*history.Shard, trust bool) (doubts []string) {
	var widest, surest gap
	var timed, untimed []*history.Shard
	for _, shard := range started {
		if shard.StartedLate > LateTolerance {
			doubts = append(doubts, fmt.Sprintf("shard %d started %s late, and the tolerance is %s; "+
				"its machine was too busy or asleep",
				shard.Index, shard.StartedLate.Round(time.Millisecond), LateTolerance))
		}
		if len(shard.Ticks) == 0 {
			untimed = append(untimed, shard)
			continue
		}
		for _, other := range timed {
			g := gap{other.Index, shard.Index, ahead(shard.Ticks, other.Ticks)}
			if other == timed[0] {
				merge.Shards[shard.Index].Ahead = &g.Bounds
			}
			if g.atMost() > widest.atMost() {
				widest = g
			}
			if g.atLeast() > surest.atLeast() {
				surest = g
			}
		}
		timed = append(timed, shard)
	}
	unmeasured := len(started) > 1 && untimed != nil
	merge.Skew = widest.atMost()
	switch {
	case !unmeasured && merge.Skew <= SkewTolerance:
	case trust && surest.atLeast() <= SkewTolerance+dateLag: // which two servers behind one address can seem to be
		merge.Skew, merge.Trusted = SkewTolerance, true
	case surest.atLeast() > SkewTolerance:
		doubts = append(doubts, surest.String())
	case unmeasured:
		doubts = append(doubts, fmt.Sprintf("the clock of shard %d was not measured, since %s; "+
			"fix that, or merge with --trust-clocks",
			untimed[0].Index, untimed[0].WhyNoTicks))
	default:
		doubts = append(doubts, widest.String())
	}
	merge.SetupRaced = started[0].Lead > 0 && !merge.Trusted && merge.Skew >= started[0].Lead
	if unmeasured && !merge.Trusted {
		merge.Skew = history.UnknownSkew
	}
	merge.OutOfStep = doubts != nil
	return doubts
}

// placeByDate bounds the time on a shard's clock at which the target's Date header had a value.
func placeByDate(date time.Time, tick history.Tick) history.Bounds {
	since := seconds(date.Unix() - tick.Second)
	return history.Bounds{Least: tick.After + since - dateLag, Most: tick.By + since + time.Second + dateLag}
}
