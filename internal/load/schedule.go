package load

import (
	"cmp"
	"iter"
	"math"
	"time"

	"seckillctl/internal/evidence/history"
	"seckillctl/scenarios"
)

// job is one scheduled buy.
type job struct {
	seq     int64
	stage   int
	buyer   int
	due     time.Duration
	timeout time.Duration
	bot     bool
	wave    *wave // nil unless the buy is among the first of a burst
}

// schedule says who buys when. It depends on the scenario alone, never on how the target answers.
type schedule struct {
	scenarios.Scenario
	buyers int // the people; the bots' accounts follow them
	part   history.Part

	choices []string  // the items or seats
	wantsBy []float64 // the share of the buyers who want each item or an earlier one
}

func newSchedule(scenario scenarios.Scenario, buyers int, part history.Part) schedule {
	s := schedule{Scenario: scenario, buyers: buyers, part: part, choices: history.SaleOf(scenario.Sale).Choices()}
	var total float64
	for _, share := range scenario.Demand() {
		total += float64(share) / 100
		s.wantsBy = append(s.wantsBy, total)
	}
	return s
}

// jobs yields the part's scheduled buys in order. A buyer's clicks follow each other, and have the same time.
// A buy has the same number, buyer and time however many parts there are.
func (s schedule) jobs() iter.Seq[job] {
	return func(yield func(job) bool) {
		var seq, turns int64
		var start time.Duration
		clicks := int64(s.Crowd.Clicks)
		for i, stage := range s.Load {
			count, timeout := stage.Requests(), cmp.Or(stage.Timeout, s.Client.Timeout).Std()
			firstTurn := turns
			if stage.Returning {
				firstTurn = 0
			}
			for turn := int64(0); ; turn++ {
				skipped, buyer := s.nextOwn(int((firstTurn + turn) % int64(s.buyers)))
				turn += int64(skipped)
				first := turn * clicks
				if first >= count {
					break
				}
				due := start + offset(stage, first)
				for k := first; k < min(first+clicks, count); k++ {
					if !yield(job{seq: seq + k, stage: i, buyer: buyer, due: due, timeout: timeout}) {
						return
					}
				}
			}
			seq, turns, start = seq+count, turns+newTurns(stage, clicks), start+stage.For.Std()
		}
	}
}

// newTurns is how far a stage moves on in the list of buyers.
func newTurns(stage scenarios.Stage, clicks int64) int64 {
	if stage.Returning {
		return 0
	}
	return (stage.Requests() + clicks - 1) / clicks
}

// nextOwn finds the part's first person from this one on, wrapping at the end, and how many it skipped.
func (s schedule) nextOwn(from int) (skipped, buyer int) {
	if s.part.Count == 1 {
		return 0, from
	}
	skipped = (s.part.Index - from%s.part.Count + s.part.Count) % s.part.Count
	if from+skipped >= s.buyers {
		return s.buyers - from + s.part.Index, s.part.Index
	}
	return skipped, from + skipped
}

// closedLoopJob is the part's n-th buy of a stage that has no schedule.
func (s schedule) closedLoopJob(n int64, now time.Duration) job {
	index, parts := int64(s.part.Index), int64(s.part.Count)
	turn := n / int64(s.Crowd.Clicks)
	own := int64(s.buyers)
	if parts > 1 {
		own = (own - index + parts - 1) / parts
	}
	buyer := int(index + turn%own*parts)
	return job{seq: n*parts + index, buyer: buyer, due: now, timeout: cmp.Or(s.Load[0].Timeout, s.Client.Timeout).Std()}
}

// offset is the scheduled time of the k-th request of a stage. A rate that starts at r and grows by a each second has
// sent k = rt + at²/2 by time t. This form of the root also holds for a = 0, and loses no precision near it.
func offset(stage scenarios.Stage, k int64) time.Duration {
	if stage.Burst > 0 || k == 0 {
		return 0
	}
	r := float64(stage.QPS)
	a := (float64(stage.EndQPS()) - r) / stage.For.Std().Seconds()
	seconds := 2 * float64(k) / (r + math.Sqrt(max(r*r+2*a*float64(k), 0)))
	return time.Duration(math.Round(seconds * float64(time.Second)))
}
