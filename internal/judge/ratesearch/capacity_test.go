package ratesearch

import (
	"math/rand/v2"
	"testing"
)

func play(s Search, passes func(qps, step int) bool) (tries []Try) {
	for qps := s.Next(nil); qps > 0; qps = s.Next(tries) {
		tries = append(tries, Try{qps, passes(qps, len(tries))})
	}
	return tries
}

func TestTheSearchEndsJustBelowAnyLimit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		limit, s := Floor+random.IntN(1<<random.IntN(21)), Search{Start: Floor + random.IntN(50_000), Max: 10_000_000}
		tries := play(s, func(qps, _ int) bool { return qps <= limit })
		if b := Bound(tries); !b.Confirmed() || b.Best > limit || float64(b.Best)*Precision < float64(limit) {
			t.Fatalf("limit %d: %+v from %v", limit, b, tries)
		}
	}
}

func TestTheAnswerHasPassedTwiceAndLiesBelowEveryFailure(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 5000 {
		tries := play(Search{Start: 1000, Max: 100_000}, func(qps, _ int) bool {
			return float64(qps) < 5000*(0.5+random.Float64())
		})
		b, passes := Bound(tries), 0
		for _, try := range tries {
			if !try.Passed && try.QPS <= b.Best {
				t.Fatalf("%+v from %v", b, tries)
			} else if try.QPS == b.Best {
				passes++
			}
		}
		if b.Confirmed() != (passes >= 2) || !b.Confirmed() && len(tries) != MaxSteps {
			t.Fatalf("%+v from %v", b, tries)
		}
	}
}

func TestTheSearchKeepsToItsRange(t *testing.T) {
	always := play(Search{Start: 1000, Max: 3000}, func(int, int) bool { return true })
	if b := Bound(always); b != (Bounds{Best: 3000, Passes: 2}) || len(always) != 4 {
		t.Errorf("%+v from %v", b, always)
	}
	never := play(Search{Start: 1000, Max: 3000}, func(int, int) bool { return false })
	if b := Bound(never); b != (Bounds{Limit: Floor}) {
		t.Errorf("%+v from %v", b, never)
	}
}

func TestSizing(t *testing.T) {
	if got, want := Size(100_000, 6000, 2), (Sizing{100_000, 3000, 34, 41, 51}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if got, want := Size(3000, 3000, 1), (Sizing{3000, 3000, 1, 2, 2}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
