package load

import (
	"cmp"
	"iter"
	"math"
	"math/rand/v2"
	"time"

	"seckillctl/scenarios"
)

// job is one buy that has fallen due.
type job struct {
	seq     int64
	stage   int
	buyer   int
	due     time.Duration
	timeout time.Duration
}

// schedule says who buys when. It depends on the scenario alone, never on how the target answers.
type schedule struct {
	scenarios.Scenario
	buyers int
}

// jobs yields every scheduled buy in order. A buyer's clicks are neighbours and fall due together.
func (s schedule) jobs() iter.Seq[job] {
	return func(yield func(job) bool) {
		var seq, turns int64
		var start time.Duration
		clicks := int64(s.Crowd.Clicks)
		for i, stage := range s.Load {
			count, timeout := stage.Requests(), cmp.Or(stage.Timeout, s.Client.Timeout).Std()
			for k := range count {
				buyer := int((turns + k/clicks) % int64(s.buyers))
				if !yield(job{seq + k, i, buyer, start + offset(stage, k-k%clicks), timeout}) {
					return
				}
			}
			seq, turns, start = seq+count, turns+(count+clicks-1)/clicks, start+stage.For.Std()
		}
	}
}

// closedLoopJob is the seq-th buy of a stage that has no schedule.
func (s schedule) closedLoopJob(seq int64, now time.Duration) job {
	buyer := int(seq / int64(s.Crowd.Clicks) % int64(s.buyers))
	return job{seq: seq, buyer: buyer, due: now, timeout: cmp.Or(s.Load[0].Timeout, s.Client.Timeout).Std()}
}

// offset is when the k-th request of a stage falls due. A rate that starts at r and grows by a each second has sent
// k = rt + at²/2 by time t. This form of the root also holds for a = 0, and loses no precision near it.
func offset(stage scenarios.Stage, k int64) time.Duration {
	if stage.Burst > 0 || k == 0 {
		return 0
	}
	r := float64(stage.QPS)
	a := (float64(stage.EndQPS()) - r) / stage.For.Std().Seconds()
	seconds := 2 * float64(k) / (r + math.Sqrt(max(r*r+2*a*float64(k), 0)))
	return time.Duration(math.Round(seconds * float64(time.Second)))
}

// quantity is what the buyer asks for, the same on every request.
func (s schedule) quantity(buyer int) int {
	q := s.Crowd.Quantity
	if q.Min == q.Max {
		return q.Min
	}
	return q.Min + int(s.draw(buyer, drawQuantity)*float64(q.Max-q.Min+1))
}

// What a buyer draws lots for.
const (
	drawQuantity = iota + 1
	drawIntention
)

// draw is a number in [0, 1) that the seed, the buyer and the purpose decide.
func (s schedule) draw(buyer int, purpose uint64) float64 {
	source := rand.NewPCG(uint64(s.Seed)<<8|purpose, uint64(buyer))
	source.Uint64() // neighbouring seeds start out alike
	return float64(source.Uint64()>>11) / (1 << 53)
}
