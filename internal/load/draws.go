package load

import (
	"math/rand/v2"
	"slices"
	"time"

	"seckillctl/scenarios"
)

// quantity is what the buyer asks for, the same on every request.
func (s *schedule) quantity(buyer int) int {
	q := s.Crowd.Quantity
	if q.Min == q.Max {
		return q.Min
	}
	return q.Min + int(s.draw(int64(buyer), drawQuantity)*float64(q.Max-q.Min+1))
}

// choice is the position of a buyer's item, which is the same on every request, or of the seat that one buy asks for.
func (s *schedule) choice(buyer int, seq int64) int {
	switch {
	case s.choices == nil:
		return 0
	case s.Sale.Seats != nil:
		return int(s.draw(seq, drawChoice) * float64(len(s.choices)))
	}
	item, _ := slices.BinarySearch(s.wantsBy, s.draw(int64(buyer), drawChoice))
	return min(item, len(s.choices)-1) // the shares may add up to a little less than 1
}

// repeat is whether, and when, a request is sent a second time.
type repeat int

const (
	once repeat = iota
	twiceAtOnce
	againAfterReply
	againOnCue // of a script
)

// repeats divides the buyers of a share evenly between the two ways.
func (s *schedule) repeats(buyer int, share scenarios.Percent, purpose uint64) repeat {
	if share == 0 {
		return once
	}
	switch chance := scenarios.Percent(100 * s.draw(int64(buyer), purpose)); {
	case chance < share/2:
		return twiceAtOnce
	case chance < share:
		return againAfterReply
	}
	return once
}

// intention is what a person does with a win.
type intention int

const (
	keeps intention = iota // and never pays
	pays
	cancels
	paysLate
	paysAndCancels
)

func (s *schedule) intention(buyer int) intention {
	switch chance := scenarios.Percent(100 * s.draw(int64(buyer), drawIntention)); {
	case chance < s.Crowd.Pays:
		return pays
	case chance < s.Crowd.Pays+s.Crowd.Cancels:
		return cancels
	case chance < s.Crowd.Pays+s.Crowd.Cancels+s.Crowd.PaysLate:
		return paysLate
	case chance < s.Crowd.Pays+s.Crowd.Cancels+s.Crowd.PaysLate+s.Crowd.PaysAndCancels:
		return paysAndCancels
	}
	return keeps
}

const maxDeadlineSpread = time.Second

// lastMoment is how long after the win a late payer pays: a little before the deadline or a little after it.
func (s *schedule) lastMoment(buyer int) time.Duration {
	payWithin := s.Sale.PayWithin.Std()
	spread := min(payWithin/10, maxDeadlineSpread)
	return payWithin + time.Duration((2*s.draw(int64(buyer), drawLastMoment)-1)*float64(spread))
}

// item is the id that the n-th view of the run asks for.
func (s *schedule) item(n int64) int64 {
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
	drawChoice
	drawResend
	drawPaysTwice
)

// draw is a number in [0, 1) that the seed, the number of the buyer or view, and the purpose decide.
func (s *schedule) draw(n int64, purpose uint64) float64 {
	source := rand.NewPCG(uint64(s.Seed)<<8|purpose, uint64(n))
	source.Uint64() // neighbouring seeds start out alike
	return float64(source.Uint64()>>11) / (1 << 53)
}
