package load

import (
	"cmp"
	"iter"
	"math"
	"math/rand/v2"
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
			for turn := int64(0); ; turn++ {
				skipped, buyer := s.nextOwn(int((turns + turn) % int64(s.buyers)))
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
			seq, turns, start = seq+count, turns+(count+clicks-1)/clicks, start+stage.For.Std()
		}
	}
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

// quantity is what the buyer asks for, the same on every request.
func (s schedule) quantity(buyer int) int {
	q := s.Crowd.Quantity
	if q.Min == q.Max {
		return q.Min
	}
	return q.Min + int(s.draw(int64(buyer), drawQuantity)*float64(q.Max-q.Min+1))
}

// intention is what a person does with a win.
type intention int

const (
	keeps intention = iota // and never pays
	pays
	cancels
	paysLate
)

func (s schedule) intention(buyer int) intention {
	switch chance := scenarios.Percent(100 * s.draw(int64(buyer), drawIntention)); {
	case chance < s.Crowd.Pays:
		return pays
	case chance < s.Crowd.Pays+s.Crowd.Cancels:
		return cancels
	case chance < s.Crowd.Pays+s.Crowd.Cancels+s.Crowd.PaysLate:
		return paysLate
	}
	return keeps
}

const maxDeadlineSpread = time.Second

// lastMoment is how long after the win a late payer pays: a little before the deadline or a little after it.
func (s schedule) lastMoment(buyer int) time.Duration {
	payWithin := s.Sale.PayWithin.Std()
	spread := min(payWithin/10, maxDeadlineSpread)
	return payWithin + time.Duration((2*s.draw(int64(buyer), drawLastMoment)-1)*float64(spread))
}

// item is the id that the n-th view of the run asks for.
func (s schedule) item(n int64) int64 {
	items, chance := s.Crowd.Items, s.draw(n, drawItem)
	if 100*s.draw(n, drawMissing) < float64(items.Missing) {
		return int64(items.Count) + 1 + int64(chance*float64(items.MissingIDs))
	}
	return 1 + int64(chance*float64(items.Count))
}

// What a random number is drawn for.
const (
	drawQuantity = iota + 1
	drawIntention
	drawLastMoment
	drawItem
	drawMissing
)

// draw is a number in [0, 1) that the seed, the number of the buyer or view, and the purpose decide.
func (s schedule) draw(n int64, purpose uint64) float64 {
	source := rand.NewPCG(uint64(s.Seed)<<8|purpose, uint64(n))
	source.Uint64() // neighbouring seeds start out alike
	return float64(source.Uint64()>>11) / (1 << 53)
}
