package cause

import (
	"math/rand/v2"
	"testing"
	"time"

	"seckillctl/internal/evidence/history"
)

// soundSale is a correct service at its least tidy. Redis decides before the reply, and the ledger trails it. Refused
// and unknown buys hold units for a while, orders are cancelled or expire, and reads are slow or fail.
func soundSale(random *rand.Rand) *sale {
	s := newSale()
	upTo := func(most time.Duration) time.Duration { return 1 + time.Duration(random.Int64N(int64(most))) }
	often := func() func() bool { // an untidiness that half of the sales lack, so that none hides another
		share := float64(random.IntN(2)) * random.Float64() / 2
		return func() bool { return random.Float64() < share }
	}
	refuses, timesOut, queues, cancels, pays := often(), often(), often(), often(), often()
	slowest, lag, deletes := upTo(time.Second), upTo(3*time.Second), random.IntN(2) == 0
	if random.IntN(3) == 0 {
		s.Run.Sale.PayWithin = time.Second + upTo(4*time.Second)
	}
	s.gap[0] = upTo(length)
	s.gap[1], s.readTime = s.gap[0]+upTo(3*time.Second), func() time.Duration { return upTo(slowest / 2) }
	s.inject("cache", s.gap[0], s.gap[1])
	for range 1 + random.IntN(300) {
		sent, quantity := upTo(length), 1+random.IntN(3)
		taken, units := sent+upTo(slowest), int64(quantity)
		answered, outcome := taken+upTo(slowest), history.Won
		switch {
		case refuses():
			outcome = history.Duplicate
		case timesOut():
			outcome, taken = history.Unknown, taken+upTo(2*time.Second)
		case queues():
			outcome = history.Queued
		}
		buy := s.ask(outcome, quantity, sent, answered)
		s.move("redis", taken, -units)
		if outcome == history.Duplicate || outcome != history.Won && random.IntN(2) == 0 {
			back := max(taken, answered) + upTo(time.Second)
			s.move("redis", back, units)
			if outcome != history.Duplicate { // its order was stored, and then rolled back
				s.move("ledger", taken, -units)
				s.move("ledger", back, units)
				s.move("orders", taken, 1)
				s.move("orders", back, -1)
			}
			continue
		}
		stored, state, ended := taken+upTo(lag), history.Unpaid, time.Duration(0)
		s.move("ledger", stored, -units)
		s.move("orders", stored, 1)
		switch {
		case outcome == history.Won && cancels():
			ended = answered + upTo(time.Second)
			s.follow(buy, history.Cancel, []history.Outcome{history.Won, history.Unknown}[random.IntN(2)], ended)
		case outcome == history.Won && pays():
			state = history.Paid
			s.follow(buy, history.Pay, history.Won, answered)
		case s.Run.Sale.PayWithin > 0:
			ended = taken + s.Run.Sale.PayWithin
		}
		if ended > 0 {
			ended, state = max(ended, stored)+upTo(lag), history.Cancelled
			s.move("ledger", ended, units)
			s.move("redis", ended+upTo(lag), units)
		}
		if ended > 0 && deletes {
			s.move("orders", ended, -1)
		} else {
			s.store(buy, state)
		}
	}
	return s
}

func TestASoundServiceNeverMovesBackwards(t *testing.T) {
	for seed := range uint64(1000) {
		for _, c := range soundSale(rand.New(rand.NewPCG(seed, 1))).find(t) {
			t.Errorf("seed %d: %s", seed, c.Sentence)
		}
	}
}

// The same sales must not be so untidy that nothing could be found in them.
func TestAStockThatIsFilledUpAgainIsFound(t *testing.T) {
	for seed := range uint64(100) {
		s := soundSale(rand.New(rand.NewPCG(seed, 1)))
		s.move("redis", 25*time.Second, 1000)
		if got := s.find(t); len(got) != 1 || got[0].Kind != StockRose || got[0].Figures["unexplained"] > 1000 {
			t.Errorf("seed %d: %+v", seed, got)
		}
	}
}
